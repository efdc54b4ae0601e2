// `numpy.dtype`, by which programs look up torch's type for an array.

#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/torch/traits.h"

namespace scriptlint::eval {
namespace {

/// We know only the types that are named with their size, such as `float32`.
Value numpy_dtype(Interpreter& in, const Arguments& arguments) {
  Value given = arguments[0];
  if (qualified_type_name(*given) == "numpy.dtype") return given;
  const std::string name =
      given->is<External>() ? given->as<External>()->name : "numpy." + need_text(given);
  const auto type = name.starts_with("numpy.") ? torch::element_type_named(name) : std::nullopt;
  if (!type || !name.ends_with(std::to_string(8 * type->bytes))) throw NotKnown{given};
  // One object for each type, so that equal ones are the same.
  const std::string key = "numpy.dtype:" + name;
  if (Value known = in.libraries().unnamed_models.get(key)) return known;
  Instance* const made = allocate(in, *library_class(in, "numpy.dtype"));
  made->is_imported = true;
  made->attributes = {{"name", in.string(name.substr(name.find('.') + 1))},
                      {"type", find_library_value(in, name)},
                      {"itemsize", in.integer(type->bytes)}};
  return in.libraries().unnamed_models[key] = made;
}

Value dtype_of_array(Interpreter& in, const Arguments& arguments) {
  const TensorFacts* const facts = contents_of(arguments[0]);
  // The size of an int does not tell whether it has a sign.
  if (!facts || facts->element != TensorFacts::Element::Float || facts->element_bytes == 0)
    return in.unknown("the dtype of this array is not known");
  return numpy_dtype(in, {{{in.string("float" + std::to_string(8 * facts->element_bytes))}}});
}

/// A dtype equals whatever names it.
Value names_same_dtype(Interpreter& in, const Arguments& arguments) {
  return in.boolean(numpy_dtype(in, arguments.without_first()) == arguments[0]);
}

}  // namespace

void add_numpy_dtypes(Library& library) {
  library.add({{"numpy.dtype", numpy_dtype}, {"numpy.dtype.__eq__", names_same_dtype, Kind::Bool}});
  library.add_attributes({
      {"numpy.ndarray.dtype", dtype_of_array},
  });
}

}  // namespace scriptlint::eval
