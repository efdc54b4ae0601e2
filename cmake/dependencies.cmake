# Libraries come from the system where it has them. The rest are downloaded from conda-forge at
# the versions below.

find_package(Threads REQUIRED)
find_package(Iconv REQUIRED)

set(downloaded "${SCRIPTLINT_DOWNLOADS}/libraries")

function(_scriptlint_download package version)
  if(EXISTS "${downloaded}/${package}")
    return()
  endif()
  find_program(CONDA_CLIENT NAMES "$ENV{MAMBA_EXE}" micromamba mamba conda)
  if(NOT CONDA_CLIENT)
    message(FATAL_ERROR "${package} is not installed, and there is no conda, mamba or micromamba "
                        "to download it with. docs/install.md lists the packages to install.")
  endif()
  message(STATUS "Downloading ${package} ${version} with ${CONDA_CLIENT}")
  execute_process(
    COMMAND "${CONDA_CLIENT}" create --yes --quiet --no-deps --override-channels
            --channel conda-forge --prefix "${downloaded}/${package}" "${package}==${version}"
    RESULT_VARIABLE failed)
  if(failed)
    file(REMOVE_RECURSE "${downloaded}/${package}")
    message(FATAL_ERROR "Could not download ${package} ${version}.")
  endif()
endfunction()

# `oldest` is the oldest version that will do, and `package` and `version` name the download.
macro(_scriptlint_require name oldest package version)
  find_package(${name} ${oldest} QUIET)
  if(NOT ${name}_FOUND)
    _scriptlint_download(${package} ${version})
    list(PREPEND CMAKE_PREFIX_PATH "${downloaded}/${package}")
    find_package(${name} ${oldest} REQUIRED)
  endif()
endmacro()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
_scriptlint_require(fmt 9 fmt 9.1.0)
_scriptlint_require(CLI11 2.1 cli11 2.3.2)
_scriptlint_require(nlohmann_json 3.11 nlohmann_json 3.11.2)
_scriptlint_require(tomlplusplus 3.3 tomlplusplus 3.3.0)
_scriptlint_require(utf8proc "" libutf8proc 2.8.0)
_scriptlint_require(yaml "" yaml 0.2.5)
if(SCRIPTLINT_TESTS)
  _scriptlint_require(Catch2 2.13 catch2 2.13.9)
endif()
