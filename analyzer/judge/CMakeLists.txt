scriptlint_library(judge PUBLIC check PRIVATE eval fmt::fmt Threads::Threads)
