add_executable(print_tree EXCLUDE_FROM_ALL print_tree.cpp)
target_link_libraries(print_tree PRIVATE scriptlint_syntax fmt::fmt)
set_target_properties(print_tree PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
