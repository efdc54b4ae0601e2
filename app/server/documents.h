#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analyzer/judge/memory.h"
#include "analyzer/project/parse_cache.h"
#include "analyzer/source/file_system.h"
#include "app/analysis.h"
#include "app/server/open_notebook.h"
#include "app/server/positions.h"

namespace scriptlint::app {

/// An editor's open documents, and what is known about them.
class Documents {
 public:
  struct Document {
    /// As the client spells it.
    std::string uri;
    int64_t version = 0;
    /// Of a notebook that the client holds cell by cell.
    std::vector<OpenCell> cells;
  };

  /// A span as the client knows it.
  struct Location {
    std::string uri;
    EditorPosition start;
    EditorPosition end;
  };

  Documents(const FileSystem& below, Preferences preferences, unsigned threads);

  void update(const std::string& path, Document document, std::string text);
  void close(const std::string& path);
  /// For a change outside the editor's buffers, which may be to any file or setting.
  void invalidate() { is_stale_ = must_reopen_ = true; }

  void add_folder(const std::string& path);
  void remove_folder(const std::string& path);

  /// Null for a file that is not open.
  const Document* find(const std::string& path) const;
  std::string uri_of(const std::string& path) const;
  /// Of a file or of an open cell. Empty for any other document, such as an untitled one.
  std::string path_of(const std::string& uri) const;
  Location location_of(Span span) const;
  /// LSP's `changes`: the text edits for each URI. Empty if the client cannot make them.
  Json changes_for(const Fix& fix) const;

  /// Of the entries that reach an open document, checked again if anything has changed. A faulty
  /// configuration is one of its failures.
  const Report& report();

  /// An analysis of this document's project, with the types of its names.
  const Analysis& types_in(const std::string& path);

 private:
  struct OpenProject {
    Workspace workspace;
    std::unique_ptr<Project> project;
    judging::Memory memory;
  };

  void refresh();
  void reopen();
  Analysis run(OpenProject& open, const std::string& record_types_in = {});

  Overlay files_;
  Preferences preferences_;
  ParseCache cache_;
  Controls controls_;
  std::map<std::string, Document> open_;

  bool is_stale_ = false;
  bool must_reopen_ = false;
  std::set<std::string> edited_;
  std::vector<OpenProject> projects_;
  /// Of the projects that could not be opened.
  std::vector<Failure> failures_;
  Report report_;
  std::map<std::string, Analysis> typed_;
};

}  // namespace scriptlint::app
