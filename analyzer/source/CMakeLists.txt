scriptlint_library(source PRIVATE Iconv::Iconv fmt::fmt utf8proc::utf8proc)
