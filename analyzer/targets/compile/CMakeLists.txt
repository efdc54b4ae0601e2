scriptlint_library(compile PUBLIC outcome PRIVATE tracing fmt::fmt)
