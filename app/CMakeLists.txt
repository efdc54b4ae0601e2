scriptlint_library(app PUBLIC reporters rules judge project
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          Threads::Threads)
target_compile_definitions(scriptlint_app PRIVATE SCRIPTLINT_VERSION="${PROJECT_VERSION}")

add_executable(scriptlint main.cpp)
target_link_libraries(scriptlint PRIVATE scriptlint_app quick::malloc)
set_target_properties(scriptlint PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
