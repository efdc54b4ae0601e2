scriptlint_library(export PUBLIC outcome PRIVATE tracing fmt::fmt)
