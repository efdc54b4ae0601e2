scriptlint_test(judge judge fmt::fmt)
