scriptlint_library(check PUBLIC types PRIVATE eval torch syntax fmt::fmt)
