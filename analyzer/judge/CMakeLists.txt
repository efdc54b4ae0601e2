scriptlint_library(judge PUBLIC script PRIVATE eval export trace compile mobile tvm fmt::fmt Threads::Threads)
