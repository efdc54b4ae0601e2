scriptlint_library(source HOT
  PRIVATE Iconv::Iconv fmt::fmt nlohmann_json::nlohmann_json utf8proc::utf8proc)
