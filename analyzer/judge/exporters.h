#pragma once

#include <set>
#include <string>

#include "analyzer/eval/imports/import_graph.h"
#include "analyzer/judge/sites.h"
#include "analyzer/source/memo.h"

namespace scriptlint::judging {

/// Finds the functions of installed packages that call a compiler, such as a framework's export
/// helper. A call of one is a site. Safe to share between threads.
class Exporters {
 public:
  Exporters(const Project& project, eval::ImportGraph& graph) : project_(project), graph_(graph) {}

  /// Those that a file of the project may use, as it spells them: "ship", "jit.script".
  std::vector<std::string> used_by(const SourceFile& file);

 private:
  using File = eval::ImportGraph::File;

  /// Whether `names`, a dotted name that starts with a global of the file, is one.
  bool is_exporter(File& file, std::string_view names, int depth);
  /// The same for a name that an import binds, followed by `rest`.
  bool leads_to_exporter(File& importer, const eval::ImportLine& line, std::string_view name,
                         std::string_view rest, int depth);
  const std::set<std::string, std::less<>>& defined_in(File& file);

  const Project& project_;
  eval::ImportGraph& graph_;
  Memo<std::set<std::string, std::less<>>> defined_;
  Memo<bool> answers_;
};

}  // namespace scriptlint::judging
