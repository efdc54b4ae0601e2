// The part of toml++ that is not inline, compiled once from its headers.

#define TOML_IMPLEMENTATION
#include <toml++/toml.h>
