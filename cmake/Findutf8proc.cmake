# utf8proc installs no CMake package of its own before 2.10.
include(find_plain_library)
scriptlint_find_plain_library(utf8proc)
