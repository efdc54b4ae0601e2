scriptlint_library(mobile PUBLIC script PRIVATE eval fmt::fmt)
