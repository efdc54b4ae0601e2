scriptlint_library(syntax PUBLIC source)
