scriptlint_library(app PUBLIC reporters rules judge project
  PRIVATE CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus
          Threads::Threads)
target_compile_definitions(scriptlint_app PRIVATE SCRIPTLINT_VERSION="${PROJECT_VERSION}")

add_executable(scriptlint main.cpp)
target_link_libraries(scriptlint PRIVATE scriptlint_app)
set_target_properties(scriptlint PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# A run makes millions of small allocations, and mimalloc takes 5 to 10% off its time. The
# sanitizers need malloc for themselves.
find_package(mimalloc QUIET)
if(mimalloc_FOUND AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  target_link_libraries(scriptlint PRIVATE mimalloc)
  # Nothing calls it by name: it takes the place of malloc and operator new.
  target_link_options(scriptlint PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
endif()
