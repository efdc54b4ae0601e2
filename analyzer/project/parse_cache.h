#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>
#include <utility>

#include "analyzer/syntax/parse.h"

namespace scriptlint {

/// A file's text, parsed on first use. Safe to share between threads.
class ParsedFile {
 public:
  ParsedFile(std::string path, std::string text, std::vector<Cell> cells = {})
      : source_(std::move(path), std::move(text), std::move(cells)) {}

  const SourceFile& source() const { return source_; }
  const syntax::Tree& tree() const;

 private:
  SourceFile source_;
  mutable std::once_flag parsed_;
  mutable std::unique_ptr<syntax::Tree> tree_;
};

/// The latest version of each file, kept from one `Project` to the next. Safe to share between
/// threads.
class ParseCache {
 public:
  /// The file that was kept, if its text is the same; otherwise a new one, which replaces it.
  std::shared_ptr<const ParsedFile> get(const std::string& path, std::string text,
                                        std::vector<Cell> cells = {});

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, std::shared_ptr<const ParsedFile>> files_;
};

}  // namespace scriptlint
