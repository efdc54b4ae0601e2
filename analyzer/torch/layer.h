#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/torch/argument_kind.h"
#include "analyzer/torch/release.h"

namespace scriptlint::torch {

/// How to make a default value or an attribute. In the data: `form:text(items)`.
struct Recipe {
  enum class Form : uint8_t {
    /// There is no such attribute, or no default.
    Absent,
    Unknown,
    None,
    // The value is `text`. Without it, only the type is known.
    Bool,
    Int,
    NumpyInt,
    Float,
    Str,
    Tuple,
    List,
    /// `items` are its dimensions, if they are known.
    Tensor,
    /// The function whose public name is `text`.
    Symbol,
    /// The argument for the parameter `text`.
    Argument,
    /// Its one item as a tuple: a sequence's elements, or anything else `text` times over.
    Repeat,
    /// An instance of the layer `text`. Rules with dotted names give it its attributes.
    Layer,
    /// A ModuleList of copies of its one item, as many as the argument for `text` says.
    Copies,
  };

  Form form = Form::Absent;
  std::optional<std::string> text;
  std::vector<Recipe> items;
  /// What `text` says, if it is a number.
  double number = 0;
};

struct LayerParameter {
  std::string name;
  Recipe default_value;
  bool keyword_only = false;
  /// The kinds of argument with which the layer compiles, the typical one first.
  std::vector<ArgumentKind> accepted;
  /// The kinds that the constructor takes and the compiler then refuses.
  std::vector<ArgumentKind> breaking;
};

/// Sets an attribute when the arguments are of certain kinds. The last rule that applies wins.
struct AttributeRule {
  enum class Role : uint8_t { Plain, Parameter, Buffer, Submodule };

  /// Dotted for an attribute of a submodule. With `{num_layers}` in it, there is one attribute for
  /// each number below that argument.
  std::string name;
  Role role = Role::Plain;
  Recipe value;
  /// Pairs of a parameter and a kind, all of which must hold.
  std::vector<std::pair<std::string, ArgumentKind>> conditions;
};

/// A subclass of `nn.Module` that torch ships. Inherited facts are repeated in each layer, but for
/// those of `nn.Module` itself, which the member functions also search.
struct Layer {
  std::string name;
  /// The public names of its base classes, nearest first.
  std::vector<std::string> bases;
  /// Its `__constants__` and `Final` attributes.
  std::vector<std::string> constants;

  /// False when no instance could be studied, so that `parameters` and `rules` say nothing.
  bool is_probed = true;
  std::vector<LayerParameter> parameters;
  /// Its constructor takes any further arguments, and ignores them.
  bool is_variadic = false;
  /// Those of one attribute are adjacent, and a submodule comes before its attributes.
  std::vector<AttributeRule> rules;

  std::vector<Method> methods;
  std::vector<std::pair<std::string, Type>> annotations;
  std::vector<std::string> class_attributes;
  /// `nn.Module`. Null in that one.
  const Layer* root = nullptr;

  /// `forward`, `_conv_forward` and the like, with the types that the compiler infers.
  /// Null when the class has no such method. See also `Function::is_known`.
  const Function* method(std::string_view method_name) const;
  /// The type that a class-level annotation gives an attribute, or null.
  const Type* annotation(std::string_view attribute) const;
  /// Whether Python finds this attribute on the class, or among those of every module.
  bool has_attribute(std::string_view attribute) const;
};

}  // namespace scriptlint::torch
