scriptlint_library(targets PUBLIC check torch PRIVATE eval project syntax fmt::fmt)
