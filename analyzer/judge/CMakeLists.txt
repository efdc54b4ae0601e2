scriptlint_library(judge PUBLIC script PRIVATE eval export mobile tvm fmt::fmt Threads::Threads)
