scriptlint_library(syntax HOT PUBLIC source PRIVATE tree_sitter::python fmt::fmt utf8proc::utf8proc)
