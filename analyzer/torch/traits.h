#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "analyzer/tensors/tensor_facts.h"
#include "analyzer/torch/release.h"

namespace scriptlint::torch {

/// How the result of a function, method or layer follows from its arguments, as experiments on a
/// real installation show. See tools/torchdata/probe/traits.py.
struct Traits {
  enum class Shape : uint8_t {
    Unknown,
    /// That of the first argument.
    Same,
    Broadcast,
    /// That of the first argument, without the axes that `dim` names.
    Reduced,
    /// The sizes that are given.
    Sized,
    /// Its first size is that of the first argument.
    Batch,
  };
  enum class Element : uint8_t {
    Unknown,
    Bool,
    Int,
    Float,
    First,
    Last,
    /// That of the first argument, but an int for a bool.
    Counted,
    /// The widest among the tensors.
    Promoted,
    /// The widest among the tensors and numbers.
    Widest,
  };

  Shape shape = Shape::Unknown;
  Element element = Element::Unknown;
  /// A bit for each of the first arguments whose contents make no difference.
  uint8_t ignored = 0;
  bool gives_tensor = false;
  /// It gives a pair, of which the second holds indices.
  bool gives_indices = false;
  /// The size of its result hangs on contents.
  bool selects = false;
  /// It gives a Python value that hangs on contents.
  bool reveals = false;
  bool is_in_place = false;
  /// It changes the shape of its first argument.
  bool resizes = false;
  /// It may give back the very tensor, and then runs no operator.
  bool may_give_itself = false;
  /// Its result may share the memory of its first argument.
  bool is_view = false;
  /// Its result has the numbers of its first argument.
  bool is_copy = false;
  bool is_random = false;
  bool is_differentiable = false;
  /// A layer that computes something else in training.
  bool hangs_on_mode = false;
  /// It asks nothing about a first size that is a symbol.
  bool takes_any_size = false;

  bool ignores(size_t position) const { return position < 8 && (ignored >> position & 1) != 0; }
};

/// A form has a letter for each argument in order: T for a tensor, L for a list of tensors, and a
/// dot for anything else. The last that a call's own starts with is the one that holds.
using Forms = std::vector<std::pair<std::string_view, Traits>>;
/// Empty for a name that was not probed.
const Forms& forms_of(std::string_view name);

/// Whether Dynamo was studied for this release. See tools/torchdata/probe/dynamo.py.
bool is_dynamo_probed(Version version);
/// Whether it ends its graph at every call of this function, method or layer.
bool is_skipped_by_dynamo(std::string_view name, Version version);
/// Whether it followed a sample use of this name, or else of the nearest package that has one.
bool is_followed_by_dynamo(std::string_view name, Version version);

struct ElementType {
  TensorFacts::Element element = TensorFacts::Element::Unknown;
  uint8_t bytes = 0;
};

/// What "torch.half", "torch.LongTensor" or "numpy.float32" stands for.
std::optional<ElementType> element_type_named(std::string_view name);

}  // namespace scriptlint::torch
