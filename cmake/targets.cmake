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

# Compiles a target's sources as one file. Most of a source's cost is the headers that it reads and
# the templates that it instantiates, which its neighbours share.
function(_scriptlint_unite target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${ARGN} PROPERTIES UNITY_GROUP ${target})
  # The `dev` preset gives the warnings.
  target_compile_options(${target} PRIVATE ${unity_options} $<$<CONFIG:Release>:-w>)
endfunction()

# Makes `target` from a layer's sources, or from some of them.
function(_scriptlint_add target type)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" HOT "SOURCES;PUBLIC;PRIVATE")
  add_library(${target} ${type} ${arg_SOURCES})
  set(headers standard_headers)
  if(arg_HOT)
    set(headers hot_standard_headers)
    target_compile_options(${target} PRIVATE ${hot_options})
  endif()
  if(SCRIPTLINT_UNITY)
    _scriptlint_unite(${target} ${arg_SOURCES})
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
  target_include_directories(${target}
    PUBLIC "${PROJECT_SOURCE_DIR}" PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  _scriptlint_link(${target} PUBLIC ${arg_PUBLIC})
  _scriptlint_link(${target} PRIVATE ${arg_PRIVATE})
endfunction()

# scriptlint_library(NAME [HOT] [APART folders...] [PUBLIC libraries...] [PRIVATE libraries...])
# Makes `scriptlint_NAME` from every .cpp file under the current folder but main.cpp.
# HOT is for a layer in which a run spends much of its time. The folders in APART, innermost first,
# are compiled on their own so that more cores can work on a large layer. They are never HOT.
function(scriptlint_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg HOT "" "APART;PUBLIC;PRIVATE")
  set(libraries PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  foreach(folder IN LISTS arg_APART)
    file(GLOB_RECURSE inside ${folder}/*.cpp)
    list(REMOVE_ITEM inside ${taken})
    list(APPEND taken ${inside})
    string(MAKE_C_IDENTIFIER scriptlint_${name}_${folder} part)
    _scriptlint_add(${part} OBJECT SOURCES ${inside} ${libraries})
    list(APPEND objects $<TARGET_OBJECTS:${part}>)
  endforeach()
  list(REMOVE_ITEM sources ${taken})
  _scriptlint_add(scriptlint_${name} STATIC HOT ${arg_HOT} SOURCES ${sources} ${libraries})
  target_sources(scriptlint_${name} PRIVATE ${objects})
endfunction()

# scriptlint_test(NAME libraries...)
# Makes the Catch2 program `test_NAME` from every .cpp file under the current folder.
# ctest runs it from the repository's root.
function(scriptlint_test name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  if(SCRIPTLINT_UNITY)
    _scriptlint_unite(test_${name} ${sources})
  endif()
  _scriptlint_link(test_${name} PRIVATE catch_main ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)  # Optimising assertions costs more than it saves.
  target_compile_definitions(test_${name} PRIVATE SCRIPTLINT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
  add_test(NAME ${name} COMMAND test_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
endfunction()
