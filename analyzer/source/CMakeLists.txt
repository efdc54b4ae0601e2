scriptlint_library(source PRIVATE Iconv::Iconv fmt::fmt)
