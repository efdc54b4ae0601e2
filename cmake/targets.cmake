# Links `target` to libraries, where a bare layer name such as `syntax` stands for its target.
function(_scriptlint_link target scope)
  foreach(library IN LISTS ARGN)
    if(NOT library MATCHES "::|^scriptlint_")
      set(library scriptlint_${library})
    endif()
    target_link_libraries(${target} ${scope} ${library})
  endforeach()
endfunction()

set(hot_options $<$<CONFIG:Release>:-O2>)

# GCC 12 crashes on a header that was precompiled at another level of optimisation, so there are two.
if(SCRIPTLINT_UNITY)
  file(CONFIGURE OUTPUT empty.cpp CONTENT "")
  foreach(headers standard_headers hot_standard_headers)
    add_library(${headers} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
    target_precompile_headers(${headers} PRIVATE
      <algorithm> <any> <array> <charconv> <cmath> <deque> <functional> <map> <memory> <mutex>
      <memory_resource> <optional> <set> <span> <string> <unordered_map> <unordered_set> <vector>)
  endforeach()
  target_compile_options(hot_standard_headers PRIVATE ${hot_options})
endif()

# Compiles a target's sources as one file, and each folder in `apart` as another. Most of a source's
# cost is the headers that it reads and the templates that it instantiates, which its neighbours share.
function(_scriptlint_unite target apart)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The `dev` preset gives the warnings.
  target_compile_options(${target} PRIVATE ${unity_options} $<$<CONFIG:Release>:-w>)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${target})
  foreach(folder IN LISTS apart)
    file(GLOB_RECURSE sources ${folder}/*.cpp)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# scriptlint_library(NAME [HOT] [APART folders...] [PUBLIC libraries...] [PRIVATE libraries...])
# Makes `scriptlint_NAME` from every .cpp file under the current folder but main.cpp.
# HOT is for a layer in which a run spends much of its time. APART splits a large layer in a
# unity build, so that more cores can work on it.
function(scriptlint_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOT "" "APART;PUBLIC;PRIVATE")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(scriptlint_${name} STATIC ${sources})
  set(headers standard_headers)
  if(arg_HOT)
    set(headers hot_standard_headers)
    target_compile_options(scriptlint_${name} PRIVATE ${hot_options})
  endif()
  if(SCRIPTLINT_UNITY)
    _scriptlint_unite(scriptlint_${name} "${arg_APART}" ${sources})
    target_precompile_headers(scriptlint_${name} REUSE_FROM ${headers})
  endif()
  target_include_directories(scriptlint_${name} PUBLIC "${PROJECT_SOURCE_DIR}")
  _scriptlint_link(scriptlint_${name} PUBLIC ${arg_PUBLIC})
  _scriptlint_link(scriptlint_${name} PRIVATE ${arg_PRIVATE})
endfunction()

# scriptlint_test(NAME libraries...)
# Makes the Catch2 program `test_NAME` from every .cpp file under the current folder.
# ctest runs it from the repository's root.
function(scriptlint_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  if(SCRIPTLINT_UNITY)
    _scriptlint_unite(test_${name} "" ${sources})
  endif()
  _scriptlint_link(test_${name} PRIVATE catch_main ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)  # Optimising assertions costs more than it saves.
  target_compile_definitions(test_${name} PRIVATE SCRIPTLINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()
