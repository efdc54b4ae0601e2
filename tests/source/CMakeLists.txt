scriptlint_test(source source)
