# A toolchain file: builds with the Clang and the C libraries in the Python package `ziglang`. pip
# uses it on Windows, and `./dev wheels` for every platform but this one.

set(SCRIPTLINT_ZIG_TARGET x86_64-windows-gnu CACHE STRING "Zig's name for the platform to build for")
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SCRIPTLINT_ZIG_TARGET ZIG)

if(NOT ZIG)
  if(NOT Python_EXECUTABLE)
    find_program(Python_EXECUTABLE NAMES python3 python REQUIRED)
  endif()
  execute_process(COMMAND "${Python_EXECUTABLE}" -c "import ziglang; print(ziglang.__path__[0])"
    OUTPUT_VARIABLE zig_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  find_program(ZIG zig PATHS "${zig_folder}" NO_DEFAULT_PATH REQUIRED)
endif()

string(REGEX MATCH "^[^-]+" CMAKE_SYSTEM_PROCESSOR ${SCRIPTLINT_ZIG_TARGET})
if(SCRIPTLINT_ZIG_TARGET MATCHES -windows)
  set(CMAKE_SYSTEM_NAME Windows)
elseif(SCRIPTLINT_ZIG_TARGET MATCHES -macos)
  set(CMAKE_SYSTEM_NAME Darwin)
  string(REPLACE aarch64 arm64 CMAKE_SYSTEM_PROCESSOR ${CMAKE_SYSTEM_PROCESSOR})
  # To link to macOS's own iconv takes only its names, which Zig does not bring.
  file(WRITE "${CMAKE_BINARY_DIR}/stubs/libiconv.tbd" "--- !tapi-tbd
tbd-version: 4
targets: [ x86_64-macos, arm64-macos ]
install-name: '/usr/lib/libiconv.2.dylib'
current-version: 7
compatibility-version: 7
exports:
  - targets: [ x86_64-macos, arm64-macos ]
    symbols: [ _iconv, _iconv_close, _iconv_open ]
...
")
  link_directories("${CMAKE_BINARY_DIR}/stubs")
  set(CMAKE_INSTALL_NAME_TOOL false)  # CMake asks for one, though nothing here needs it.
else()
  set(CMAKE_SYSTEM_NAME Linux)
endif()

set(CMAKE_C_COMPILER "${ZIG}" cc -target ${SCRIPTLINT_ZIG_TARGET})
set(CMAKE_CXX_COMPILER "${ZIG}" c++ -target ${SCRIPTLINT_ZIG_TARGET})
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "\"${ZIG}\" ar qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_APPEND "\"${ZIG}\" ar qs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
  set(CMAKE_${language}_FLAGS_INIT -g0)
endforeach()
set(CMAKE_EXE_LINKER_FLAGS_INIT -s)
set(CMAKE_STRIP "" CACHE FILEPATH "")
set(CMAKE_LINK_DEPENDS_USE_LINKER OFF)

# Zig has a cache and a linker of its own.
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
set(CCACHE OFF)
set(HAVE_MOLD OFF)
