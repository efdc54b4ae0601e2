#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace scriptlint {

using Json = nlohmann::ordered_json;

/// Plain ASCII, so that no character in it can act on a terminal. A file name that is not UTF-8
/// gets replacement characters.
inline std::string to_text(const Json& value, int indent = 2) {
  return value.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

}  // namespace scriptlint
