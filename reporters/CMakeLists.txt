scriptlint_library(reporters PUBLIC rules
  PRIVATE torch fmt::fmt nlohmann_json::nlohmann_json)
target_compile_definitions(scriptlint_reporters PRIVATE SCRIPTLINT_VERSION="${PROJECT_VERSION}")
