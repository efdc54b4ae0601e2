// `os.path`, on POSIX.

#include <algorithm>

#include "analyzer/eval/library/files/data_files.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/source/path.h"
#include "analyzer/source/rows.h"

namespace scriptlint::eval {
namespace {

Value join_paths(Interpreter& in, const Arguments& arguments) {
  if (arguments.open_spread) throw NotKnown{arguments.open_spread};
  std::string path;
  for (const Argument& argument : arguments.positional) {
    const std::string& part = need_path(in, argument.value);
    path = paths::is_absolute(part) || path.empty() ? part : paths::join(path, part);
  }
  return in.string(std::move(path));
}

Value unknown_halves(Interpreter& in, Value path, const std::string& operation) {
  return in.tuple({derived(in, Kind::Str, operation + " head", {path}),
                   derived(in, Kind::Str, operation + " tail", {path})});
}

Value split_path(Interpreter& in, const Arguments& arguments) {
  Value given = path_text(in, arguments[0]);
  const std::string* const path = text_of(given);
  if (path == nullptr) return unknown_halves(in, given, "split");
  const size_t start = path->rfind('/') + 1;
  std::string head = path->substr(0, start);
  if (const size_t last = head.find_last_not_of('/'); last != std::string::npos)
    head.erase(last + 1);
  return in.tuple({in.string(std::move(head)), in.string(path->substr(start))});
}

Value split_extension(Interpreter& in, const Arguments& arguments) {
  Value given = path_text(in, arguments[0]);
  const std::string* const path = text_of(given);
  if (path == nullptr) return unknown_halves(in, given, "splitext");
  // A name's leading dots begin no extension.
  const size_t stem = path->find_first_not_of('.', path->rfind('/') + 1);
  size_t dot = path->rfind('.');
  if (dot == std::string::npos || dot < stem) dot = path->size();
  return in.tuple({in.string(path->substr(0, dot)), in.string(path->substr(dot))});
}

/// Without empty parts and `.`. With `folds`, `..` cancels the part before it.
std::vector<std::string_view> path_parts(std::string_view path, bool folds) {
  std::vector<std::string_view> parts;
  for (const std::string_view part : parts_between(path, '/')) {
    const bool goes_up = folds && part == "..";
    if (goes_up && !parts.empty() && parts.back() != "..") {
      parts.pop_back();
    } else if (!part.empty() && part != "." && !(goes_up && path.starts_with('/'))) {
      parts.push_back(part);
    }
  }
  return parts;
}

Value path_from(Interpreter& in, std::string path, const std::vector<std::string_view>& parts) {
  for (const std::string_view part : parts) path = path.empty() ? part : paths::join(path, part);
  return in.string(path.empty() ? "." : path);
}

template <bool folds>
Value normalise(Interpreter& in, const Arguments& arguments) {
  const std::string& path = need_path(in, arguments[0]);
  // Exactly two slashes stay, as they may name a server.
  const size_t slashes = std::min(path.find_first_not_of('/'), path.size());
  return path_from(in, std::string(slashes > 2 ? 1 : slashes, '/'), path_parts(path, folds));
}

std::string need_absolute(Interpreter& in, Value path) {
  const auto absolute = absolute_path(in, need_path(in, path));
  if (!absolute) throw NotKnown{in.string({})};
  return *absolute;
}

Value relative_path(Interpreter& in, const Arguments& arguments) {
  Value start = arguments.get(1, "start");
  const std::string to = need_absolute(in, arguments[0]);
  const std::string from = need_absolute(in, is_absent(start) ? in.string(".") : start);
  std::vector<std::string_view> down = path_parts(to, true);
  const std::vector<std::string_view> up = path_parts(from, true);
  const auto [first_down, first_up] = std::ranges::mismatch(down, up);
  down.erase(down.begin(), first_down);
  down.insert(down.begin(), up.end() - first_up, "..");
  return path_from(in, "", down);
}

/// The home folder and the environment are not known.
template <char sign>
Value expand(Interpreter& in, const Arguments& arguments) {
  Value path = path_text(in, arguments[0]);
  const size_t at = need_text(path).find(sign);
  if (sign == '~' ? at == 0 : at != std::string::npos) throw NotKnown{path};
  return path;
}

/// Whether what is at a path is of this kind, or with none whether anything is.
Value test_path(Interpreter& in, Value given, std::optional<FileKind> wanted) {
  Value path = path_text(in, given);
  const auto kind = text_of(path) ? kind_at(in, *text_of(path)) : std::nullopt;
  if (kind) return in.boolean(wanted ? kind == wanted : kind != FileKind::Missing);
  return derived(in, Kind::Bool, wanted == FileKind::Folder ? "isdir" : "exists", {path});
}

}  // namespace

void add_os_paths(Library& library) {
  library.add({
      {"os.fspath", [](In in, Args a) { return path_text(in, a[0]); }},
      {"os.getcwd", [](In in, Args) -> Value { return in.string(absolute_path(in, ".")); }},
      {"os.chdir",
       [](In in, Args a) -> Value {
         change_folder(in, a[0]);
         return in.none();
       }},
      {"os.path.join", join_paths, Kind::Str},
      {"os.path.split", split_path},
      {"os.path.splitext", split_extension},
      {"os.path.dirname", [](In in, Args a) { return need<Tuple>(split_path(in, a)).items[0]; }},
      {"os.path.basename", [](In in, Args a) { return need<Tuple>(split_path(in, a)).items[1]; }},
      {"os.path.normpath", normalise<true>, Kind::Str},
      {"_host.tidy_path", normalise<false>, Kind::Str},
      {"os.path.relpath", relative_path, Kind::Str},
      {"os.path.expanduser", expand<'~'>, Kind::Str},
      {"os.path.expandvars", expand<'$'>, Kind::Str},
      {"os.path.isabs",
       [](In in, Args a) -> Value { return in.boolean(paths::is_absolute(need_path(in, a[0]))); },
       Kind::Bool},
      {"os.path.abspath", [](In in, Args a) -> Value { return in.string(need_absolute(in, a[0])); },
       Kind::Str},
      {"os.path.realpath",
       [](In in, Args a) -> Value { return in.string(real_path(in, need_absolute(in, a[0]))); },
       Kind::Str},
      {"os.path.exists", [](In in, Args a) { return test_path(in, a[0], {}); }},
      {"os.path.isfile", [](In in, Args a) { return test_path(in, a[0], FileKind::File); }},
      {"os.path.isdir", [](In in, Args a) { return test_path(in, a[0], FileKind::Folder); }},
  });
  library.add({"os.path.islink", "os.path.lexists", "os.path.samefile", "os.access"}, return_open,
              Kind::Bool);
  library.add({"os.path.getsize"}, return_open, Kind::Int);
  library.add({"os.path.getmtime"}, return_open, Kind::Float);
  library.add({"os.makedirs", "os.mkdir", "os.remove", "os.unlink", "os.chmod", "shutil.rmtree"},
              return_none);
  constexpr Handler separator = [](In in, Args) -> Value { return in.string("/"); };
  library.add_attributes({
      {"os.sep", separator},
      {"os.path.sep", separator},
      {"os.curdir", [](In in, Args) -> Value { return in.string("."); }},
      {"os.pardir", [](In in, Args) -> Value { return in.string(".."); }},
      {"os.pathsep", [](In in, Args) -> Value { return in.string(":"); }},
      {"os.linesep", [](In in, Args) -> Value { return in.string("\n"); }},
  });
  library.mark_strict({"os.path.join", "os.path.normpath", "_host.tidy_path"});
}

}  // namespace scriptlint::eval
