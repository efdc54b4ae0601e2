scriptlint_library(tracing PUBLIC eval PRIVATE fmt::fmt)
