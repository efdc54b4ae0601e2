scriptlint_test(check check source)
