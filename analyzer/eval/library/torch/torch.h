#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "analyzer/eval/values/objects.h"

/// What the models of torch and NumPy offer each other and the evaluator.
namespace scriptlint::eval {

// arrays.cpp

/// A tensor if `like` is one; otherwise a NumPy array, or a NumPy number if it has no dimensions.
Value array_like(Interpreter& in, Value like, TensorFacts contents);
/// What an array made from this number, nested sequence or array holds.
TensorFacts contents_from(Interpreter& in, Value data);
/// An operator of which at least one operand is a tensor or an array.
Value array_arithmetic(Interpreter& in, ast::BinaryOp op, Value left, Value right);
Value array_item(Interpreter& in, Value array, Value index);
Items array_rows(Interpreter& in, Value array);
/// The Python number that `.item()` gives.
Value array_number(Interpreter& in, Value array);
/// A function or method that torch and NumPy share, such as "cumsum", on `arguments[0]`. `like`
/// says which of the two is meant. Null if it is not modelled.
Value array_function(Interpreter& in, std::string_view name, Value like,
                     const Arguments& arguments);
/// Whether it is one of NumPy's that work on each element, and give a tensor if they are given one.
bool is_universal_function(std::string_view name);

// numpy.cpp

/// Calls a function or method of NumPy that has no handler. Null if it is not modelled.
Value call_numpy(Interpreter& in, std::string_view name, const Arguments& arguments);

// tensors.cpp

/// The name of each named tuple that one of torch's operators gives.
inline constexpr std::string_view operator_result_class = "return_types";

/// A value of which only the TorchScript type is known.
Value value_of_type(Interpreter& in, const Type& type);
/// Calls a function or method of torch that has no handler, going by its signatures. May be null.
Value call_torch(Interpreter& in, const External& callee, const Arguments& arguments);
/// Null if a tensor has no such attribute.
Value tensor_attribute(Interpreter& in, Tensor& tensor, std::string_view name);

/// The result on which all the signatures agree. Null if there is none.
Value result_of(Interpreter& in, std::span<const Signature> signatures);

// modules.cpp

/// A method that torch's layer has and that no handler models. Null if it has none of this name.
Value layer_method(Interpreter& in, const Class& cls, const HashedName& name);
/// Calls what `layer_method` gave.
Value call_layer_method(Interpreter& in, const torch::Layer& layer, std::string_view name,
                        const Arguments& arguments);
/// Each module in a tree once, the root first.
std::vector<Instance*> modules_in(Instance& root);

// module_hooks.cpp

/// Whether it is the hook of `weight_norm` or its kin, which need not be run.
bool only_computes_weight(const Instance::Hook& hook);
/// Calls a module's `forward` between its hooks. `arguments` has no `self`.
Value run_module(Interpreter& in, Instance& module, const Arguments& arguments);
/// Adds `_modules`, `_forward_hooks` and torch's other tables to a module's `__dict__`.
void add_module_tables(Interpreter& in, Instance& module, Dict& dict);
/// Does what assigning to one of those tables does. False if `name` is none of them.
bool replace_module_table(Interpreter& in, Instance& module, std::string_view name, Value table);

// custom_operators.cpp

/// Hands a call of one of torch's operations to the `__torch_function__` of an argument. Null if
/// none has one.
Value call_torch_function(Interpreter& in, const External& callee, const Arguments& arguments);

// module_changes.cpp

/// Gives back a module that torch has changed in a way that we do not model.
Value change_unseen(Interpreter& in, const Arguments& arguments);
/// The layer that a lazy one becomes when it first runs. Null for any other class.
Class* settled_layer(Interpreter& in, const Class& cls);
/// `__init__` of a lazy layer.
void initialize_lazy_layer(Interpreter& in, Instance& module, const torch::Layer& layer,
                           const Arguments& arguments);
/// Gives a lazy layer its weights. It does nothing to any other module.
void materialize_layer(Interpreter& in, Instance& module);

// jit.cpp

/// To be called when the `__init__` of a `torch.jit.ScriptModule` has returned.
void script_constructed(Interpreter& in, Instance& module);

}  // namespace scriptlint::eval
