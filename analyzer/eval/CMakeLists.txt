scriptlint_library(eval PUBLIC project torch PRIVATE fmt::fmt)
