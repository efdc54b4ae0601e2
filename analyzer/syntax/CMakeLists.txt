scriptlint_library(syntax HOT PUBLIC source PRIVATE tree_sitter::python fmt::fmt)
