scriptlint_test(script targets source)
