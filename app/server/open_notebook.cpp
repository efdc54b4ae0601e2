#include "app/server/open_notebook.h"

#include <algorithm>

#include "app/server/positions.h"

namespace scriptlint::app {
namespace {

/// A list that a message may leave out.
Json listed(const Json& object, const char* pointer) {
  return object.value(Json::json_pointer(pointer), Json::array());
}

void take_texts(std::vector<OpenCell>& cells, const Json& documents) {
  for (const Json& document : documents) {
    for (OpenCell& cell : cells) {
      if (document.at("uri") != cell.uri) continue;
      cell.text = document.at("text");
      cell.is_python = document.at("languageId") == "python";
    }
  }
}

/// A cell that was only moved comes with no text, and keeps what it had among `known`.
std::vector<OpenCell> cells_named(const Json& list, const std::vector<OpenCell>& known) {
  std::vector<OpenCell> cells;
  for (const Json& item : list) {
    const std::string uri = item.at("document");
    const auto old = std::ranges::find(known, uri, &OpenCell::uri);
    cells.push_back(old != known.end() ? *old : OpenCell{uri});
  }
  return cells;
}

/// Clients send a cell's changes as ranges, whatever we ask for files.
void apply_change(std::string& text, const Json& change) {
  if (!change.contains("range")) {
    text = change.at("text");
    return;
  }
  const SourceFile file("", text);
  const uint32_t begin = offset_at(file, position_from(change.at("range").at("start")));
  const uint32_t end = offset_at(file, position_from(change.at("range").at("end")));
  text.replace(begin, std::max(begin, end) - begin, change.at("text").get<std::string>());
}

}  // namespace

std::vector<OpenCell> opened_cells(const Json& params) {
  std::vector<OpenCell> cells = cells_named(params.at("notebookDocument").at("cells"), {});
  take_texts(cells, params.at("cellTextDocuments"));
  return cells;
}

std::vector<OpenCell> changed_cells(std::vector<OpenCell> cells, const Json& change) {
  if (const Json splice = listed(change, "/cells/structure/array"); !splice.empty()) {
    const std::vector<OpenCell> added = cells_named(listed(splice, "/cells"), cells);
    const size_t start = std::min(splice.at("start").get<size_t>(), cells.size());
    const size_t count = std::min(splice.at("deleteCount").get<size_t>(), cells.size() - start);
    const auto place = cells.erase(cells.begin() + start, cells.begin() + start + count);
    cells.insert(place, added.begin(), added.end());
    take_texts(cells, listed(change, "/cells/structure/didOpen"));
  }
  for (const Json& content : listed(change, "/cells/textContent")) {
    for (OpenCell& cell : cells) {
      if (content.at("document").at("uri") != cell.uri) continue;
      for (const Json& each : content.at("changes")) apply_change(cell.text, each);
    }
  }
  return cells;
}

std::string notebook_bytes(const std::vector<OpenCell>& cells) {
  Json list = Json::array();
  for (const OpenCell& cell : cells)
    list.push_back({{"cell_type", cell.is_python ? "code" : "raw"}, {"source", cell.text}});
  return to_text({{"cells", std::move(list)}}, -1);
}

std::vector<std::string> cell_texts(const std::string& bytes) {
  const Json notebook = Json::parse(bytes);
  std::vector<std::string> texts;
  for (const Json& cell : notebook.at("cells")) texts.push_back(cell.at("source"));
  return texts;
}

}  // namespace scriptlint::app
