#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/flat_map.h"

/// What real installations of Python say of its standard library. tools/standard_library.py
/// generates the data.
namespace scriptlint::eval {

/// Words with a space between them.
struct WordList {
  std::string_view text;

  bool contains(std::string_view word) const;
  std::vector<std::string_view> words() const;
};

/// A library's class, without what it inherits.
struct ClassFacts {
  /// The same for all its aliases: "builtins.OSError" for `IOError`.
  std::string name;
  WordList bases;
  /// Empty for `type`.
  std::string_view metaclass;
  /// The methods that it has in every release.
  WordList methods;
  /// Whatever else it or its instances may have. With "*" among them, they may have anything.
  WordList others;
  /// The abstract classes that it is registered with.
  WordList implements;
  /// For an abstract class: the methods that make any class its subclass.
  WordList required;

  /// Each name of `methods` and `others`, with whether it is among the former.
  NameTable<bool> names;

  bool has_method(std::string_view name) const { return names.get(name); }
  bool may_have(std::string_view name) const { return names.contains(name) || names.contains("*"); }
};

/// Null for a name that the data does not list as a class.
const ClassFacts* class_facts(std::string_view dotted_name);

/// "torch.nn.modules.linear" for "torch.nn.Linear". Empty if it is not known.
std::string_view module_defining_layer(std::string_view public_name);

// Each is true if it is so in any release.
bool is_builtin_name(std::string_view name);
bool is_standard_module(std::string_view name);

}  // namespace scriptlint::eval
