#include "analyzer/judge/sites.h"

#include <algorithm>
#include <map>

#include "analyzer/eval/library/tensorflow/graph_values.h"
#include "analyzer/syntax/walk.h"

namespace scriptlint::judging {
namespace {

std::string_view last_part(std::string_view dotted_name) {
  return dotted_name.substr(dotted_name.rfind('.') + 1);
}

bool is_script_name(std::string_view name) {
  return name == "script" || name == "script_if_tracing" || name == "_script_if_tracing";
}

/// What a file's names stand for, going by its imports and assignments in any scope.
class Aliases {
 public:
  explicit Aliases(const syntax::Tree& tree) {
    ast::walk(tree.body,
              {.statement = [&](const ast::Stmt& statement) { return learn(statement), true; },
               .expression = [](const ast::Expr&) { return false; }});
  }

  /// "torch.jit.script" for `J.script` after `import torch.jit as J`.
  std::string meaning(const ast::Expr& expression) const {
    std::string name = ast::dotted_name(expression);
    const size_t dot = std::min(name.find('.'), name.size());
    const auto found = meanings_.find(name.substr(0, dot));
    return found == meanings_.end() ? name : name.replace(0, dot, found->second);
  }

  const std::map<std::string, std::string>& all() const { return meanings_; }

 private:
  void learn(const ast::Stmt& statement) {
    if (const auto* import = statement.as<ast::Import>()) {
      for (const ast::ImportedName& name : import->names) {
        if (!name.alias.text.empty()) meanings_.emplace(name.alias.text, name.name.text);
      }
    } else if (const auto* from = statement.as<ast::ImportFrom>()) {
      for (const ast::ImportedName& name : from->names) {
        meanings_.emplace(
            name.alias.text.empty() ? name.name.text : name.alias.text,
            std::string(from->level, '.').append(from->module).append(".").append(name.name.text));
      }
    } else if (const auto* assignment = statement.as<ast::Assign>()) {
      if (const auto* target = assignment->targets.front()->as<ast::Name>())
        learn(target->id, *assignment->value);
    }
  }

  void learn(std::string_view name, const ast::Expr& value) {
    if (const auto* choice = value.as<ast::Conditional>()) {
      learn(name, *choice->then);
      learn(name, *choice->otherwise);
    } else if (std::string meant = meaning(value);
               meant.starts_with("torch.jit") || meant.starts_with("torch.export")) {
      meanings_[std::string(name)] = std::move(meant);
    }
  }

  std::map<std::string, std::string> meanings_;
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
    if (!filter_(callee, call, site)) return;
    site.enclosing = enclosing_;
    site.subject = subject;
    sites_.push_back(std::move(site));
  }

  template <class Definition>
  bool enter(const Definition& definition) {
    for (const ast::Expr* decorator : definition.decorators) {
      offer(Site::Kind::Decorator, decorator->span, *decorator, nullptr, definition.name.text);
      ast::walk(*decorator, visitor_);
    }
    enclosing_.push_back(&definition);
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
    }
    return true;
  }

  Filter filter_;
  ast::Visitor visitor_{[this](const ast::Stmt& statement) { return visit(statement); },
                        [this](const ast::Expr& expression) { return visit(expression); }};
  std::vector<const ast::Stmt*> enclosing_;
  std::vector<Site> sites_;
};

}  // namespace

std::vector<std::string> compiler_aliases(const syntax::Tree& tree) {
  std::vector<std::string> names;
  const Aliases aliases(tree);
  for (const auto& [name, meaning] : aliases.all()) {
    if (meaning.starts_with("torch.jit.") && is_script_name(last_part(meaning)) &&
        !is_script_name(name)) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<Site> compiler_sites(const syntax::Tree& tree,
                                 const std::vector<std::string>& aliases) {
  const Aliases names(tree);
  const auto may_script = [&](std::string_view meaning) {
    return is_script_name(last_part(meaning)) ||
           std::ranges::find(aliases, last_part(meaning)) != aliases.end();
  };
  std::vector<std::string_view> script_modules;
  const auto filter = [&](const ast::Expr& callee, const ast::Call* call, Site& site) {
    const std::string meaning = names.meaning(callee);
    site.is_certain = meaning.starts_with("torch.jit.");
    if (site.kind == Site::Kind::ScriptModule) {
      const bool derives = last_part(meaning) == "ScriptModule" ||
                           std::ranges::find(script_modules, meaning) != script_modules.end();
      const std::string_view header = site.span.text().substr(std::string_view("class ").size());
      if (derives) script_modules.push_back(header.substr(0, header.find_first_of(" (")));
      return derives;
    }
    if (meaning == "torch.export.export" || meaning == "torch.export.export_for_training") {
      return site.is_export = site.is_certain = true;
    }
    if (may_script(meaning)) return true;
    site.is_certain = false;
    const auto* const method = callee.as<ast::Attribute>();
    if (method && method->name.text == "to_torchscript") return true;
    // As in `map(torch.jit.script, models)`.
    return call && std::ranges::any_of(call->arguments, [&](const ast::Expr* argument) {
             const std::string passed = names.meaning(*argument);
             return passed.starts_with("torch.jit.") && may_script(passed);
           });
  };
  return SiteWalk(filter).run(tree.body);
}

std::vector<Site> graph_sites(const syntax::Tree& tree) {
  std::vector<Site> sites = call_sites(tree, "from_tensorflow");
  if (sites.empty()) {
    const auto writes = [](const ast::Expr& callee, const ast::Call* call, Site& /*site*/) {
      return call && eval::writes_graph(last_part(callee.span.text()));
    };
    sites = SiteWalk(writes).run(tree.body);
    std::ranges::sort(sites, std::greater(), [](const Site& site) { return site.span.end; });
    sites.resize(std::min<size_t>(sites.size(), 1));
  }
  for (Site& site : sites) {
    site.is_graph = true;
    site.is_certain = tree.file->text().find("tvm") != std::string_view::npos;
    site.subject = "graph";
  }
  return sites;
}

std::vector<Site> call_sites(const syntax::Tree& tree, std::string_view name) {
  const Aliases names(tree);
  const auto filter = [&](const ast::Expr& callee, const ast::Call* /*call*/, Site& site) {
    if (site.kind == Site::Kind::ScriptModule) return false;
    if (const auto* attribute = callee.as<ast::Attribute>()) return attribute->name.text == name;
    return callee.is<ast::Name>() && last_part(names.meaning(callee)) == name;
  };
  return SiteWalk(filter).run(tree.body);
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
