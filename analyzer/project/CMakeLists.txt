scriptlint_library(project PUBLIC syntax)
