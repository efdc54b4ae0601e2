// The compiler and the tracer read every attribute of each module, to find its exported methods.

#include "analyzer/eval/library/torch/properties.h"

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/path.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/library/torch/torch.h"
#include "analyzer/eval/values/trail.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

struct Getter {
  std::string_view name;
  const ast::FunctionDef* definition = nullptr;
};

/// An exception that no `raise` makes may come from a gap in our models, so others are not run.
std::vector<Getter> getters_that_may_raise(const Class& cls) {
  std::vector<Getter> getters;
  for (const Class* base : cls.mro) {
    for (const Member& member : base->members.all) {
      const auto* const property = member.value->as<Property>();
      const ast::FunctionDef* const getter =
          property && property->getter ? unwrapped(*property->getter).definition : nullptr;
      if (getter && ast::holds(getter->body, ast::StmtKind::Raise) &&
          cls.find(member.name) == &member)
        getters.push_back({member.name, getter});
    }
  }
  return getters;
}

/// Nothing unless it certainly raises, and with more than torch's `getattr` swallows.
std::optional<Raised> failure_to_read(Interpreter& in, Instance& module, std::string_view name) {
  const Override place(in.here, in.here);
  try {
    const Override speculating(in.path().is_speculating, true);
    find_attribute(in, &module, name);
  } catch (const Raised& raised) {
    if (raised.exception && !is_raised(in, raised, "AttributeError")) return raised;
  } catch (const Undecided&) {
    commit(in);
  } catch (const CannotEvaluate&) {
  }
  return std::nullopt;
}

}  // namespace

std::vector<RaisingProperty> raising_properties(Interpreter& in, Value subject) {
  std::vector<RaisingProperty> found;
  Instance* const root = as_module(subject);
  if (root == nullptr || is_compiled_instance(*root)) return found;
  FlatMap<const void*, std::vector<Getter>> by_class;
  for (Instance* module : modules_in(*root)) {
    const Class& cls = *module->cls;
    if (cls.layer || is_compiled_instance(*module)) continue;
    if (!by_class.contains(&cls)) by_class.add(&cls) = getters_that_may_raise(cls);
    for (const auto& [name, definition] : by_class[&cls]) {
      if (std::optional<Raised> raised = failure_to_read(in, *module, name))
        found.push_back({module, std::string(name), std::move(*raised), !definition->span});
    }
  }
  return found;
}

}  // namespace scriptlint::eval
