scriptlint_library(reporters PUBLIC rules
  PRIVATE torch fmt::fmt nlohmann_json::nlohmann_json utf8proc::utf8proc)
target_compile_definitions(scriptlint_reporters PRIVATE SCRIPTLINT_VERSION="${PROJECT_VERSION}")
