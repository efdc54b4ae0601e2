scriptlint_test(project project)
