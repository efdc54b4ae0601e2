scriptlint_library(targets APART script PUBLIC outcome torch types
  PRIVATE eval tracing syntax fmt::fmt)
scriptlint_embed(targets android_data mobile/data/android.txt)
scriptlint_embed(targets tvm_data tvm/data/*.txt)
