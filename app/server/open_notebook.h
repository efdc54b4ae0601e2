#pragma once

#include <string>
#include <vector>

#include "reporters/json_value.h"

namespace scriptlint::app {

/// A cell of a notebook that the editor holds, where each is a document of its own.
struct OpenCell {
  std::string uri;
  std::string text;
  bool is_python = false;
};

/// From the parameters of LSP's `notebookDocument/didOpen`.
std::vector<OpenCell> opened_cells(const Json& params);
/// From the `change` of `notebookDocument/didChange`.
std::vector<OpenCell> changed_cells(std::vector<OpenCell> cells, const Json& change);
/// As a file would hold them.
std::string notebook_bytes(const std::vector<OpenCell>& cells);
/// The cells' texts in what `notebook_bytes` gave, once it has been edited.
std::vector<std::string> cell_texts(const std::string& bytes);

}  // namespace scriptlint::app
