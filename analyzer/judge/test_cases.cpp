#include "analyzer/judge/test_cases.h"

#include <algorithm>
#include <functional>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/explore/inputs.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/inspect.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/exceptions.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/locations.h"
#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"

namespace scriptlint::judging {
namespace {

using eval::Interpreter;
using eval::Value;

/// What a decorator of pytest_model.py has left on a test.
struct Mark {
  std::string name;
  std::vector<Value> arguments;
  eval::Dict* options = nullptr;

  Value option(Interpreter& in, const char* key) const {
    return eval::dict_find(in, *options, in.string(key));
  }
  Value get(Interpreter& in, size_t index, const char* key) const {
    return index < arguments.size() ? arguments[index] : option(in, key);
  }
};

std::vector<Mark> marks_of(Interpreter& in, Value holder) {
  Value listed =
      holder->is<eval::Unknown>() ? nullptr : eval::find_attribute(in, holder, "pytestmark");
  if (listed == nullptr) return {};
  std::vector<Mark> marks;
  for (Value mark : eval::sequence_of(listed) ? *eval::sequence_of(listed) : std::vector{listed}) {
    const auto* const instance = mark->as<eval::Instance>();
    if (!instance || !instance->cls->derives_from("pytest.Mark") || instance->doubt) continue;
    const auto field = [&](const char* name) { return instance->attributes.find(name)->value; };
    if (eval::text_of(field("name")) && eval::sequence_of(field("args")) &&
        field("kwargs")->is<eval::Dict>())
      marks.push_back({*eval::text_of(field("name")), *eval::sequence_of(field("args")),
                       field("kwargs")->as<eval::Dict>()});
  }
  return marks;
}

class TestRun {
 public:
  /// Picks the parameters of the case with this number.
  TestRun(Interpreter& in, Value owner, eval::Function& test, size_t number)
      : in_(in),
        owner_(owner),
        test_(test),
        module_(*eval::unwrapped(test).scope->module),
        number_(number) {
    for (Value holder : {static_cast<Value>(&test), owner})
      std::ranges::copy(marks_of(in, holder), std::back_inserter(marks_));
    if (owner != &module_) std::ranges::copy(marks_of(in, &module_), std::back_inserter(marks_));
    for (const Mark& mark : std::vector(marks_)) {
      if (mark.name == "parametrize") pick_parameters(mark);
      if (mark.name == "expand") positional_ = eval::iterate(in, pick(mark.arguments.at(0))).values;
    }
    find_fixtures(test, positional_.size());
  }

  size_t case_count() const { return count_; }

  void run() {
    if (has_mark("skip") || has_mark("skipif")) {
      in_.path().is_test_skipped = true;
      return;
    }
    eval::ExceptionFilter anything;
    anything.is_expectation = true;
    const auto start = [&] {
      set_up();
      with_fixtures(0);
    };
    has_mark("xfail") ? eval::run_filtered(in_, anything, start) : start();
  }

 private:
  struct Fixture {
    std::string_view name;
    eval::Function* function = nullptr;
    Value parameter = nullptr;
  };

  /// A mark with a condition counts unless that is false, or for skipping not known.
  bool has_mark(std::string_view name) {
    return std::ranges::any_of(marks_, [&](const Mark& mark) {
      Value condition =
          mark.name == name && name != "skip" ? mark.get(in_, 0, "condition") : nullptr;
      return mark.name == name &&
             (!condition || eval::known_truth(in_, condition).value_or(name == "xfail"));
    });
  }

  /// Each list of parameters is one digit of the case's number.
  Value pick(Value options) {
    const std::vector<Value> all = eval::iterate(in_, options).values;
    count_ = std::min(count_ * all.size(), size_t{1} << 20);
    if (all.empty()) return in_.unknown("this test has no cases");
    Value picked = all[number_ % all.size()];
    number_ /= all.size();
    return picked;
  }

  /// Takes the marks off a `pytest.param`, and gives its values. Null for any other value.
  Value values_in(Value picked) {
    const auto* const instance = picked->as<eval::Instance>();
    if (!instance || !instance->cls->derives_from("pytest.ParameterSet")) return nullptr;
    std::ranges::copy(marks_of(in_, picked), std::back_inserter(marks_));
    return eval::get_attribute(in_, picked, "values");
  }

  void pick_parameters(const Mark& mark) {
    Value names = mark.get(in_, 0, "argnames");
    Value options = mark.get(in_, 1, "argvalues");
    if (!names || !options) return;
    const bool is_text = eval::text_of(names) != nullptr;
    if (is_text)
      names = eval::call_method(
          in_, eval::call_method(in_, names, "replace", {in_.string(","), in_.string(" ")}),
          "split");
    const std::vector<Value> listed = eval::iterate(in_, names).values;
    Value picked = pick(options);
    Value row = values_in(picked);
    if (row == nullptr) row = is_text && listed.size() == 1 ? in_.tuple({picked}) : picked;
    for (size_t index = 0; index < listed.size(); ++index) {
      if (const std::string* name = eval::text_of(listed[index]))
        (mark.option(in_, "indirect") ? indirect_ : values_)
            .push_back(
                {eval::get_item(in_, row, in_.integer(static_cast<int64_t>(index))), {}, *name});
    }
  }

  static Value find_in(const std::vector<eval::Argument>& values, std::string_view name) {
    const auto found = std::ranges::find(values, name, &eval::Argument::name);
    return found == values.end() ? nullptr : found->value;
  }

  /// The test's class, its module, and each `conftest.py` above it.
  eval::Function* fixture_named(std::string_view name) {
    std::vector<Value> holders{owner_, &module_};
    for (std::string_view folder = module_.location.file;
         folder != "/" && folder != in_.project().root();) {
      folder = paths::parent(folder);
      const std::string path = paths::join(folder, "conftest.py");
      if (in_.project().file_system().kind(path) == FileKind::File)
        holders.push_back(&eval::module_in_file(in_, path));
    }
    for (Value holder : holders) {
      Value value = eval::find_attribute(in_, holder, name);
      if (value && value->is<eval::Function>() &&
          std::ranges::count(marks_of(in_, value), "fixture", &Mark::name) > 0)
        return value->as<eval::Function>();
    }
    return nullptr;
  }

  /// Lists them so that each comes after those that it needs.
  void find_fixtures(const eval::Function& user, size_t skipped) {
    const auto parameters = eval::parameters_of(eval::unwrapped(user));
    for (size_t index = skipped + (eval::unwrapped(user).owner ? 1 : 0); index < parameters.size();
         ++index) {
      const std::string_view name = parameters[index].name.text;
      if (parameters[index].default_value || find_in(values_, name) ||
          std::ranges::count(sought_, name) > 0)
        continue;
      sought_.push_back(name);
      eval::Function* const function = fixture_named(name);
      if (function == nullptr) continue;
      find_fixtures(*function, 0);
      Value parameter = find_in(indirect_, name);
      for (const Mark& mark : marks_of(in_, function)) {
        Value options = parameter ? nullptr : mark.option(in_, "params");
        if (eval::is_absent(options)) continue;
        parameter = pick(options);
        if (Value row = values_in(parameter)) parameter = eval::get_item(in_, row, in_.integer(0));
      }
      fixtures_.push_back({name, function, parameter});
    }
  }

  void set_up() {
    auto* const cls = owner_->as<eval::Class>();
    if (cls == nullptr) return;
    for (const char* name : {"setUpClass", "setup_class"}) {
      if (cls->find(name)) eval::call_with_assumptions(in_, eval::get_attribute(in_, cls, name));
    }
    self_ = eval::call_with_assumptions(in_, cls);
    for (const char* name : {"setUp", "setup_method"}) {
      if (cls->find(name)) eval::call_with_assumptions(in_, eval::get_attribute(in_, self_, name));
    }
  }

  eval::Arguments arguments_for(const eval::Function& function, std::vector<Value> positional,
                                Value parameter) {
    const eval::Function& inner = eval::unwrapped(function);
    if (inner.owner && self_ && function.binding == eval::Function::Binding::Instance)
      positional.insert(positional.begin(), self_);
    eval::Arguments arguments{.call = in_.here};
    for (Value value : positional) arguments.positional.push_back({value, value->origin, {}});
    const auto parameters = eval::parameters_of(inner);
    for (size_t index = positional.size(); index < parameters.size(); ++index) {
      const ast::Parameter& wanted = parameters[index];
      Value value = find_in(values_, wanted.name.text);
      if (!value && parameter && wanted.name.text == "request") {
        eval::Native* const request = eval::make_native(in_, "pytest.FixtureRequest");
        request->attributes.set({"param", parameter});
        value = request;
      }
      using enum ast::Parameter::Kind;
      if (!value && (wanted.default_value || wanted.kind == VarArgs || wanted.kind == VarKeywords))
        continue;
      if (!value)
        value = eval::assumed_argument(in_, std::string(wanted.name.text), wanted.name.span);
      arguments.keywords.push_back({value, value->origin, wanted.name.text});
    }
    return arguments;
  }

  /// A fixture that yields is still running while the test is.
  void with_fixtures(size_t next) {
    if (next == fixtures_.size()) {
      eval::call(in_, &test_, arguments_for(test_, positional_, nullptr));
      return;
    }
    const Fixture& fixture = fixtures_[next];
    const std::function<void(Value)> go_on = [&](Value value) {
      values_.push_back({value, {}, fixture.name});
      with_fixtures(next + 1);
    };
    const eval::Arguments arguments = arguments_for(*fixture.function, {}, fixture.parameter);
    if (fixture.function->definition && fixture.function->definition->is_generator) {
      eval::call_function(in_, *fixture.function, arguments, &go_on);
    } else {
      go_on(eval::contained(in_, [&] { return eval::call(in_, fixture.function, arguments); }));
    }
  }

  Interpreter& in_;
  Value owner_;
  eval::Function& test_;
  eval::SourceModule& module_;
  size_t number_;
  size_t count_ = 1;
  Value self_ = nullptr;
  std::vector<Mark> marks_;
  std::vector<Value> positional_;
  std::vector<eval::Argument> values_;
  /// The parameters that go to the fixtures of their names.
  std::vector<eval::Argument> indirect_;
  std::vector<std::string_view> sought_;
  std::vector<Fixture> fixtures_;
};

}  // namespace

bool is_in_test(const Site& site) {
  const auto function = std::ranges::find_if(site.enclosing, &ast::Stmt::is<ast::FunctionDef>);
  if (function == site.enclosing.end() ||
      !(*function)->to<ast::FunctionDef>().name.text.starts_with("test"))
    return false;
  // pytest goes by the file's name. A method may be unittest's, which only its class's bases tell.
  return function != site.enclosing.begin() || is_in_test_file(site.span);
}

bool run_test_case(Interpreter& in, Value owner, const ast::FunctionDef& test, size_t number,
                   size_t& count) {
  auto* const function = eval::get_attribute(in, owner, test.name.text)->as<eval::Function>();
  if (function == nullptr || eval::unwrapped(*function).definition != &test) return false;
  TestRun run(in, owner, *function, number);
  count = run.case_count();
  if (number < count) run.run();
  return true;
}

}  // namespace scriptlint::judging
