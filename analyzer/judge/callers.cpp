#include "analyzer/judge/callers.h"

#include <fmt/core.h>

#include "analyzer/judge/text_search.h"
#include "analyzer/source/text.h"

namespace scriptlint::judging {

const std::vector<std::string>& CallerIndex::files_calling(std::string_view name) {
  return found_.get(name, [&] {
    const std::string definition = fmt::format("def {}(", name);
    std::vector<std::string> paths;
    for (const SourceFile* file : files_) {
      if (paths.size() > most_callers) break;
      if (mentions(file->text(), name) &&
          search(file->text(), definition) == std::string_view::npos)
        paths.push_back(file->path());
    }
    return paths;
  });
}

}  // namespace scriptlint::judging
