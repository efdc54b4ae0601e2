#include "analyzer/judge/sites.h"

#include <algorithm>
#include <map>

#include "analyzer/eval/imports/effects.h"
#include "analyzer/eval/library/class_facts.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/source/word_list.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::judging {
namespace {

using eval::EntryCall;

const EntryCall* entry_call_named(std::string_view name) {
  const auto rows = eval::entry_calls();
  const auto row = std::ranges::find(rows, name, &EntryCall::name);
  return row == rows.end() ? nullptr : &*row;
}

/// Whether it names a compiler call, or a submodule of torch that holds one.
bool leads_to_compiler(std::string_view name) {
  return name.find('.') != std::string_view::npos &&
         std::ranges::any_of(eval::entry_calls(), [&](const EntryCall& row) {
           return row.name.starts_with(name) &&
                  (row.name.size() == name.size() || row.name[name.size()] == '.');
         });
}

bool ends_compiler_name(std::string_view word) {
  static const NameTable<bool> words = [] {
    NameTable<bool> table;
    for (const EntryCall& row : eval::entry_calls()) table[last_name(row.name)] = true;
    return table;
  }();
  return words.contains(word);
}

/// Whether a name from elsewhere ends as a compiler call does, and so may be that call, imported
/// through another module. Only evaluation can tell.
bool may_be(std::string_view name, EntryCall::Form form) {
  const std::string_view package = name.substr(0, name.find('.'));
  return (package == name ||
          !(eval::is_modelled_package(package) || eval::is_standard_module(package))) &&
         std::ranges::any_of(eval::entry_calls(), [&](const EntryCall& row) {
           return row.form == form && last_name(row.name) == last_name(name);
         });
}

/// What a file's names stand for, going by its imports and assignments in any scope.
class Aliases {
 public:
  Aliases(const syntax::Tree& tree, const CompilerAliases& of_project) : of_project_(of_project) {
    ast::walk(tree.body,
              {.statement = [&](const ast::Stmt& statement) { return learn(statement), true; },
               .expression = [](const ast::Expr&) { return false; }});
  }

  /// "torch.jit.script" for `J.script` after `import torch.jit as J`.
  std::string meaning(const ast::Expr& expression) const {
    std::string name = ast::dotted_name(expression);
    const size_t dot = std::min(name.find('.'), name.size());
    const auto found = meanings_.find(std::string_view(name).substr(0, dot));
    if (found != meanings_.end()) return followed(name.replace(0, dot, found->second));
    for (const std::string& module : starred_) {
      if (std::string starred = followed(module + "." + name); leads_to_compiler(starred))
        return starred;
    }
    return name;
  }

  bool is_imported(std::string_view name) const {
    return meanings_.contains(name) || !starred_.empty();
  }
  const CompilerAliases& all() const { return meanings_; }

 private:
  /// Replaces what another file of the project has renamed.
  std::string followed(std::string name) const {
    if (name.starts_with("torch.")) return name;
    for (size_t dot = name.find('.'); dot != std::string::npos; dot = name.find('.', dot + 1)) {
      const size_t end = std::min(name.find('.', dot + 1), name.size());
      const auto alias = of_project_.find(std::string_view(name).substr(dot + 1, end - dot - 1));
      if (alias != of_project_.end()) return name.replace(0, end, alias->second);
    }
    return name;
  }

  void learn(const ast::Stmt& statement) {
    if (const auto* import = statement.as<ast::Import>()) {
      for (const ast::ImportedName& name : import->names) {
        const std::string_view package = name.name.text.substr(0, name.name.text.find('.'));
        if (name.alias.text.empty()) meanings_.emplace(package, package);
        if (!name.alias.text.empty()) meanings_.emplace(name.alias.text, name.name.text);
      }
    } else if (const auto* from = statement.as<ast::ImportFrom>()) {
      const std::string module = std::string(from->level, '.').append(from->module);
      for (const ast::ImportedName& name : from->names) {
        if (name.name.text == "*") starred_.push_back(module);
        bind(name.alias.text.empty() ? name.name.text : name.alias.text,
             followed(module + "." + std::string(name.name.text)), true);
      }
    } else if (const auto* assignment = statement.as<ast::Assign>()) {
      for (const ast::Expr* target : assignment->targets) learn(*target, *assignment->value);
    } else if (const auto* annotated = statement.as<ast::AnnAssign>();
               annotated && annotated->value) {
      learn(*annotated->target, *annotated->value);
    }
  }

  void learn(const ast::Expr& target, const ast::Expr& value) {
    if (const auto* choice = value.as<ast::Conditional>()) {
      learn(target, *choice->then);
      learn(target, *choice->otherwise);
    } else if (target.is<ast::Name>() && eval::is_dotted(value)) {
      bind(target.to<ast::Name>().id, meaning(value), false);
    }
  }

  /// A name that is bound to a compiler anywhere may be it everywhere.
  void bind(std::string_view name, std::string meant, bool is_import) {
    if (meant == "torch" || leads_to_compiler(meant)) {
      meanings_[std::string(name)] = std::move(meant);
    } else if (is_import) {
      meanings_.emplace(name, std::move(meant));
    }
  }

  const CompilerAliases& of_project_;
  CompilerAliases meanings_;
  std::vector<std::string> starred_;
};

/// Visits every call, decorator and class, and knows the definitions around each.
class SiteWalk {
 public:
  /// Gets the callee, the call if it is no decorator, and a site to complete and keep or drop.
  using Filter = std::function<bool(const ast::Expr& callee, const ast::Call* call, Site& site)>;

  explicit SiteWalk(Filter filter) : filter_(std::move(filter)) {}

  std::vector<Site> run(ast::Block block) {
    ast::walk(block, visitor_);
    return std::move(sites_);
  }

 private:
  void offer(Site::Kind kind, Span span, const ast::Expr& callee, const ast::Call* call,
             std::string_view subject) {
    Site site{kind, span};
    if (kind == Site::Kind::ScriptModule) site.enclosing = enclosing_;
    if (!filter_(callee, call, site)) return;
    site.enclosing = enclosing_;
    site.subject = subject;
    site.call = call;
    sites_.push_back(std::move(site));
  }

  template <class Definition>
  bool enter(const Definition& definition) {
    for (const ast::Expr* decorator : definition.decorators) {
      offer(Site::Kind::Decorator, decorator->span, *decorator, nullptr, definition.name.text);
      callee_ = decorator;
      ast::walk(*decorator, visitor_);
    }
    enclosing_.push_back(&definition);
    if constexpr (std::is_same_v<Definition, ast::FunctionDef>) {
      for (const ast::Parameter& parameter : definition.parameters) {
        if (parameter.default_value) ast::walk(*parameter.default_value, visitor_);
      }
    }
    if constexpr (std::is_same_v<Definition, ast::ClassDef>) {
      for (const ast::Expr* base : definition.bases) {
        offer(Site::Kind::ScriptModule, definition.header, *base, nullptr, definition.name.text);
      }
    }
    ast::walk(definition.body, visitor_);
    enclosing_.pop_back();
    return false;
  }

  bool visit(const ast::Stmt& statement) {
    if (const auto* function = statement.as<ast::FunctionDef>()) return enter(*function);
    if (const auto* cls = statement.as<ast::ClassDef>()) return enter(*cls);
    return true;
  }

  bool visit(const ast::Expr& expression) {
    if (const auto* call = expression.as<ast::Call>()) {
      const ast::Expr* subject =
          call->keywords.empty() ? call->callee : call->keywords.front().value;
      if (!call->arguments.empty()) subject = call->arguments.front();
      while (const auto* inner = subject->as<ast::Call>()) subject = inner->callee;
      offer(Site::Kind::Call, call->span, *call->callee, call, subject->span.text());
      callee_ = call->callee;
    } else if (eval::is_dotted(expression)) {
      if (&expression != callee_)
        offer(Site::Kind::Mention, expression.span, expression, nullptr, "");
      return false;
    }
    return true;
  }

  Filter filter_;
  ast::Visitor visitor_{[this](const ast::Stmt& statement) { return visit(statement); },
                        [this](const ast::Expr& expression) { return visit(expression); }};
  std::vector<const ast::Stmt*> enclosing_;
  /// The expression that was last offered as what is called.
  const ast::Expr* callee_ = nullptr;
  std::vector<Site> sites_;
};

}  // namespace

CompilerAliases compiler_aliases(const syntax::Tree& tree, const CompilerAliases& known) {
  CompilerAliases added;
  const Aliases names(tree, known);
  for (const auto& [name, meaning] : names.all()) {
    if (!leads_to_compiler(meaning) || known.contains(name)) continue;
    const auto binds = [&name = name](const ast::Stmt* statement) {
      return std::ranges::count(eval::names_bound_by(*statement), name) > 0;
    };
    // Under its own name it is found without an alias.
    if (name != last_name(meaning) && std::ranges::any_of(tree.body, binds))
      added.emplace(name, meaning);
  }
  return added;
}

std::vector<Site> compiler_sites(const syntax::Tree& tree, const CompilerAliases& aliases,
                                 const std::vector<std::string>& exporters) {
  const Aliases names(tree, aliases);
  std::vector<std::string_view> subclasses;
  std::vector<Span> renamings;
  ast::walk(tree.body, {.statement =
                            [&](const ast::Stmt& statement) {
                              const ast::Exprs targets = eval::targets_of(statement);
                              if (!targets.empty() && targets.front()->is<ast::Name>() &&
                                  leads_to_compiler(names.meaning(*targets.front())))
                                renamings.push_back(statement.span);
                              return true;
                            },
                        .expression = [](const ast::Expr&) { return false; }});

  const auto filter = [&](const ast::Expr& callee, const ast::Call* call, Site& site) {
    const auto* const attribute = callee.as<ast::Attribute>();
    // Most are attributes that no compiler is named like, and their meaning is slow to work out.
    if (attribute && site.kind != Site::Kind::ScriptModule && exporters.empty() &&
        !ends_compiler_name(attribute->name.text) && !aliases.contains(attribute->name.text))
      return false;
    const std::string meaning = names.meaning(callee);
    const EntryCall* const row = entry_call_named(meaning);
    if (site.kind == Site::Kind::ScriptModule) {
      site.is_certain = row && row->form == EntryCall::Form::BaseClass;
      const bool derives = site.is_certain || std::ranges::count(subclasses, meaning) > 0 ||
                           may_be(meaning, EntryCall::Form::BaseClass);
      if (derives) subclasses.push_back(site.enclosing.back()->to<ast::ClassDef>().name.text);
      return derives;
    }
    const bool is_compiler = row && row->form == EntryCall::Form::Function;
    if (is_compiler) site.stage = row->stage;
    if (site.kind == Site::Kind::Mention)
      return is_compiler && std::ranges::none_of(renamings, [&](Span renaming) {
               return renaming.contains(site.span);
             });
    site.is_certain = is_compiler;
    if (!exporters.empty() && std::ranges::count(exporters, ast::dotted_name(callee)) > 0)
      return true;
    const ast::Name* const root = eval::root_of(callee);
    // `Module.compile` takes only keywords, unlike the many other methods of that name.
    const bool may_be_method =
        attribute && may_be(attribute->name.text, EntryCall::Form::Method) &&
        (attribute->name.text != "compile" || (call && call->arguments.empty()));
    return is_compiler || may_be_method ||
           (root && names.is_imported(root->id) && may_be(meaning, EntryCall::Form::Function));
  };
  return SiteWalk(filter).run(tree.body);
}

std::vector<Site> graph_sites(const syntax::Tree& tree) {
  std::vector<Site> sites = call_sites(tree, "from_tensorflow", false);
  if (sites.empty()) {
    const auto writes = [](const ast::Expr& callee, const ast::Call* call, Site& /*site*/) {
      const auto* const attribute = callee.as<ast::Attribute>();
      return call && eval::writes_graph(attribute ? attribute->name.text
                                                  : last_name(ast::dotted_name(callee)));
    };
    sites = SiteWalk(writes).run(tree.body);
    std::ranges::sort(sites, std::greater(), [](const Site& site) { return site.span.end; });
    sites.resize(std::min<size_t>(sites.size(), 1));
  }
  const CompilerAliases none;
  const Aliases names(tree, none);
  const bool imports_tvm = std::ranges::any_of(names.all(), [](const auto& name) {
    return name.second == "tvm" || name.second.starts_with("tvm.");
  });
  for (Site& site : sites) {
    site.stage = eval::CompilerCall::Stage::Graph;
    site.is_certain = imports_tvm;
    site.subject = "graph";
  }
  return sites;
}

std::vector<Site> call_sites(const syntax::Tree& tree, std::string_view name,
                             bool is_defined_here) {
  const CompilerAliases none;
  const Aliases names(tree, none);
  const auto filter = [&](const ast::Expr& callee, const ast::Call* /*call*/, Site& site) {
    if (site.kind == Site::Kind::ScriptModule || site.kind == Site::Kind::Mention) return false;
    if (const auto* attribute = callee.as<ast::Attribute>()) return attribute->name.text == name;
    const auto* const plain = callee.as<ast::Name>();
    return plain && (is_defined_here || names.is_imported(plain->id)) &&
           last_name(names.meaning(callee)) == name;
  };
  return SiteWalk(filter).run(tree.body);
}

bool hands_on(const syntax::Tree& tree, std::string_view name) {
  const auto filter = [&](const ast::Expr& value, const ast::Call* /*call*/, Site& site) {
    return site.kind == Site::Kind::Mention && last_name(ast::dotted_name(value)) == name;
  };
  return !SiteWalk(filter).run(tree.body).empty();
}

bool may_replace_default(const Site& caller, const ast::FunctionDef& function, bool is_method) {
  if (caller.call == nullptr) return true;
  const ast::Call& call = *caller.call;
  const bool spreads = std::ranges::any_of(call.arguments, &ast::Expr::is<ast::Starred>);
  size_t position = 0;
  return std::ranges::any_of(function.parameters, [&](const ast::Parameter& parameter) {
    const bool is_filled = position++ < call.arguments.size() + (is_method ? 1 : 0);
    const auto may_name_it = [&](const ast::Keyword& keyword) {
      return keyword.name.text.empty() || keyword.name.text == parameter.name.text;
    };
    return parameter.default_value &&
           (spreads || is_filled || std::ranges::any_of(call.keywords, may_name_it));
  });
}

bool may_derive_from(const syntax::Tree& tree, std::string_view name) {
  const CompilerAliases none;
  const Aliases names(tree, none);
  const auto is_named = [&](const ast::Expr* base) {
    return last_name(names.meaning(*base)) == name;
  };
  bool is_found = false;
  const auto visit = [&](const ast::Stmt& statement) {
    const auto* const cls = statement.as<ast::ClassDef>();
    is_found |= cls && std::ranges::any_of(cls->bases, is_named);
    return !is_found;
  };
  ast::walk(tree.body, {.statement = visit, .expression = [](const ast::Expr&) { return false; }});
  return is_found;
}

std::vector<const ast::ClassDef*> top_level_classes(const syntax::Tree& tree) {
  std::vector<const ast::ClassDef*> classes;
  const auto visit = [&](const ast::Stmt& statement) {
    if (const auto* cls = statement.as<ast::ClassDef>()) classes.push_back(cls);
    return !statement.is<ast::ClassDef>() && !statement.is<ast::FunctionDef>();
  };
  ast::walk(tree.body, {.statement = visit, .expression = [](const ast::Expr&) { return false; }});
  return classes;
}

}  // namespace scriptlint::judging
