cmake_minimum_required(VERSION 3.25)
project(scriptlint VERSION 0.1.0 LANGUAGES C CXX)

option(SCRIPTLINT_TESTS "Build the tests" ON)
option(SCRIPTLINT_FUZZERS "Build the libFuzzer programs" OFF)
set(SCRIPTLINT_DOWNLOADS "${PROJECT_SOURCE_DIR}/build-downloads"
    CACHE PATH "Where downloaded dependencies are kept")

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/tree_sitter.cmake)
include(cmake/targets.cmake)
include(cmake/embed.cmake)

# Each layer may use only those before it.
add_subdirectory(analyzer/source)
add_subdirectory(analyzer/syntax)
add_subdirectory(analyzer/project)
add_subdirectory(analyzer/types)
add_subdirectory(analyzer/torch)
add_subdirectory(analyzer/eval)
add_subdirectory(analyzer/check)
add_subdirectory(analyzer/targets)
add_subdirectory(analyzer/judge)
add_subdirectory(rules)
add_subdirectory(reporters)
add_subdirectory(app)

add_subdirectory(tools)
include(cmake/install.cmake)

if(SCRIPTLINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SCRIPTLINT_FUZZERS)
  add_subdirectory(fuzz)
endif()
