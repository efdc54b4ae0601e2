scriptlint_library(outcome PUBLIC source)
