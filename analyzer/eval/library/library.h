#pragma once

#include <cstdint>
#include <deque>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/interpreter.h"
#include "analyzer/eval/library/class_facts.h"
#include "analyzer/eval/values/objects.h"

/// Our models of Python's builtins, the standard library, NumPy and torch: a table of handlers by
/// public name, filled by one file for each family.
namespace scriptlint::eval {

/// A method's handler gets `self` as its first argument.
using Handler = Value (*)(Interpreter&, const Arguments&);

// Short names for the parameters of a handler that fits on a line of a table.
using In = Interpreter&;
using Args = const Arguments&;

struct Model {
  std::string_view name;
  Handler handler = nullptr;
  /// The kind of its result when the handler throws `NotKnown`.
  Kind result = Kind::Unknown;
  /// Its result is not known if any positional argument is open. That is told without the handler,
  /// since unwinding is slow.
  bool is_strict = false;
};

struct Library {
  NameTable<Model> functions;
  /// What is computed when it is read: a module's constant, or a property, which gets `self`.
  NameTable<Model> attributes;

  struct TypeMember {
    std::string_view type;
    const Model* method = nullptr;
    const Model* property = nullptr;
  };
  /// Both tables again, by the last part of each name. Most lookups miss, and this tells so
  /// soonest.
  NameTable<std::vector<TypeMember>> members;
  /// Holds the names that are not literals.
  std::deque<std::string> joined_names;

  void add(std::initializer_list<Model> models);
  /// One handler under several names.
  void add(std::initializer_list<std::string_view> names, Handler handler,
           Kind result = Kind::Unknown);
  void mark_strict(std::initializer_list<std::string_view> names);
  void add_attributes(std::initializer_list<Model> models);
};

const Library& library();

void add_builtins(Library& library);
void add_reflection(Library& library);
void add_namespaces(Library& library);
void add_class_tools(Library& library);
void add_operations(Library& library);
void add_copying(Library& library);
void add_enums(Library& library);
void add_dataclasses(Library& library);
void add_inspection(Library& library);
void add_iteration_tools(Library& library);
void add_numbers(Library& library);
void add_strings(Library& library);
void add_regular_expressions(Library& library);
void add_containers(Library& library);
void add_function_tools(Library& library);
void add_records(Library& library);
void add_testing(Library& library);
void add_system(Library& library);
void add_stack_frames(Library& library);
void add_os_paths(Library& library);
void add_file_contents(Library& library);
void add_module_files(Library& library);
void add_source_text(Library& library);
void add_formats(Library& library);
void add_host(Library& library);
void add_numpy(Library& library);
void add_numpy_dtypes(Library& library);
void add_tensors(Library& library);
void add_modules(Library& library);
void add_module_hooks(Library& library);
void add_module_changes(Library& library);
void add_quantization(Library& library);
void add_custom_operators(Library& library);
void add_module_containers(Library& library);
void add_jit(Library& library);
void add_archives(Library& library);

/// Whether a top-level module is one that is never read from source.
bool is_modelled_package(std::string_view name);

/// Null if it certainly does not exist.
Value find_library_value(Interpreter& in, std::string_view dotted_name);
Value find_library_value(Interpreter& in, std::string_view owner, std::string_view name);
/// The handler of this name as a value.
Value handler_value(Interpreter& in, const HashedName& name);
Value call_external(Interpreter& in, const External& callee, const Arguments& arguments);
/// Whether we know that it exists, and do not merely lack a reason to doubt it.
bool is_known_to_exist(const External& external);

/// The models of `type.name`. Null if the table has none.
const Library::TypeMember* find_models(std::string_view type, const HashedName& name);
/// Null unless it is a property.
Value property_value(Interpreter& in, const Library::TypeMember* models, Value self);
/// Unbound. Null unless it is a method.
Value method_value(Interpreter& in, const Library::TypeMember* models);
inline Value library_method(Interpreter& in, std::string_view type, const HashedName& name) {
  return method_value(in, find_models(type, name));
}

// For handlers.

/// Thrown by a handler that cannot compute its result without knowing this value.
struct NotKnown {
  Value value = nullptr;
};

int64_t need_int(Value value);
double need_number(Value value);
const std::string& need_text(Value value);
/// Itself, where `need<Instance>` would look at its payload.
Instance& need_instance(Value value);
/// All the items of an iterable.
std::vector<Value> need_items(Interpreter& in, Value iterable);

template <class T>
T& need(Value value) {
  T* object = nullptr;
  if constexpr (std::is_base_of_v<Opaque, T>) {
    object = opaque_as<T>(unwrap(value));
  } else if (unwrap(value)->is<T>()) {
    object = static_cast<T*>(unwrap(value));
  }
  if (object == nullptr) throw NotKnown{value};
  return *object;
}

/// The value of a flag that may be left out.
bool flag(Interpreter& in, Value value, bool otherwise);

Value return_none(Interpreter& in, const Arguments& arguments);
Value return_first(Interpreter& in, const Arguments& arguments);
/// Gives a decorator that changes nothing.
Value return_identity(Interpreter& in, const Arguments& arguments);
/// Gives a value of which only the model's `result` kind is known.
Value return_open(Interpreter& in, const Arguments& arguments);

}  // namespace scriptlint::eval
