#include "analyzer/source/line_scanner.h"

namespace scriptlint {

void LineScanner::read(std::string_view line) {
  is_joined_ = false;
  for (size_t at = 0; at < line.size(); ++at) {
    const std::string_view rest = line.substr(at);
    const char c = line[at];
    if (c == '\\') {
      is_joined_ = ++at == line.size();
    } else if (is_in_string()) {
      if (!rest.starts_with(quotes_)) continue;
      at += quotes_.size() - 1;
      quotes_ = {};
    } else if (c == '"' || c == '\'') {
      quotes_ = c == '"' ? R"(""")" : "'''";
      if (!rest.starts_with(quotes_)) quotes_.remove_suffix(2);
      at += quotes_.size() - 1;
    } else if (c == '#') {
      break;
    } else if (c == '(' || c == '[' || c == '{') {
      ++depth_;
    } else if ((c == ')' || c == ']' || c == '}') && depth_ > 0) {
      --depth_;
    }
  }
  if (quotes_.size() == 1 && !is_joined_) quotes_ = {};
}

}  // namespace scriptlint
