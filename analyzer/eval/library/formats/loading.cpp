// From the text of a data file to Python's values, each with its place in the file as its origin.

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <mutex>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/formats/document.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/flat_map.h"
#include "analyzer/source/text.h"

namespace scriptlint::eval {
namespace {

using formats::Document;
using formats::Node;
using formats::Type;
using formats::YamlRules;

struct Format {
  /// As the stand-ins name it.
  std::string_view key;
  std::string_view title;
  Document (*parse)(std::string_view);
};

constexpr std::array known_formats = std::to_array<Format>({
    {"json", "JSON", formats::parse_json},
    {"toml", "TOML", formats::parse_toml},
    {"pyyaml", "YAML", [](std::string_view text) { return parse_yaml(text, YamlRules::PyYaml); }},
    {"omegaconf", "YAML",
     [](std::string_view text) { return parse_yaml(text, YamlRules::OmegaConf); }},
    {"ruamel", "YAML", [](std::string_view text) { return parse_yaml(text, YamlRules::Ruamel); }},
});

/// Parses a file once for all paths and threads, and again only if its text has changed.
std::shared_ptr<const Document> parse_file(const SourceFile& file, const Format& format) {
  struct Parsed {
    size_t text_hash = 0;
    std::shared_ptr<const Document> document;
  };
  static std::mutex mutex;
  static NameMap<Parsed> parsed_files;
  const size_t hash = std::hash<std::string_view>{}(file.text());
  const std::lock_guard lock(mutex);
  Parsed& parsed = parsed_files[std::string(format.key) + file.path()];
  if (!parsed.document || parsed.text_hash != hash)
    parsed = {hash, std::make_shared<const Document>(format.parse(file.text()))};
  return parsed.document;
}

/// Nothing if it is no number, and an open int if it does not fit.
Value whole_number(Interpreter& in, std::string digits, int sign) {
  int base = digits.starts_with('0') ? 8 : 10;
  if (digits.starts_with("0b") || digits.starts_with("0x")) {
    base = digits[1] == 'b' ? 2 : 16;
    digits.erase(0, 2);
  }
  int64_t total = 0;
  bool fits = true;
  // `1:30` is in base 60.
  for (char* rest = digits.data(); std::isxdigit(static_cast<unsigned char>(*rest)); ++rest) {
    errno = 0;
    const int64_t part = std::strtoll(rest, &rest, base);
    fits = fits && errno == 0 && !__builtin_mul_overflow(total, 60, &total) &&
           !__builtin_add_overflow(total, part, &total);
    if (*rest == '\0') return in.integer(fits ? std::optional(sign * total) : std::nullopt);
    if (*rest != ':') break;
  }
  return nullptr;
}

Value real_number(Interpreter& in, std::string digits, int sign) {
  if (digits == ".inf" || digits == ".nan") digits.erase(0, 1);
  double total = 0;
  for (char* rest = digits.data(); *rest != '\0'; ++rest) {
    total = total * 60 + std::strtod(rest, &rest);
    if (*rest == '\0') return in.real(sign * total);
    if (*rest != ':') break;
  }
  return nullptr;
}

Value scalar_value(Interpreter& in, Type type, const std::string& written) {
  if (type == Type::Str) return in.string(written);
  if (type == Type::Null) return in.none();
  if (type == Type::Timestamp) return in.unknown("dates in data files are not modelled");
  std::string text(trimmed(written));
  for (char& letter : text) letter = std::tolower(static_cast<unsigned char>(letter));
  if (type == Type::Bool) return in.boolean(text == "true" || text == "yes" || text == "on");
  std::erase(text, '_');
  const int sign = text.starts_with('-') ? -1 : 1;
  if (text.starts_with('-') || text.starts_with('+')) text.erase(0, 1);
  Value number = (type == Type::Int ? whole_number : real_number)(in, std::move(text), sign);
  return number ? number : in.unknown("this is tagged as a number, but is none");
}

/// Makes one document's values, or its nodes as PyYAML shows them. An alias gives the same object.
class Loader {
 public:
  Loader(Interpreter& in, const Document& document, const SourceFile* file, bool gives_nodes)
      : in_(in), document_(document), file_(file), gives_nodes_(gives_nodes) {
    in.spend(document.nodes.size());
    made_.resize(document.nodes.size());
  }

  Value load(uint32_t position) {
    Value& made = made_[position];
    if (made) return made;
    const Nesting nesting(in_);
    const Node& node = document_.nodes[position];
    const Override place(in_.here, file_ ? Span{file_, node.begin, node.end} : in_.here);
    return made = gives_nodes_ ? node_object(node) : value(node);
  }

 private:
  Value value(const Node& node) {
    if (node.type < Type::Seq) return scalar_value(in_, node.type, node.text);
    if (node.type == Type::Seq) return items(node);
    auto* const dict = in_.make<Dict>();
    for (size_t index = 0; index < node.children.size(); index += 2) {
      Value key = load(node.children[index]);
      dict_set(in_, *dict, key, load(node.children[index + 1]));
    }
    return dict;
  }

  List* items(const Node& node) {
    List* const list = in_.list({});
    for (const uint32_t child : node.children) list->items.push_back(load(child));
    return list;
  }

  Value node_object(const Node& node) {
    const bool is_scalar = node.type < Type::Seq;
    const char* name = is_scalar ? "yaml.ScalarNode" : "yaml.SequenceNode";
    Value held = is_scalar ? static_cast<Value>(in_.string(node.text)) : items(node);
    if (node.type == Type::Map) {
      name = "yaml.MappingNode";
      const std::vector<Value> flat = std::exchange(held->as<List>()->items, {});
      for (size_t index = 0; index < flat.size(); index += 2)
        held->as<List>()->items.push_back(in_.tuple({flat[index], flat[index + 1]}));
    }
    Instance* const object = allocate(in_, need<Class>(find_library_value(in_, name)));
    object->attributes = {{"tag", in_.string(formats::tag_of(node))},
                          {"value", held},
                          {"_is_plain", in_.boolean(node.is_plain)}};
    return object;
  }

  Interpreter& in_;
  const Document& document_;
  const SourceFile* file_;
  bool gives_nodes_;
  std::vector<Value> made_;
};

Value malformed(Interpreter& in, const formats::Problem& problem, const Format& format,
                const SourceFile* file) {
  const std::string fault = fmt::format("is not read as {}: {}", format.title, problem.message);
  if (file == nullptr) return in.unknown("this text " + fault);
  const Override place(in.here, {file, problem.offset, problem.offset});
  return unread_file(in, in.string(file->path()), fault);
}

/// See `parse` in _host.pyi.
Value parse_data(Interpreter& in, const Arguments& arguments) {
  Value text = arguments[0];
  if (text_of(text) == nullptr) return text->is<Unknown>() ? text : in.unknown_from(*text);
  const auto format = std::ranges::find(known_formats, need_text(arguments[1]), &Format::key);
  if (format == known_formats.end()) throw NotKnown{arguments[1]};
  const SourceFile* const file = file_behind(text);
  if (file == nullptr) in.spend(text_of(text)->size());
  const auto document = file ? parse_file(*file, *format)
                             : std::make_shared<const Document>(format->parse(*text_of(text)));
  if (const auto& problem = document->problem) {
    return problem->is_certain && !file ? in.none() : malformed(in, *problem, *format, file);
  }
  const bool gives_nodes = document->has_tags || flag(in, arguments.keyword("as_nodes"), false);
  Loader loader(in, *document, file, gives_nodes);
  List* const roots = in.list({});
  for (const uint32_t root : document->roots) roots->items.push_back(loader.load(root));
  return roots;
}

Value tagged_scalar(Interpreter& in, const Arguments& arguments) {
  const auto type = formats::type_of_tag(need_text(arguments[0]));
  if (!type || *type >= Type::Seq) throw NotKnown{arguments[0]};
  const Override place(in.here, arguments[1]->origin);
  return scalar_value(in, *type, need_text(arguments[1]));
}

}  // namespace

void add_formats(Library& library) {
  library.add({{"_host.parse", parse_data}, {"_host.scalar", tagged_scalar}});
}

}  // namespace scriptlint::eval
