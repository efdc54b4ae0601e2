# One libFuzzer program for each file here. `./dev fuzz` builds and runs them.

function(scriptlint_fuzzer name layer)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE scriptlint_${layer} -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()

scriptlint_fuzzer(syntax syntax)
scriptlint_fuzzer(schema torch)
scriptlint_fuzzer(data_files eval)
scriptlint_fuzzer(type_comments targets)
scriptlint_fuzzer(diagnostics app)
scriptlint_fuzzer(server app)
