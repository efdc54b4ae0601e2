scriptlint_library(judge PUBLIC check PRIVATE eval targets fmt::fmt Threads::Threads)
