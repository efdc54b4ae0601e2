scriptlint_library(eval PUBLIC outcome project torch PRIVATE fmt::fmt)
scriptlint_embed(eval stand_ins library/stand_ins/python/*.py)
