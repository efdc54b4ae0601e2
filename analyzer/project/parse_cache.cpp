#include "analyzer/project/parse_cache.h"

namespace scriptlint {

const syntax::Tree& ParsedFile::tree() const {
  std::call_once(parsed_, [this] { tree_ = syntax::parse(source_); });
  return *tree_;
}

std::shared_ptr<const ParsedFile> ParseCache::get(const std::string& path, std::string text,
                                                  std::vector<Cell> cells) {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const ParsedFile>& file = files_[path];
  if (!file || file->source().text() != text || file->source().cells() != cells) {
    file = std::make_shared<ParsedFile>(path, std::move(text), std::move(cells));
  }
  return file;
}

}  // namespace scriptlint
