scriptlint_library(mobile PUBLIC script PRIVATE tracing fmt::fmt)
scriptlint_embed(mobile android_data data/android.txt)
