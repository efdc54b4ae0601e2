#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analyzer/project/parse_cache.h"
#include "analyzer/source/file_system.h"
#include "app/analysis.h"

namespace scriptlint::app {

/// An editor's open documents, and what is known about them.
class Documents {
 public:
  struct Document {
    /// As the client spells it.
    std::string uri;
    int64_t version = 0;
  };

  Documents(const FileSystem& below, Preferences preferences, unsigned threads);

  void update(const std::string& path, Document document, std::string text);
  void close(const std::string& path);
  /// For a change outside the editor's buffers.
  void invalidate() { is_stale_ = true; }

  /// Null for a file that is not open.
  const Document* find(const std::string& path) const;
  std::string uri_of(const std::string& path) const;

  /// Of the entries that reach an open document, checked again if anything has changed. A faulty
  /// configuration is one of its failures.
  const Report& report();

  /// An analysis of this document alone, with the types of its names.
  const Analysis& types_in(const std::string& path);

 private:
  void refresh();

  Overlay files_;
  Preferences preferences_;
  ParseCache cache_;
  Controls controls_;
  std::map<std::string, Document> open_;

  bool is_stale_ = false;
  std::vector<std::unique_ptr<Project>> projects_;
  Report report_;
  std::map<std::string, Analysis> typed_;
};

}  // namespace scriptlint::app
