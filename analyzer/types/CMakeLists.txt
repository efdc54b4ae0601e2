scriptlint_library(types PUBLIC source)
