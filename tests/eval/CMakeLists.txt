scriptlint_test(eval eval)
