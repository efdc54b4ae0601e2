scriptlint_library(after PUBLIC script PRIVATE tracing fmt::fmt)
