#include "analyzer/eval/library/class_facts.h"

#include "analyzer/source/memo.h"
#include "analyzer/source/rows.h"
#include "analyzer/source/word_list.h"
#include "analyzer/torch/table.h"

namespace scriptlint::eval {
namespace {

using torch::take_until;

/// Its name is empty if there is no such key.
ClassFacts read_facts(std::string_view key) {
  ClassFacts facts;
  for (std::string_view fact : torch::Table::embedded("classes.txt").facts(key, {})) {
    const std::string_view word = take_until(fact, ' ');
    if (word == "alias") return read_facts(fact);
    facts.name = key;
    if (word == "bases") facts.bases = {fact};
    if (word == "metaclass") facts.metaclass = fact;
    if (word == "methods") facts.methods = {fact};
    if (word == "others") facts.others = {fact};
    if (word == "implements") facts.implements = {fact};
    if (word == "requires") facts.required = {fact};
  }
  for (const std::string_view name : facts.others.words()) facts.names[name] = false;
  for (const std::string_view name : facts.methods.words()) facts.names[name] = true;
  return facts;
}

}  // namespace

bool WordList::contains(std::string_view word) const { return is_among(word, text); }

std::vector<std::string_view> WordList::words() const { return parts_between(text, ' '); }

const ClassFacts* class_facts(std::string_view dotted_name) {
  static Memo<ClassFacts> known;
  const ClassFacts& facts = known.get(dotted_name, [&] {
    return dotted_name.find('.') == std::string_view::npos ? ClassFacts{} : read_facts(dotted_name);
  });
  return facts.name.empty() ? nullptr : &facts;
}

std::string_view module_defining_layer(std::string_view public_name) {
  static const std::vector<std::string_view> names = read_facts("torch.nn.__all__").others.words();
  const size_t dot = public_name.rfind('.');
  // Any other layer has no shorter name than its own.
  if (public_name.substr(0, dot) != "torch.nn")
    return public_name.starts_with("torch.nn.modules.") ? public_name.substr(0, dot) : "";
  for (const std::string_view name : names) {
    if (name.ends_with(public_name.substr(dot))) return name.substr(0, name.rfind('.'));
  }
  return {};
}

bool is_builtin_name(std::string_view name) {
  static const NameTable<bool> names = read_facts("builtins").names;
  return names.contains(name);
}

bool is_standard_module(std::string_view name) {
  static const NameTable<bool> names = read_facts("sys.stdlib_module_names").names;
  return names.contains(name);
}

}  // namespace scriptlint::eval
