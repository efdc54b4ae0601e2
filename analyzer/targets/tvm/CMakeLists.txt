scriptlint_library(tvm PUBLIC outcome torch PRIVATE eval fmt::fmt)
scriptlint_embed(tvm tvm_data data/*.txt)
