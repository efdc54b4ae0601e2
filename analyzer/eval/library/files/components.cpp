// MONAI's bundles name a class by its bare name. To find it MONAI imports all of itself, which is
// 400 modules, and lists their members. We look for the one definition instead.

#include "analyzer/eval/library/files/components.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/language/scope.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"

namespace scriptlint::eval {
namespace {

constexpr std::string_view locator_module = "monai.bundle.config_item";

bool defines(Interpreter& in, const std::string& path, std::string_view name) {
  const SourceFile* const file = in.project().source(path);
  if (file == nullptr || search(file->text(), name) == std::string_view::npos) return false;
  const syntax::Tree* const tree = in.project().tree(path);
  return tree && std::ranges::any_of(tree->body, [&](const ast::Stmt* statement) {
           const auto* const cls = statement->as<ast::ClassDef>();
           const auto* const function = statement->as<ast::FunctionDef>();
           return (cls && cls->name.text == name) || (function && function->name.text == name);
         });
}

void find_definitions(Interpreter& in, const std::string& folder, std::string_view name,
                      std::vector<std::string>& files) {
  for (const FolderEntry& entry : entries_of(in, folder).value_or(std::vector<FolderEntry>{})) {
    const std::string path = paths::join(folder, entry.name);
    if (entry.kind == FileKind::Folder && !entry.is_link) find_definitions(in, path, name, files);
    if (entry.kind == FileKind::File && path.ends_with(".py") && defines(in, path, name))
      files.push_back(path);
  }
}

Value module_of_component(Interpreter& in, const std::string& package, const Arguments& arguments) {
  const std::string* const name = text_of(arguments[1]);
  if (name == nullptr) return in.unknown_from(*arguments[1]);
  std::vector<std::string> files;
  if (name->find('.') == std::string::npos) find_definitions(in, package, *name, files);
  if (files.empty()) return in.none();
  const std::vector<Value>* const excluded =
      sequence_of(get_attribute(in, arguments[0], "excludes"));
  if (files.size() == 1 && excluded && excluded->empty())
    return in.string(in.project().module_name(files.front()));
  return in.unknown(fmt::format("which of MONAI's modules gives `{}` is not known", *name));
}

}  // namespace

void shorten_component_search(Interpreter& in, Class& cls) {
  const SourceModule& module = *cls.scope->module;
  if (cls.name != "ComponentLocator" || module.name != locator_module) return;
  Member* const method = cls.members.find("get_component_module_name");
  if (method == nullptr) return;
  const std::string package(paths::parent(paths::parent(module.location.file)));
  Native* const replacement = make_native(in, "function", [&in, package](const Arguments& given) {
    return module_of_component(in, package, given);
  });
  replacement->is_method = true;
  method->value = replacement;
}

}  // namespace scriptlint::eval
