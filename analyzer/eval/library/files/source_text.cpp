// Python that the program holds as text: settings files, `exec` and generated modules.

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/language/execute.h"
#include "analyzer/eval/language/frames.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/values/escape.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/memo.h"
#include "analyzer/source/text.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

constexpr uint64_t steps_per_parsed_byte = 4;

struct ParsedText {
  std::unique_ptr<SourceFile> source;
  std::unique_ptr<syntax::Tree> tree;
};

ParsedText parse_text(std::string name, const std::string& text, std::optional<Span> place) {
  auto source = std::make_unique<SourceFile>(std::move(name), text);
  auto tree = syntax::parse(*source, place);
  return {std::move(source), std::move(tree)};
}

/// The tree of a file that exists, or that the program has written. Null if it is not Python.
const syntax::Tree* tree_of_file(Interpreter& in, Value text, const std::string& path) {
  if (const SourceFile* file = file_behind(text)) return in.project().tree(file->path());
  // Findings point into it after the interpreter has gone.
  static Memo<ParsedText> generated;
  in.spend(steps_per_parsed_byte * need_text(text).size());
  const auto parse = [&] { return parse_text(path, need_text(text), {}); };
  const syntax::Tree& tree = *generated.get(path + '\0' + need_text(text), parse).tree;
  return tree.error ? nullptr : &tree;
}

/// The tree of text that is no file's. All of it lies at the call. Null if it is not Python.
const syntax::Tree* tree_of_string(Interpreter& in, const std::string& text) {
  in.spend(200 + steps_per_parsed_byte * text.size());
  const auto parsed = std::make_shared<const ParsedText>(parse_text("<string>", text, in.here));
  in.libraries().parsed_texts.push_back(parsed);
  return parsed->tree->error ? nullptr : parsed->tree.get();
}

/// Code that we have not seen may have set any name of the scope, and changed any object.
void run_unseen(Interpreter& in, Scope& scope, const Doubt& doubt) {
  for (const auto& [name, variable] : scope.variables) {
    if (variable.value && !name.starts_with("__")) escape(in, variable.value, doubt);
  }
  if (scope.kind == Scope::Kind::Module) forget_settings(in, scope.module, doubt);
}

Doubt doubt_about(Interpreter& in, Value text) {
  if (const auto* unknown = text->as<Unknown>()) return unknown->doubt;
  return {"the code that this runs is not known", in.here};
}

/// A settings loader may replace `__import__`, to give relative imports a meaning of its own.
bool import_through_hook(Interpreter& in, Scope& scope, const ast::Stmt& statement) {
  const auto* const from = statement.as<ast::ImportFrom>();
  Value hook = from && from->level > 0 ? find_library_value(in, "builtins.__import__") : nullptr;
  if (hook == nullptr || hook->is<External>() || from->names.front().name.text == "*") return false;
  auto* const globals = in.make<Dict>();
  for (const char* name : {"__file__", "__package__", "__name__"}) {
    if (Value value = find_local(in, scope, name)) dict_set(in, *globals, name, value);
  }
  std::vector<Value> names;
  for (const ast::ImportedName& imported : from->names)
    names.push_back(in.string_of(imported.name.text));
  Value module = call(
      in, hook,
      {in.string_of(from->module), globals, globals, in.tuple(names), in.integer(from->level)});
  for (const ast::ImportedName& imported : from->names)
    bind_name(in, scope, name_bound_by(imported), get_attribute(in, module, imported.name.text));
  return true;
}

void run_tree(Interpreter& in, Scope& scope, const syntax::Tree& tree,
              std::span<const Argument> converters = {}) {
  const Nesting nesting(in);
  for (const ast::Stmt* statement : tree.body) {
    if (import_through_hook(in, scope, *statement)) continue;
    if (in.frames().is_trying || scope.kind != Scope::Kind::Module) {
      execute(in, scope, *statement);
    } else {
      execute_contained(in, scope, *statement, limits::steps_per_statement);
    }
    for (const Argument& converter : converters) {
      if (std::ranges::count(names_bound_by(*statement), converter.name) == 0) continue;
      if (Value value = find_local(in, scope, converter.name))
        bind_name(in, scope, converter.name, call(in, converter.value, {value}));
    }
  }
}

/// Whether we can run text that has no file. torch could not find the source of what it defines,
/// and the names that it binds in a function are kept apart from the function's own.
bool is_self_contained(const syntax::Tree& tree, const Scope& scope) {
  bool is_plain = true;
  ast::walk(tree.body, {.statement = [&](const ast::Stmt& statement) {
              is_plain &= !statement.is<ast::FunctionDef>() && !statement.is<ast::ClassDef>() &&
                          (scope.kind == Scope::Kind::Module || names_bound_by(statement).empty());
              return is_plain;
            }});
  return is_plain;
}

/// `code` is text, or the result of `compile`.
void run_code(Interpreter& in, Scope& scope, Value code) {
  const auto* const compiled = opaque_as<Native>(code);
  const Member* const held = compiled ? compiled->attributes.find("<text>") : nullptr;
  Value text = held ? held->value : code;
  const syntax::Tree* tree = nullptr;
  const SourceFile* const file = file_behind(text);
  if (text_of(text))
    tree = file ? in.project().tree(file->path()) : tree_of_string(in, *text_of(text));
  if (tree == nullptr || !((file && held) || is_self_contained(*tree, scope)))
    return run_unseen(in, scope, doubt_about(in, text));
  if (file && scope.module->location.file.empty()) scope.module->location.file = file->path();
  run_tree(in, scope, *tree);
}

/// Runs it in a module of its own, whose names come from the dicts and go back to the last.
void run_in_dicts(Interpreter& in, Value code, Value globals, Value locals) {
  SourceModule& module = blank_module(in, "builtins");
  module.has_started = true;
  Scope& scope = *module.globals;
  if (const auto* names = opaque_as<Namespace>(globals))
    scope.parent = need<SourceModule>(names->owner).globals;
  Dict& results = need<Dict>(locals);
  for (const Dict* dict : {unwrap(globals)->as<Dict>(), &results}) {
    for (size_t index = 0; dict && index < dict->items.size(); ++index) {
      if (const std::string* name = text_of(dict->items[index].key))
        bind_name(in, scope, in.intern(*name), dict->items[index].value);
    }
  }
  run_code(in, scope, code);
  Value names = call(in, handler_value(in, "builtins.vars"), {&module});
  dict_update(in, results, call_method(in, names, "copy"));
}

Value exec(Interpreter& in, const Arguments& arguments) {
  Value globals = arguments.get(1, "globals");
  Value locals = is_absent(arguments.get(2, "locals")) ? globals : arguments.get(2, "locals");
  if (is_absent(globals)) {
    if (in.frames().calling_scope == nullptr) throw NotKnown{arguments[0]};
    run_code(in, *in.frames().calling_scope, arguments[0]);
  } else if (const auto* names = opaque_as<Namespace>(locals)) {
    auto& module = need<SourceModule>(names->owner);
    load(in, module);
    run_code(in, *module.globals, arguments[0]);
  } else {
    run_in_dicts(in, arguments[0], globals, locals);
  }
  return in.none();
}

Value compile_text(Interpreter& in, const Arguments& arguments) {
  if (need_text(arguments[2]) != "exec") throw NotKnown{arguments[2]};
  Native* const code = make_native(in, "code");
  code->attributes.set({"<text>", arguments[0]});
  return code;
}

Value run_file(Interpreter& in, const Arguments& arguments) {
  auto& module = need<SourceModule>(arguments[0]);
  Value path = path_text(in, arguments[1]);
  // It has been imported, and running it again would give the same names.
  if (text_of(path) && *text_of(path) == module.location.file) return &module;
  load(in, module);
  Value text = read_text(in, path);
  const syntax::Tree* tree = nullptr;
  if (text_of(text)) {
    module.location.file = *absolute_path(in, need_text(path));
    tree = tree_of_file(in, text, module.location.file);
    if (tree == nullptr) text = unread_file(in, path, "is not valid Python");
  }
  if (tree == nullptr) {
    run_unseen(in, *module.globals, doubt_about(in, text));
    return text;
  }
  run_tree(in, *module.globals, *tree, arguments.keywords);
  return &module;
}

bool is_literal(const ast::Expr& expression) {
  bool holds = true;
  ast::walk(expression, {.expression = [&](const ast::Expr& part) {
              using enum ast::ExprKind;
              const auto* const sign = part.as<ast::Unary>();
              holds &= (part.kind >= NoneLiteral && part.kind <= StringLiteral) ||
                       (part.kind >= Tuple && part.kind <= Dict) ||
                       (sign && sign->op != ast::UnaryOp::Not && sign->op != ast::UnaryOp::Invert);
              return holds;
            }});
  return holds;
}

/// It lies at the text's own origin. Null if the text is no expression.
const ast::Expr* expression_in(Interpreter& in, Value text) {
  in.spend(200 + steps_per_parsed_byte * need_text(text).size());
  const Place place(in, text->origin);
  return parse_expression(in, trimmed(need_text(text)));
}

Value literal_eval(Interpreter& in, const Arguments& arguments) {
  const std::string& text = need_text(arguments[0]);
  const ast::Expr* const expression = expression_in(in, arguments[0]);
  if (expression == nullptr) raise(in, "SyntaxError", "the text is no expression");
  if (text == "set()" || (expression->is<ast::Binary>() && text.ends_with('j')))
    throw NotKnown{arguments[0]};
  if (!is_literal(*expression)) raise(in, "ValueError", "the text is no literal");
  return evaluate(in, *blank_module(in, "ast").globals, *expression);
}

}  // namespace

void add_source_text(Library& library) {
  library.add({
      {"builtins.exec", exec},
      {"builtins.compile", compile_text},
      {"ast.literal_eval", literal_eval},
      {"_host.is_expression",
       [](In in, Args a) -> Value { return in.boolean(expression_in(in, a[0]) != nullptr); }},
      {"_host.run_file", run_file},
  });
}

}  // namespace scriptlint::eval
