#include "analyzer/eval/imports/patches.h"

#include <algorithm>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/imports/imports.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/syntax/parse.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::eval {
namespace {

bool is_main_guard(const ast::Stmt& statement) {
  const auto* const branch = statement.as<ast::If>();
  const auto* const test = branch ? branch->test->as<ast::Compare>() : nullptr;
  return test && test->ops.front() == ast::CompareOp::Eq && branch->otherwise.empty() &&
         ast::dotted_name(*test->operands.front()) == "__name__";
}

bool is_constant(const ast::Expr& value) {
  return value.is<ast::BoolLiteral>() || value.is<ast::IntLiteral>() ||
         value.is<ast::FloatLiteral>() || value.is<ast::StringLiteral>() ||
         value.is<ast::NoneLiteral>();
}

class PatchSearch {
 public:
  PatchSearch(ast::Block body, std::span<const ImportLine> imports, std::string_view own_package)
      : body_(body), imports_(imports), own_package_(own_package) {}

  bool patches(ast::Block block) {
    bool found = false;
    const auto visit = [&](const ast::Stmt& statement) {
      found = found || is_patch(statement);
      return !found && !statement.is<ast::FunctionDef>() && !is_main_guard(statement);
    };
    ast::walk(block, {visit, [](const ast::Expr&) { return false; }});
    return found;
  }

  /// For one of an outline's actions, with no sight of the rest of the file.
  bool may_patch(std::string_view action) {
    const bool is_decorator = action.starts_with('@');
    const auto fragment =
        syntax::parse_fragment(std::string(action.substr(is_decorator ? 1 : 0)), {});
    if (fragment->expression == nullptr) return true;
    const auto* const call = fragment->expression->as<ast::Call>();
    if (call == nullptr) return false;
    if (is_decorator) return is_patching_decorator(*call);
    return owner_of(*call->callee) == Owner::Self || is_patching_call(*call);
  }

 private:
  enum class Owner : uint8_t { Self, Source, Torch, Interpreter, OtherLibrary };

  /// Whose object the expression starts with.
  Owner owner_of(const ast::Expr& expression) const {
    const ast::Name* const root = root_of(expression);
    const auto line = std::ranges::find_if(imports_, [&](const ImportLine& each) {
      return root && std::ranges::count(each.names, root->id, &ImportLine::Name::bound) > 0;
    });
    if (line == imports_.end()) return Owner::Self;
    const std::string_view package = line->level > 0 ? own_package_ : package_of(line->module);
    if (!own_package_.empty() && package == own_package_) return Owner::Self;
    if (package == "torch") return Owner::Torch;
    if (package == "sys" || package == "copyreg") return Owner::Interpreter;
    return line->level == 0 && (is_modelled_package(package) || is_standard_module(package))
               ? Owner::OtherLibrary
               : Owner::Source;
  }

  bool is_store(const ast::Expr& target, const ast::Expr* value) const {
    const Owner owner = owner_of(target);
    // A constant that is given to torch is one of its flags.
    return owner == Owner::Source || (owner == Owner::Torch && !(value && is_constant(*value)));
  }

  bool is_patch(const ast::Stmt& statement) {
    const auto* const assignment = statement.as<ast::Assign>();
    for (const ast::Expr* target : targets_of(statement)) {
      if (!target->is<ast::Name>() && is_store(*target, assignment ? assignment->value : nullptr))
        return true;
    }
    const auto* const line = statement.as<ast::ExprStmt>();
    const auto* const call = line ? line->value->as<ast::Call>() : nullptr;
    if (call && is_setattr(*call)) return is_store(*call->arguments.front(), nullptr);
    if (!own_package_.empty()) return false;
    if (const auto* function = statement.as<ast::FunctionDef>()) {
      return std::ranges::any_of(function->decorators, [&](const ast::Expr* decorator) {
        const auto* const maker = decorator->as<ast::Call>();
        return maker && is_patching_decorator(*maker);
      });
    }
    return call && is_patching_call(*call);
  }

  bool passes_import(const ast::Call& call) const {
    return std::ranges::any_of(call.arguments, [&](const ast::Expr* argument) {
      return is_dotted(*argument) && owner_of(*argument) == Owner::Source;
    });
  }

  /// torch.library's decorators take the operator's name first.
  bool defines_operator(const ast::Call& call) const {
    return owner_of(*call.callee) == Owner::Torch && !call.arguments.empty() &&
           call.arguments.front()->is<ast::StringLiteral>();
  }

  bool is_patching_decorator(const ast::Call& maker) const {
    return passes_import(maker) || defines_operator(maker);
  }

  bool is_patching_call(const ast::Call& call) {
    const Owner owner = owner_of(*call.callee);
    // `torch.fx.wrap` only marks a function of the file's own.
    if (owner == Owner::OtherLibrary ||
        (owner == Owner::Torch && ast::dotted_name(*call.callee).ends_with("fx.wrap")))
      return false;
    if (owner == Owner::Torch || owner == Owner::Interpreter || passes_import(call)) return true;
    if (owner == Owner::Source) {
      // Given nothing of this file's, it can only be there to change something else.
      return !call.callee->is<ast::Name>() ||
             std::ranges::all_of(call.arguments,
                                 [](const ast::Expr* each) { return is_constant(*each); });
    }
    const auto* const name = call.callee->as<ast::Name>();
    const auto found = std::ranges::find_if(body_, [&](const ast::Stmt* each) {
      return name && each->is<ast::FunctionDef>() &&
             each->to<ast::FunctionDef>().name.text == name->id;
    });
    if (found == body_.end() || std::ranges::count(followed_, *found) > 0) return false;
    followed_.push_back(*found);
    return patches((*found)->to<ast::FunctionDef>().body);
  }

  ast::Block body_;
  std::span<const ImportLine> imports_;
  std::string_view own_package_;
  std::vector<const ast::Stmt*> followed_;
};

}  // namespace

bool may_patch(const Outline& outline, std::string_view own_package) {
  PatchSearch search({}, outline.imports, own_package);
  return std::ranges::any_of(outline.actions,
                             [&](std::string_view action) { return search.may_patch(action); });
}

bool patches_other_modules(ast::Block body, std::span<const ImportLine> imports,
                           std::string_view own_package) {
  return PatchSearch(body, imports, own_package).patches(body);
}

}  // namespace scriptlint::eval
