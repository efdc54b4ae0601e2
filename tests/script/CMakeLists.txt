scriptlint_test(script script source)
