#include "analyzer/source/notebook.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analyzer/source/magics.h"

namespace scriptlint {
namespace {

using Json = nlohmann::json;

struct CodeCell {
  /// Among all the cells, from 1.
  uint32_t number = 0;
  /// With LF line ends.
  std::string source;
  /// The bytes of its `source` value in the file.
  size_t begin = 0;
  size_t end = 0;
};

struct NotANotebook {
  std::string reason;
};

std::string joined_source(const Json& source) {
  if (source.is_string()) return source;
  std::string text;
  for (const Json& line : source) text += line.get_ref<const std::string&>();
  return text;
}

bool is_in_python(const Json& document) {
  for (const char* place : {"/metadata/language_info/name", "/metadata/kernelspec/language"}) {
    const std::string language = document.value(Json::json_pointer(place), "");
    if (!language.empty()) return language.starts_with("python") || language.starts_with("Python");
  }
  return true;
}

std::vector<CodeCell> read_code_cells(const std::string& bytes) {
  if (bytes.find_first_not_of(" \t\r\n") == bytes.npos) return {};
  // The parser reads no further than a string's or a list's end, so the stream tells where it is.
  std::istringstream stream(bytes);
  const auto offset = [&] {
    return static_cast<size_t>(stream.rdbuf()->pubseekoff(0, std::ios::cur, std::ios::in));
  };
  constexpr int cell_field_depth = 3;
  std::vector<CodeCell> all;
  bool is_in_cells = false;
  bool is_in_source = false;
  const auto note = [&](int depth, Json::parse_event_t event, const Json& value) {
    using Event = Json::parse_event_t;
    if (depth == 1 && event == Event::key) is_in_cells = value == "cells";
    if (!is_in_cells) return depth <= cell_field_depth;
    if (depth == cell_field_depth - 1 && event == Event::object_start) all.emplace_back();
    if (depth != cell_field_depth || all.empty()) return depth <= cell_field_depth + 1;
    if (event == Event::key) {
      is_in_source = value == "source";
      if (is_in_source) all.back().begin = bytes.find_first_of("[\"", offset());
      return is_in_source || value == "cell_type";
    }
    if (is_in_source) all.back().end = offset();
    return true;
  };
  try {
    const Json document = Json::parse(stream, note);
    if (!is_in_python(document)) return {};
    const Json& cells = document.at("cells");
    if (cells.size() != all.size()) throw NotANotebook{"`cells` is not a list of cells"};
    std::vector<CodeCell> code;
    for (uint32_t index = 0; index < all.size(); ++index) {
      if (cells.at(index).at("cell_type") != "code") continue;
      code.push_back(all[index]);
      code.back().number = index + 1;
      code.back().source = decode_utf8(joined_source(cells.at(index).at("source"))).text;
    }
    return code;
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    throw NotANotebook{std::string(reason.substr(reason.find("] ") + 2, 200))};
  }
}

/// The replacements are sorted and do not overlap.
std::string with_replacements(std::string text, std::span<const Replacement> replacements) {
  for (auto each = replacements.rbegin(); each != replacements.rend(); ++each) {
    text.replace(each->begin, each->end - each->begin, each->text);
  }
  return text;
}

std::string python_of(const CodeCell& cell) {
  return with_replacements(cell.source, replace_magics(cell.source)) + "\n\n";
}

/// Moves a replacement in the cell's Python to its place in the cell's source.
bool move_into_source(Replacement& edit, const CodeCell& cell) {
  // A new line would lack the margin.
  if (!margin_of(cell.source).empty()) return false;
  int64_t shift = 0;
  for (const Replacement& magic : replace_magics(cell.source)) {
    if (edit.end + shift <= magic.begin) break;
    if (edit.begin + shift < magic.begin + static_cast<int64_t>(magic.text.size())) return false;
    shift +=
        static_cast<int64_t>(magic.end - magic.begin) - static_cast<int64_t>(magic.text.size());
  }
  edit.begin += shift;
  edit.end += shift;
  return true;
}

/// Lays a cell's source out as `old` was: one string, or a list with a string for each line.
std::string source_as_json(std::string_view source, std::string_view old) {
  if (!old.starts_with('[')) return Json(source).dump();
  const std::string_view gap = old.substr(1, old.find_first_of("\"]") - 1);
  std::string text = "[";
  while (!source.empty()) {
    const std::string_view line = source.substr(0, std::min(source.find('\n'), source.size()) + 1);
    text.append(text.size() > 1 ? "," : "").append(gap).append(Json(line).dump());
    source.remove_prefix(line.size());
  }
  return text.append(old.substr(old.find_last_of("\"[") + 1));
}

}  // namespace

Decoded decode_notebook(const std::string& bytes) {
  Decoded decoded;
  try {
    size_t counted_to = 0;
    uint32_t line_in_file = 1;
    for (const CodeCell& cell : read_code_cells(bytes)) {
      const size_t begin = std::min(cell.begin, bytes.size());
      line_in_file += std::count(bytes.data() + counted_to, bytes.data() + begin, '\n');
      counted_to = begin;
      decoded.cells.push_back(
          {cell.number, static_cast<uint32_t>(decoded.text.size()), line_in_file});
      decoded.text += python_of(cell);
    }
  } catch (const NotANotebook& fault) {
    decoded.error = {"this is not a notebook in Jupyter's format 4: " + fault.reason};
  }
  return decoded;
}

std::optional<std::string> rewrite_notebook(const std::string& bytes,
                                            std::span<const Replacement> replacements) {
  if (decode_notebook(bytes).error) return std::nullopt;
  std::vector<Replacement> sources;
  uint32_t start = 0;
  for (const CodeCell& cell : read_code_cells(bytes)) {
    const auto end = static_cast<uint32_t>(start + python_of(cell).size());
    std::vector<Replacement> own;
    for (; !replacements.empty() && replacements[0].begin < end;
         replacements = replacements.subspan(1)) {
      Replacement edit = replacements[0];
      if (edit.end >= end) return std::nullopt;
      edit.begin -= start;
      edit.end -= start;
      if (!move_into_source(edit, cell)) return std::nullopt;
      own.push_back(std::move(edit));
    }
    start = end;
    if (own.empty()) continue;
    // An edit may count on the line end that a cell's last line goes without.
    std::string source = with_replacements(cell.source + '\n', own);
    if (source.ends_with('\n')) source.pop_back();
    const std::string_view old = std::string_view(bytes).substr(cell.begin, cell.end - cell.begin);
    sources.push_back({static_cast<uint32_t>(cell.begin), static_cast<uint32_t>(cell.end),
                       source_as_json(source, old)});
  }
  if (!replacements.empty()) return std::nullopt;
  return with_replacements(bytes, sources);
}

}  // namespace scriptlint
