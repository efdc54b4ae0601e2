scriptlint_library(script PUBLIC outcome types PRIVATE eval torch syntax fmt::fmt)
