# The program goes in bin/, with copies of its shared libraries in lib/scriptlint/, so that it
# still runs where they are not installed.

if(SKBUILD)
  set(program_folder "${SKBUILD_SCRIPTS_DIR}")
  set(library_folder "${SKBUILD_DATA_DIR}/lib/scriptlint")
else()
  set(program_folder bin)
  set(library_folder lib/scriptlint)
endif()

set_target_properties(scriptlint PROPERTIES
  INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/../lib/scriptlint")
# CMake pads a path that it will rewrite with empty entries, and the loader takes each of those for
# the working folder. So a build that may be run in place gets its final path at once.
if(NOT SKBUILD)
  file(GLOB downloaded_libraries "${SCRIPTLINT_DOWNLOADS}/libraries/*/lib")
  set_property(TARGET scriptlint APPEND PROPERTY INSTALL_RPATH ${downloaded_libraries})
  set_target_properties(scriptlint PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS scriptlint RUNTIME_DEPENDENCY_SET libraries DESTINATION "${program_folder}")
install(RUNTIME_DEPENDENCY_SET libraries
  PRE_INCLUDE_REGEXES "lib(fmt|mimalloc|tomlplusplus|utf8proc|yaml)"
  PRE_EXCLUDE_REGEXES ".*"
  DESTINATION "${library_folder}")
