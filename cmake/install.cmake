# An installation is one program, in bin/ or among a Python environment's scripts.

include(CheckLinkerFlag)
if(SCRIPTLINT_STANDALONE AND CMAKE_SYSTEM_NAME STREQUAL Linux AND NOT SCRIPTLINT_ZIG_TARGET)
  # Fedora and its kin have libstdc++.a only in a package of its own.
  check_linker_flag(CXX -static-libstdc++ HAVE_STATIC_LIBSTDCXX)
  if(HAVE_STATIC_LIBSTDCXX)
    target_link_options(scriptlint PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections)
  endif()
elseif(WIN32)
  # The main thread gets the stack that it has elsewhere.
  target_link_options(scriptlint PRIVATE -static LINKER:--stack,8388608)
endif()

if(SKBUILD)
  set(program_folder "${SKBUILD_SCRIPTS_DIR}")
else()
  set(program_folder bin)
  # The system's libraries may be in a place where the loader does not look.
  set_target_properties(scriptlint PROPERTIES
    BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS scriptlint DESTINATION "${program_folder}")
if(YAML_DLL)
  install(FILES "${YAML_DLL}" DESTINATION "${program_folder}")
endif()
