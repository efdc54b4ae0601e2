#include "analyzer/targets/script/compiler.h"

#include <utility>

#include "analyzer/eval/interpreter.h"
#include "analyzer/targets/script/call_graph.h"
#include "analyzer/targets/script/calls/functions.h"
#include "analyzer/targets/script/expressions/globals.h"
#include "analyzer/targets/script/expressions/python_objects.h"
#include "analyzer/targets/script/findings/names.h"
#include "analyzer/targets/script/findings/syntax.h"
#include "analyzer/targets/script/modules/module_methods.h"
#include "analyzer/targets/script/python_callers.h"
#include "analyzer/targets/script/reuse.h"
#include "analyzer/targets/script/syntax/source_text.h"
#include "analyzer/targets/script/types/class_type.h"
#include "analyzer/torch/release.h"

namespace scriptlint::script {
namespace {

/// The compiler parses the top module's `__init__` too, without first mending its indentation.
void check_init_source(Context& context, const eval::Class& cls) {
  const eval::Member* member = cls.find("__init__");
  const auto* init = member ? member->value->as<eval::Function>() : nullptr;
  const ast::FunctionDef* definition = init ? FunctionSource(*init).inner.definition : nullptr;
  if (!definition || !definition->span || !context.has(torch::Feature::ParsesInitSource)) return;
  if (const Span line = find_unindented_line(*definition, true))
    refuse(context, line, UnindentedLine{"__init__"});
}

eval::CompiledMembers members_of(const Program& program, const ModuleType& module) {
  eval::CompiledMembers members;
  for (const auto& [name, unit] : module.methods) members.methods.push_back(name);
  for (const Attribute& attribute : module.attributes) {
    if (attribute.kind == Attribute::Kind::Constant) members.constants.push_back(attribute.name);
    if (attribute.kind == Attribute::Kind::Untyped) members.untyped.push_back(attribute.name);
  }
  for (const auto& [cls, types] : program.module_types) {
    for (const auto& type : types) members.keeps_state |= !type->assigned_attribute.empty();
  }
  return members;
}

std::vector<const Unit*> script_module(Context& context, eval::Instance& instance, Span call) {
  if (!instance.cls->derives_from("torch.jit.ScriptModule") &&
      !require(context, torch::Feature::ModuleInstance, call))
    return {};
  if (is_compile_wrapper(*instance.cls)) {
    refuse(context, call,
           UnscriptableModule{instance.cls->name, UnscriptableModule::Why::Compiled});
    return {};
  }
  const DeclaredModule declared = declare_module(context.program, instance);
  check_init_source(context, *instance.cls);
  compile_modules(context.program, instance);
  reach(context, *declared.unit, {});
  std::vector<const Unit*> units = entry_points(*declared.type);
  check_python_callers(context, call, declared.type, units);
  return units;
}

void script_class(Context& context, eval::Class& cls, Span call) {
  if (is_module_class(cls) && !cls.is_interface) {
    refuse(context, call, UnscriptableModule{cls.name, UnscriptableModule::Why::ClassGiven});
  } else if (!cls.definition) {
    doubt(context, "we cannot see the source of `" + cls.name + "`", call);
  } else if (cls.mro.size() > 1 && !cls.is_interface && !cls.derives_from("enum.Enum")) {
    refuse(context, cls.definition->header, ClassInheritance{cls.name, cls.mro[1]->name});
  } else if (!cls.derives_from("enum.Enum")) {
    // It is only marked once the compiler has accepted it.
    const bool was_scripted = std::exchange(cls.is_scripted, true);
    compile_class(context, cls, {});
    cls.is_scripted = was_scripted;
  }
}

/// Gives the units that Python can call.
std::vector<const Unit*> script_subject(Context& context, eval::Object& subject, Span call) {
  auto* instance = subject.as<eval::Instance>();
  if (instance && is_module_class(*instance->cls)) return script_module(context, *instance, call);
  if (const auto* function = subject.as<eval::Function>()) {
    if (!function->overloads.empty()) {
      refuse(context, call,
             UnsupportedFunction{function->name, UnsupportedFunction::Why::Overloaded});
      return {};
    }
    const Unit& unit = compile_function(context.program, *function);
    reach(context, unit, {});
    check_python_callers(context, call, nullptr, {&unit});
    return {&unit};
  }
  if (auto* cls = subject.as<eval::Class>()) {
    script_class(context, *cls, call);
  } else if (const auto* external = subject.as<eval::External>();
             external && external->symbol &&
             external->symbol->kind == torch::Symbol::Kind::Function) {
    python_value(context, subject, call);
  } else if (instance && is_compilable(*instance->cls)) {
    compile_class(context, *instance->cls, {});
  } else if (!subject.is<eval::List>() && !subject.is<eval::Dict>()) {
    doubt(context, "we cannot tell what is scripted here", call);
  }
  return {};
}

}  // namespace

Compiler::Compiler(eval::Interpreter& interpreter, const ScriptOptions& options)
    : interpreter_(interpreter), options_(options) {}

Compiler::~Compiler() = default;

ScriptResult Compiler::script(eval::Object& subject, Span call) {
  if (!program_ || !restart(*program_))
    program_ = std::make_unique<Program>(interpreter_, options_);
  Program& program = *program_;
  Context context{program, program.add_unit("")};
  ScriptResult result;
  std::vector<const Unit*> called;
  try {
    called = script_subject(context, subject, call);
  } catch (const OverBudget& limit) {
    program.hangs_on_subject = true;
    // What was found on the way still holds for the functions that were being compiled.
    context.unit.doubts.push_back(limit.doubt);
    for (const Unit& unit : program.units) {
      if (!unit.is_finished && unit.span) reach(context, unit, {});
    }
  }
  collect_findings(context.unit, called, result);
  for (const Unit* unit : called) {
    for (const Signature& signature : unit->signatures)
      result.entry_points.push_back({signature, unit->header, unit->certain_raise});
  }
  if (const ModuleType* type = program.instances.get(&subject).type)
    result.members = members_of(program, *type);
  program.patches = interpreter_.patches;
  result.typed_names = std::move(program.typed_names);
  return result;
}

}  // namespace scriptlint::script
