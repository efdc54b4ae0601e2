#include "analyzer/torch/records.h"

#include <algorithm>
#include <cstdlib>
#include <string>
#include <utility>

#include "analyzer/source/hash.h"
#include "analyzer/torch/schema.h"
#include "analyzer/torch/table.h"

namespace scriptlint::torch {
namespace {

template <class Meaning>
using Vocabulary = std::initializer_list<std::pair<std::string_view, Meaning>>;

template <class Meaning>
Meaning meaning_of(std::string_view word, Vocabulary<Meaning> vocabulary, Meaning otherwise) {
  for (const auto& [spelling, meaning] : vocabulary) {
    if (word == spelling) return meaning;
  }
  return otherwise;
}

std::string_view take_word(std::string_view& fact) { return take_until(fact, ' '); }

std::vector<std::string> words(std::string_view fact) {
  std::vector<std::string> found;
  while (!fact.empty()) found.emplace_back(take_word(fact));
  return found;
}

void add_function_fact(Function& function, std::string_view name, std::string_view fact) {
  const std::string_view word = take_word(fact);
  if (word == "schema") {
    if (auto signature = parse_signature(name, fact)) {
      function.signatures.push_back(std::move(*signature));
    }
  } else if (word == "refusal") {
    function.refusal = fact;
  } else if (word == "python-call") {
    function.is_python_call = true;
  } else if (word == "dispatch") {
    function.dispatch_flag = take_word(fact);
    function.second_dispatch_flag = fact;
  } else if (word == "variant") {
    function.variant_attribute = take_word(fact);
    function.variant = parse_signature(name, fact).value_or(Signature{});
  }
}

/// The facts of one method are adjacent.
void add_method_fact(std::vector<Method>& methods, std::string_view fact) {
  const std::string_view name = take_word(fact);
  if (methods.empty() || methods.back().name != name) methods.push_back({std::string(name), {}});
  add_function_fact(methods.back().function, name, fact);
}

const Function* find_method(const std::vector<Method>& methods, std::string_view name) {
  for (const Method& method : methods) {
    if (is_same_text(method.name, name)) return &method.function;
  }
  return nullptr;
}

Symbol::Kind symbol_kind(std::string_view word) {
  using Kind = Symbol::Kind;
  return meaning_of<Kind>(word,
                          {{"module", Kind::Module},
                           {"operator", Kind::Operator},
                           {"function", Kind::Function},
                           {"native", Kind::NativeFunction},
                           {"constant", Kind::Constant},
                           {"layer", Kind::Layer},
                           {"script-class", Kind::ScriptClass},
                           {"refused-class", Kind::RefusedClass},
                           {"callable", Kind::PythonCallable},
                           {"exception", Kind::PythonCallable},
                           {"object", Kind::Object}},
                          Kind::Unknown);
}

void add_symbol_fact(Symbol& symbol, std::string_view short_name, std::string_view fact) {
  std::string_view rest = fact;
  const std::string_view word = take_word(rest);
  if (word == "module") {
    symbol.is_complete = rest == "complete";
  } else if (word == "operator") {
    symbol.operator_name = rest;
  } else if (word == "constant") {
    symbol.type = parse_type(rest);
  } else if (word == "script-class") {
    symbol.type = parse_type(rest);
    symbol.is_class = true;
  } else if (word == "class" || word == "layer" || word == "refused-class" || word == "exception") {
    symbol.is_class = true;
    symbol.is_exception = word == "exception";
  } else if (word == "python-type") {
    symbol.python_type = rest;
  } else if (word == "int") {
    symbol.int_value = std::strtoll(std::string(rest).c_str(), nullptr, 10);
  } else if (word == "float") {
    symbol.float_value = std::strtod(std::string(rest).c_str(), nullptr);
  } else if (word == "method") {
    add_method_fact(symbol.methods, rest);
  } else {
    add_function_fact(symbol.function, short_name, fact);
  }
}

std::string_view take_recipe_word(std::string_view& text, std::string_view stops) {
  const std::string_view word = text.substr(0, text.find_first_of(stops));
  text.remove_prefix(word.size());
  return word;
}

bool take_mark(std::string_view& text, char mark) {
  if (!text.starts_with(mark)) return false;
  text.remove_prefix(1);
  return true;
}

Recipe take_recipe(std::string_view& text) {
  using Form = Recipe::Form;
  Recipe recipe;
  recipe.form = meaning_of<Form>(take_recipe_word(text, ":(,)"),
                                 {{"absent", Form::Absent},
                                  {"none", Form::None},
                                  {"bool", Form::Bool},
                                  {"int", Form::Int},
                                  {"numpy", Form::NumpyInt},
                                  {"float", Form::Float},
                                  {"str", Form::Str},
                                  {"tuple", Form::Tuple},
                                  {"list", Form::List},
                                  {"tensor", Form::Tensor},
                                  {"symbol", Form::Symbol},
                                  {"argument", Form::Argument},
                                  {"repeat", Form::Repeat},
                                  {"layer", Form::Layer},
                                  {"copies", Form::Copies}},
                                 Form::Unknown);
  if (take_mark(text, ':')) recipe.text = take_recipe_word(text, "(,)");
  if (recipe.text) recipe.number = std::strtod(recipe.text->c_str(), nullptr);
  if (take_mark(text, '(')) {
    while (!text.empty() && !take_mark(text, ')')) {
      recipe.items.push_back(take_recipe(text));
      take_mark(text, ',');
    }
  }
  return recipe;
}

AttributeRule decode_rule(std::string_view fact) {
  using Role = AttributeRule::Role;
  AttributeRule rule;
  rule.name = take_word(fact);
  rule.role = meaning_of<Role>(
      take_word(fact),
      {{"parameter", Role::Parameter}, {"buffer", Role::Buffer}, {"submodule", Role::Submodule}},
      Role::Plain);
  std::string_view recipe = take_word(fact);
  rule.value = take_recipe(recipe);
  while (!fact.empty()) {
    const std::string_view parameter = take_until(fact, '=');
    rule.conditions.emplace_back(parameter, ArgumentKind::parse(take_word(fact)));
  }
  return rule;
}

void add_layer_fact(Layer& layer, std::string_view fact) {
  const std::string_view word = take_word(fact);
  if (word == "set") {
    layer.rules.push_back(decode_rule(fact));
  } else if (word == "method") {
    add_method_fact(layer.methods, fact);
  } else if (word == "parameter" || word == "keyword") {
    LayerParameter& parameter = layer.parameters.emplace_back();
    parameter.name = take_word(fact);
    parameter.default_value = take_recipe(fact);
    parameter.keyword_only = word == "keyword";
  } else if (word == "accepts" || word == "breaks") {
    // These follow their parameter, and repeat its name only for the reader.
    take_word(fact);
    LayerParameter& parameter = layer.parameters.back();
    auto& kinds = word == "accepts" ? parameter.accepted : parameter.breaking;
    while (!fact.empty()) kinds.push_back(ArgumentKind::parse(take_word(fact)));
  } else if (word == "annotation") {
    const std::string_view attribute = take_word(fact);
    layer.annotations.emplace_back(attribute, parse_type(fact));
  } else if (word == "bases") {
    layer.bases = words(fact);
  } else if (word == "constants") {
    layer.constants = words(fact);
  } else if (word == "has") {
    layer.class_attributes = words(fact);
  } else if (word == "variadic") {
    layer.is_variadic = true;
  } else if (word == "unprobed") {
    layer.is_probed = false;
  }
}

}  // namespace

Symbol decode_symbol(std::string_view name, Facts facts) {
  Symbol symbol;
  symbol.name = name;
  std::string_view first = facts.front();
  symbol.kind = symbol_kind(take_word(first));
  const std::string_view short_name = name.substr(name.rfind('.') + 1);
  for (const std::string_view fact : facts) add_symbol_fact(symbol, short_name, fact);

  if (const Function* constructor = symbol.method("__init__")) {
    symbol.function = *constructor;
    for (Signature& signature : symbol.function.signatures) {
      signature.name = short_name;
      signature.result = symbol.type;
    }
  }
  return symbol;
}

ArgumentKind ArgumentKind::parse(std::string_view text) {
  const auto take_form = [&](char separator) {
    return meaning_of<Form>(take_until(text, separator),
                            {{"none", Form::None},
                             {"true", Form::True},
                             {"false", Form::False},
                             {"zero", Form::Zero},
                             {"int", Form::Int},
                             {"numpy", Form::NumpyInt},
                             {"float", Form::Float},
                             {"str", Form::Str},
                             {"tensor", Form::Tensor},
                             {"layer", Form::Layer},
                             {"function", Form::Function},
                             {"tuple", Form::Tuple},
                             {"list", Form::List}},
                            Form::Other);
  };
  ArgumentKind kind{take_form(':')};
  while (!text.empty()) kind = kind.with_item(take_form('+'));
  return kind;
}

Layer decode_layer(std::string_view name, Facts facts) {
  Layer layer;
  layer.name = name;
  for (const std::string_view fact : facts) add_layer_fact(layer, fact);
  return layer;
}

const Function* Symbol::method(std::string_view method_name) const {
  return find_method(methods, method_name);
}

const Function* Layer::method(std::string_view method_name) const {
  const Function* own = find_method(methods, method_name);
  return own != nullptr || root == nullptr ? own : root->method(method_name);
}

const Type* Layer::annotation(std::string_view attribute) const {
  for (const auto& [annotated, type] : annotations) {
    if (annotated == attribute) return &type;
  }
  return nullptr;
}

bool Layer::has_attribute(std::string_view attribute) const {
  return std::binary_search(class_attributes.begin(), class_attributes.end(), attribute) ||
         (root != nullptr && root->has_attribute(attribute));
}

}  // namespace scriptlint::torch
