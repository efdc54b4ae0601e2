scriptlint_library(tvm PUBLIC outcome torch PRIVATE eval fmt::fmt)
