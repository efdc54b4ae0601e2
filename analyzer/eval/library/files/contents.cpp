// What is in files and folders.

#include <algorithm>

#include "analyzer/eval/budget.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/stand_ins/stand_ins.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/path.h"
#include "analyzer/source/wildcard.h"

namespace scriptlint::eval {
namespace {

/// Names of which we know neither the text nor the number.
Value unlisted(Interpreter& in, Value folder) {
  Value cause = unread_file(in, folder, "may hold files that are not in the project");
  return list_of(in, {{derived(in, Kind::Str, "name", {cause})}, cause});
}

bool is_hidden(const FolderEntry& entry) { return entry.name.starts_with('.'); }

Value list_folder(Interpreter& in, const Arguments& arguments) {
  Value folder = arguments.get(0, "path") ? path_text(in, arguments[0]) : in.string(".");
  const auto entries = text_of(folder) ? entries_of(in, *text_of(folder)) : std::nullopt;
  // A folder that holds only a `.gitkeep` waits for what is not in the repository.
  if (!entries || std::ranges::all_of(*entries, is_hidden)) return unlisted(in, folder);
  List* const names = in.list({});
  for (const FolderEntry& entry : *entries) names->items.push_back(in.string(entry.name));
  return names;
}

struct Globbing {
  bool is_recursive = false;
  bool sees_hidden = false;
  std::vector<Value> found;
};

/// `start` is the part of a path that has matched, with its final slash.
void match_paths(Interpreter& in, Globbing& glob, const std::string& start, std::string_view rest) {
  const Nesting nesting(in);
  const size_t slash = rest.find('/');
  const bool is_last = slash == std::string_view::npos;
  const std::string part(rest.substr(0, slash));
  const std::string_view after = is_last ? "" : rest.substr(slash + 1);
  if (!is_last && part.find_first_of("*?[") == std::string::npos) {
    return match_paths(in, glob, start + part + '/', after);
  }
  const auto entries = entries_of(in, start.empty() ? "." : start);
  if (!entries) return;
  const bool is_deep = glob.is_recursive && part == "**";
  if (rest.empty()) glob.found.push_back(in.string(start));
  if (is_deep && !is_last) match_paths(in, glob, start, after);
  for (const FolderEntry& entry : *entries) {
    if (is_hidden(entry) && !glob.sees_hidden && !part.starts_with('.')) continue;
    if (!matches_wildcard(entry.name, part)) continue;
    if (is_last) glob.found.push_back(in.string(start + entry.name));
    if (entry.kind != FileKind::Folder || (is_deep ? entry.is_link : is_last)) continue;
    match_paths(in, glob, start + entry.name + '/', is_deep ? rest : after);
  }
}

Value find_paths(Interpreter& in, const Arguments& arguments) {
  if (!is_absent(arguments.keyword("root_dir"))) throw NotKnown{arguments.keyword("root_dir")};
  Value pattern = path_text(in, arguments[0]);
  if (text_of(pattern) == nullptr) return unlisted(in, pattern);
  Globbing glob{flag(in, arguments.keyword("recursive"), false),
                flag(in, arguments.keyword("include_hidden"), false)};
  match_paths(in, glob, "", *text_of(pattern));
  // What is sought and not found, such as a checkpoint, is there when the program runs.
  if (glob.found.empty()) return unlisted(in, pattern);
  return in.list(std::move(glob.found));
}

/// Each with its line end, and with its place in the file as its origin.
Value split_lines(Interpreter& in, const Arguments& arguments) {
  Value whole = arguments[0];
  if (text_of(whole) == nullptr) return in.unknown_from(*whole);
  const std::string& text = *text_of(whole);
  const SourceFile* const file = file_behind(whole);
  List* const lines = in.list({});
  for (uint32_t start = 0, end = 0; start < text.size(); start = end) {
    end = std::min(text.find('\n', start), text.size() - 1) + 1;
    Value line = lines->items.emplace_back(in.string(text.substr(start, end - start)));
    if (file) line->origin = {file, start, text[end - 1] == '\n' ? end - 1 : end};
  }
  return lines;
}

/// What is copied or moved over a file is not followed.
Value replace_file(Interpreter& in, const Arguments& arguments) {
  Value target = path_text(in, arguments[1]);
  if (text_of(target) && kind_at(in, *text_of(target)) == FileKind::Folder)
    target = in.string(paths::join(*text_of(target), paths::name(need_path(in, arguments[0]))));
  write_text(in, target, in.string({}));
  return target;
}

Value load_weights(Interpreter& in, const Arguments& arguments) {
  if (Value saved = load_saved(in, arguments)) return saved;
  return unread_file(in, path_text(in, arguments[0]), "is a checkpoint, and those are not read");
}

}  // namespace

void add_file_contents(Library& library) {
  library.add({
      {"builtins.open", [](In in, Args a) { return call_stand_in(in, "io.open", a); }},
      {"os.listdir", list_folder},
      {"torch.load", load_weights},
      {"_host.read_text", [](In in, Args a) { return read_text(in, a[0]); }},
      {"_host.lines", split_lines},
      {"_host.unread",
       [](In in, Args a) -> Value { return unread_file(in, a[0], need_text(a[1])); }},
      {"_host.write_text",
       [](In in, Args a) -> Value {
         write_text(in, a[0], a[1]);
         return in.none();
       }},
  });
  library.add(
      {"shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.move", "os.rename", "os.replace"},
      replace_file, Kind::Str);
  library.add({"glob.glob", "glob.iglob"}, find_paths);
  library.add(
      {"fnmatch.fnmatch", "fnmatch.fnmatchcase"},
      [](In in, Args a) -> Value {
        return in.boolean(matches_wildcard(need_path(in, a[0]), need_text(a[1])));
      },
      Kind::Bool);
}

}  // namespace scriptlint::eval
