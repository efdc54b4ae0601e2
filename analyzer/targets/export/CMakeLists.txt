scriptlint_library(export PUBLIC outcome PRIVATE eval fmt::fmt)
