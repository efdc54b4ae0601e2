scriptlint_library(reporters PUBLIC rules
  PRIVATE torch fmt::fmt nlohmann_json::nlohmann_json utf8proc::utf8proc)
set_source_files_properties(sarif.cpp PROPERTIES
  COMPILE_DEFINITIONS SCRIPTLINT_VERSION="${PROJECT_VERSION}")
