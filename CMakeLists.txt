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
foreach(layer
    analyzer/source analyzer/syntax analyzer/project analyzer/types analyzer/torch analyzer/eval
    analyzer/check analyzer/targets analyzer/judge rules reporters app)
  if(EXISTS "${PROJECT_SOURCE_DIR}/${layer}/CMakeLists.txt")
    add_subdirectory(${layer})
  endif()
endforeach()
file(GLOB layers CONFIGURE_DEPENDS analyzer/*/CMakeLists.txt rules/CMakeLists.tx[t] reporters/CMakeLists.tx[t] app/CMakeLists.tx[t])

add_subdirectory(tools)
include(cmake/install.cmake)

if(SCRIPTLINT_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SCRIPTLINT_FUZZERS)
  add_subdirectory(fuzz)
endif()
