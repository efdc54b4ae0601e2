# Libraries come from the system where it has them, unless the program is to stand alone. The rest
# are the pinned downloads of conda-forge.txt, and are linked into the program.

find_package(Threads REQUIRED)

# conda's name for the platform that we build for.
string(TOLOWER "${CMAKE_SYSTEM_PROCESSOR}" processor)
if(APPLE AND CMAKE_OSX_ARCHITECTURES)
  set(processor "${CMAKE_OSX_ARCHITECTURES}")
endif()
string(REGEX REPLACE "^(x86_|amd)64$" 64 processor "${processor}")
if(WIN32)
  set(platform win-${processor})
elseif(APPLE)
  set(platform osx-${processor})
else()
  string(TOLOWER "${CMAKE_SYSTEM_NAME}-${processor}" platform)
endif()

# Sets `folder` to where the package is unpacked.
function(_scriptlint_download package)
  find_package(Python REQUIRED COMPONENTS Interpreter)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/download.py"
            "${SCRIPTLINT_DOWNLOADS}" ${package}
    RESULT_VARIABLE failed)
  if(failed)
    message(FATAL_ERROR "Could not download ${package}. docs/install.md says how to name a mirror, "
                        "and how to build with the system's libraries instead.")
  endif()
  set(folder "${SCRIPTLINT_DOWNLOADS}/${package}" PARENT_SCOPE)
endfunction()

# _scriptlint_require(NAMESPACE::NAME OLDEST PACKAGE [SOURCE file] [DEFINITIONS definitions...])
# For a library that its headers hold whole. SOURCE compiles what is not inline.
function(_scriptlint_require target oldest package)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" SOURCE DEFINITIONS)
  string(REGEX REPLACE "::.*" "" name ${target})
  if(NOT SCRIPTLINT_STANDALONE)
    find_package(${name} ${oldest} QUIET)
  endif()
  if(TARGET ${target})
    return()
  endif()
  _scriptlint_download(${package})
  if(arg_SOURCE)
    add_library(${name} STATIC "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/libraries/${arg_SOURCE}")
    set(scope PUBLIC)
  else()
    add_library(${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(${name} SYSTEM ${scope} "${folder}/include")
  target_compile_definitions(${name} ${scope} ${arg_DEFINITIONS})
  add_library(${target} ALIAS ${name})
endfunction()

# Clang 20 refuses fmt 9's check of format strings at compile time.
_scriptlint_require(fmt::fmt 9 fmt SOURCE fmt.cpp DEFINITIONS FMT_CONSTEVAL=)
_scriptlint_require(CLI11::CLI11 2.1 cli11)
_scriptlint_require(nlohmann_json::nlohmann_json 3.11 json)
_scriptlint_require(tomlplusplus::tomlplusplus 3.3 tomlplusplus
  SOURCE toml.cpp DEFINITIONS TOML_HEADER_ONLY=0 TOML_ENABLE_FORMATTERS=0)
if(SCRIPTLINT_TESTS)
  _scriptlint_require(Catch2::Catch2 2.13 catch2)
endif()

# Neither Debian's nor conda-forge's libyaml has a CMake package.
if(NOT SCRIPTLINT_STANDALONE)
  find_path(YAML_INCLUDE_DIR yaml.h)
  find_library(YAML_LIBRARY yaml)
endif()
if(NOT YAML_INCLUDE_DIR OR NOT YAML_LIBRARY)
  _scriptlint_download(yaml-${platform})
  set(YAML_LIBRARY "${folder}/lib/libyaml.a")
  if(WIN32)
    # conda-forge has only a DLL for Windows, which is installed beside the program.
    string(APPEND folder /Library)
    set(YAML_LIBRARY "${folder}/lib/yaml.lib")
    set(YAML_DLL "${folder}/bin/yaml.dll")
  endif()
  set(YAML_INCLUDE_DIR "${folder}/include")
endif()
add_library(yaml::yaml INTERFACE IMPORTED)
target_include_directories(yaml::yaml INTERFACE "${YAML_INCLUDE_DIR}")
target_link_libraries(yaml::yaml INTERFACE "${YAML_LIBRARY}")
if(WIN32 AND YAML_LIBRARY MATCHES "libyaml\\.a$")
  target_compile_definitions(yaml::yaml INTERFACE YAML_DECLARE_STATIC)
endif()

# What analyzer/source/platform.h needs besides the C library.
add_library(platform::libraries INTERFACE IMPORTED)
target_link_libraries(platform::libraries INTERFACE Threads::Threads)
if(APPLE)
  target_link_libraries(platform::libraries INTERFACE iconv)
elseif(WIN32)
  target_link_libraries(platform::libraries INTERFACE advapi32 shell32)
endif()

# A run makes millions of small allocations, and a quicker malloc takes 5 to 10% off its time.
# Nothing calls it by name: it takes the place of malloc and operator new. conda-forge has no mimalloc
# that can be linked in, and its tcmalloc is hardly quicker than the C library's malloc. The
# sanitizers need malloc for themselves.
add_library(quick::malloc INTERFACE IMPORTED)
if(NOT SCRIPTLINT_STANDALONE AND NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize")
  find_package(mimalloc QUIET)
  if(mimalloc_FOUND)
    target_link_libraries(quick::malloc INTERFACE mimalloc)
    target_link_options(quick::malloc INTERFACE $<$<PLATFORM_ID:Linux>:LINKER:--no-as-needed>)
  endif()
endif()
