# Neither Debian's nor conda-forge's libyaml has a CMake package.
include(find_plain_library)
scriptlint_find_plain_library(yaml)
