# tree-sitter and its Python grammar, built from their makers' source packages. Distributions'
# own tree-sitter is often too old for this grammar. The grammar's package has no scanner.c;
# analyzer/syntax/grammar.cpp stands in for it.

set(runtime "${SCRIPTLINT_DOWNLOADS}/tree-sitter-0.25.1")
set(grammar "${SCRIPTLINT_DOWNLOADS}/tree_sitter_python-0.25.0")

if(NOT EXISTS "${runtime}.tar.gz" OR NOT EXISTS "${grammar}.tar.gz")
  find_package(Python REQUIRED COMPONENTS Interpreter)
  message(STATUS "Downloading tree-sitter with pip")
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -m pip download --quiet --no-deps --require-hashes
            --no-binary tree-sitter,tree-sitter-python --dest "${SCRIPTLINT_DOWNLOADS}"
            --requirement "${CMAKE_CURRENT_LIST_DIR}/tree-sitter.txt"
    COMMAND_ERROR_IS_FATAL ANY)
endif()
foreach(package "${runtime}" "${grammar}")
  if(NOT EXISTS "${package}")
    file(ARCHIVE_EXTRACT INPUT "${package}.tar.gz" DESTINATION "${SCRIPTLINT_DOWNLOADS}")
  endif()
endforeach()

set(runtime "${runtime}/tree_sitter/core/lib")
add_library(tree_sitter STATIC "${runtime}/src/lib.c" "${grammar}/src/parser.c")
add_library(tree_sitter::python ALIAS tree_sitter)
target_include_directories(tree_sitter SYSTEM PUBLIC "${runtime}/include" "${grammar}/src")
target_include_directories(tree_sitter PRIVATE "${runtime}/src")
target_compile_definitions(tree_sitter PRIVATE NDEBUG TREE_SITTER_HIDE_SYMBOLS)
# Parsing is most of a run, so even debug builds optimise it.
target_compile_options(tree_sitter PRIVATE $<$<NOT:$<CONFIG:Release>>:-O2>)

# ICU's macros for UTF-8, which need none of its code, come with tree-sitter.
add_library(icu::utf8 INTERFACE IMPORTED)
target_include_directories(icu::utf8 INTERFACE "${runtime}/src")
target_compile_definitions(icu::utf8 INTERFACE U_EXPORT= U_EXPORT2=)
