scriptlint_library(project PUBLIC syntax Threads::Threads)
