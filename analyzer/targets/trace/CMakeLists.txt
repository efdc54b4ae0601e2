scriptlint_library(trace PUBLIC outcome types PRIVATE tracing fmt::fmt)
