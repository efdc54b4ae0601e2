scriptlint_test(syntax syntax)
