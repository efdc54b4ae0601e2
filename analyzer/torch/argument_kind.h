#pragma once

#include <cstdint>
#include <string_view>

namespace scriptlint::torch {

/// What a layer's constructor tells apart in an argument.
struct ArgumentKind {
  enum class Form : uint8_t {
    /// Anything else, with which no layer was tried.
    Other,
    None,
    /// A bool whose value is not known.
    Bool,
    True,
    False,
    Zero,
    Int,
    NumpyInt,
    Float,
    Str,
    Tensor,
    Layer,
    Function,
    Tuple,
    List,
  };

  Form form = Form::Other;
  /// For a tuple or list: one bit for each form among its items.
  uint16_t item_forms = 0;

  /// As in the data: "zero", "tuple:int", "list:float+int".
  static ArgumentKind parse(std::string_view text);
  ArgumentKind with_item(Form item) const {
    return {form, static_cast<uint16_t>(item_forms | 1U << static_cast<unsigned>(item))};
  }
  explicit operator bool() const { return form != Form::Other; }
  bool operator==(const ArgumentKind&) const = default;
};

}  // namespace scriptlint::torch
