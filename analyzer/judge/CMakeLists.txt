scriptlint_library(judge PUBLIC script after PRIVATE eval export trace compile mobile tvm fmt::fmt Threads::Threads)
