scriptlint_library(trace PUBLIC outcome PRIVATE tracing fmt::fmt)
