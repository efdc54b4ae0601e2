scriptlint_test(reporters reporters)
