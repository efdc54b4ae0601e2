scriptlint_library(torch PUBLIC types PRIVATE source Threads::Threads)
scriptlint_embed(torch torch_data data/*.txt)
