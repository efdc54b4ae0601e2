scriptlint_library(eval HOT APART library/formats library PUBLIC outcome project torch
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus yaml::yaml)
scriptlint_embed(eval stand_ins library/stand_ins/python/*.py)
