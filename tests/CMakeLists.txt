find_package(Catch2 2.13 REQUIRED)

add_library(scriptlint_catch_main STATIC catch_main.cpp)
target_link_libraries(scriptlint_catch_main PUBLIC Catch2::Catch2)
target_compile_definitions(scriptlint_catch_main PUBLIC CATCH_CONFIG_FAST_COMPILE)
target_compile_options(scriptlint_catch_main PRIVATE -O0)

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  cmake_path(GET suite PARENT_PATH folder)
  add_subdirectory("${folder}")
endforeach()
