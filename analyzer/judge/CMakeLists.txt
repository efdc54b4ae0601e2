scriptlint_library(judge PUBLIC targets PRIVATE eval fmt::fmt Threads::Threads)
