scriptlint_library(eval PUBLIC outcome project torch PRIVATE fmt::fmt)
