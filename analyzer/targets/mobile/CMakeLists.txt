scriptlint_library(mobile PUBLIC script PRIVATE tracing fmt::fmt)
