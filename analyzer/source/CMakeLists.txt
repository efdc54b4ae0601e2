scriptlint_library(source HOT
  PRIVATE platform::libraries icu::utf8 fmt::fmt nlohmann_json::nlohmann_json)
scriptlint_embed(source unicode_tables data/*.txt)
if(WIN32)
  # The macros of windows.h must not reach its neighbours.
  set_source_files_properties(platform_windows.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
