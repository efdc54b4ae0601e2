scriptlint_test(torch torch)
