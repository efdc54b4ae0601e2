# scriptlint_embed(LAYER NAME patterns...)
# Puts the text files that match into the layer's library. "embedded/NAME.h" then declares
# `scriptlint::embedded::NAME()`, which lists them in order of path.
function(scriptlint_embed layer name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  set(stem "${CMAKE_CURRENT_BINARY_DIR}/embedded/${name}")
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  configure_file("${here}/embedded.h.in" "${stem}.h" @ONLY)
  # Through a file, since Windows limits the length of a command.
  file(CONFIGURE OUTPUT "${stem}.list" CONTENT "@files@" @ONLY)
  add_custom_command(OUTPUT "${stem}.cpp"
    COMMAND "${CMAKE_COMMAND}" -Dname=${name} "-Dstem=${stem}" -P "${here}/embed.cmake"
    DEPENDS ${files} "${stem}.list" "${here}/embed.cmake" "${here}/embedded.cpp.in" VERBATIM)
  target_sources(scriptlint_${layer} PRIVATE "${stem}.cpp")
endfunction()

# The command above. A compiler reads a raw string far faster than an array of its bytes.
if(CMAKE_SCRIPT_MODE_FILE)
  cmake_policy(VERSION 3.25)
  file(READ "${stem}.list" files)
  string(STRIP "${files}" files)
  foreach(file IN LISTS files)
    cmake_path(GET file FILENAME file_name)
    file(READ "${file}" contents)
    string(APPEND rows "    {\"${file_name}\", R\"embedded(${contents})embedded\"sv},\n")
  endforeach()
  file(READ "${CMAKE_CURRENT_LIST_DIR}/embedded.cpp.in" template)
  string(REPLACE "@name@" "${name}" template "${template}")
  string(REPLACE "@rows@" "${rows}" source "${template}")
  file(WRITE "${stem}.cpp" "${source}")
endif()
