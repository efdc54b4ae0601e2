scriptlint_test(types types)
