#include "analyzer/eval/library/files/data_files.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzer/eval/imports/module_table.h"
#include "analyzer/eval/language/classes.h"
#include "analyzer/eval/language/collections.h"
#include "analyzer/eval/library/library.h"
#include "analyzer/eval/library/library_state.h"
#include "analyzer/eval/library/torch/compiled.h"
#include "analyzer/eval/values/open_values.h"
#include "analyzer/project/project.h"
#include "analyzer/project/read_log.h"
#include "analyzer/source/path.h"

namespace scriptlint::eval {
namespace {

/// About what a system call costs.
constexpr uint64_t steps_per_look = 50;

/// Whether it lies in a readable folder, once links are resolved.
bool may_read(Interpreter& in, const std::string& absolute) {
  if (absolute.find('\0') != std::string::npos) return false;
  in.spend(steps_per_look);
  const FileSystem& files = in.project().file_system();
  std::vector<std::string>& folders = in.libraries().readable_folders;
  if (folders.empty()) {
    for (const std::string& folder : in.project().readable_folders())
      folders.push_back(files.real_path(folder));
  }
  // Of a missing file, only the folders above it can be links.
  std::string existing = absolute;
  while (existing != "/" && files.kind(existing) == FileKind::Missing) {
    in.spend(steps_per_look);
    existing = paths::parent(existing);
  }
  const std::string real = files.real_path(existing);
  return std::ranges::any_of(
      folders, [&](const std::string& folder) { return paths::is_within(real, folder); });
}

/// Nothing if we may not look there.
std::optional<FileKind> look_at(Interpreter& in, const std::string& absolute) {
  if (!may_read(in, absolute)) return std::nullopt;
  ReadLog::note(absolute);
  in.libraries().files_read.insert(absolute);
  return in.project().file_system().kind(absolute);
}

bool is_there(Interpreter& in, const std::string& absolute) {
  return look_at(in, absolute).value_or(FileKind::Missing) != FileKind::Missing;
}

/// Source code is all in the repository, and nothing lies under a file.
bool is_certainly_absent(Interpreter& in, const std::string& absolute) {
  const auto folder = look_at(in, std::string(paths::parent(absolute)));
  return folder == FileKind::File || (folder == FileKind::Folder && absolute.ends_with(".py"));
}

/// What the program has written there, or null.
Value written_text(Interpreter& in, const std::string& absolute) {
  Dict* const written = in.libraries().files_written;
  return written ? dict_find(in, *written, in.string(absolute)) : nullptr;
}

std::string_view shown_path(Interpreter& in, std::string_view absolute) {
  const std::string& root = in.project().root();
  return paths::is_within(absolute, root) && absolute != root ? paths::relative(absolute, root)
                                                              : absolute;
}

/// Why `Project::source` gave nothing.
std::string read_problem(Interpreter& in, const std::string& absolute) {
  for (const FileProblem& problem : in.project().problems()) {
    if (problem.path == absolute) return "could not be read: " + problem.message;
  }
  return "could not be read";
}

}  // namespace

Value path_text(Interpreter& in, Value path) {
  Value method = path->is<Instance>() ? find_special(in, path, "__fspath__") : nullptr;
  return method ? call(in, method, Arguments{.call = in.here}) : unwrap(path);
}

const std::string& need_path(Interpreter& in, Value path) { return need_text(path_text(in, path)); }

std::optional<std::string> absolute_path(Interpreter& in, const std::string& path) {
  if (paths::is_absolute(path)) return paths::resolve("/", path);
  if (Value moved_to = in.libraries().working_folder) {
    const std::string* const folder = text_of(moved_to);
    return folder ? std::optional(paths::resolve(*folder, path)) : std::nullopt;
  }
  const std::string& root = in.project().root();
  const std::string from_root = paths::resolve(root, path);
  const std::string& script = in.libraries().main_script;
  if (script.empty() || is_there(in, from_root)) return from_root;
  for (std::string_view folder = paths::parent(script); folder != root && folder != "/";
       folder = paths::parent(folder)) {
    if (std::string nearby = paths::resolve(folder, path); is_there(in, nearby)) {
      // Another script may find another file.
      in.modules().serves_one_run |= in.is_importing;
      return nearby;
    }
    if (!paths::is_within(folder, root)) break;
  }
  return from_root;
}

std::string real_path(Interpreter& in, const std::string& absolute) {
  return may_read(in, absolute) ? in.project().file_system().real_path(absolute) : absolute;
}

std::optional<FileKind> kind_at(Interpreter& in, const std::string& path) {
  if (path.empty()) return FileKind::Missing;
  const auto absolute = absolute_path(in, path);
  if (!absolute) return std::nullopt;
  if (written_text(in, *absolute)) return FileKind::File;
  const auto kind = look_at(in, *absolute);
  return kind == FileKind::Missing && !is_certainly_absent(in, *absolute) ? std::nullopt : kind;
}

std::optional<std::vector<FolderEntry>> entries_of(Interpreter& in, const std::string& folder) {
  const auto absolute = absolute_path(in, folder);
  if (!absolute || look_at(in, *absolute) != FileKind::Folder) return std::nullopt;
  auto [entries, error] = in.project().file_system().list(*absolute);
  in.spend(steps_per_look + 4 * entries.size());
  return error ? std::nullopt : std::optional(std::move(entries));
}

Value read_text(Interpreter& in, Value path) {
  path = path_text(in, path);
  const auto absolute = text_of(path) ? absolute_path(in, *text_of(path)) : std::nullopt;
  if (!absolute) return unread_file(in, path, "is in a folder that is not known");
  if (Value text = written_text(in, *absolute)) {
    return text_of(text) ? text : unread_file(in, path, "is written by the program");
  }
  const auto kind = look_at(in, *absolute);
  if (!kind) return unread_file(in, path, "is outside the project and the search paths");
  if (kind == FileKind::Missing) return unread_file(in, path, "was not found");
  if (kind != FileKind::File) return unread_file(in, path, "is not a regular file");
  const SourceFile* const file = in.project().source(*absolute);
  if (file == nullptr) return unread_file(in, path, read_problem(in, *absolute));
  Value text = in.string_of(file->text());
  text->origin = {file, 0, static_cast<uint32_t>(file->text().size())};
  return text;
}

const SourceFile* file_behind(Value text) {
  const SourceFile* const file = text->origin.file;
  return file && text_of(text) && *text_of(text) == file->text() ? file : nullptr;
}

void write_text(Interpreter& in, Value path, Value text) {
  note_overwritten(in, path);
  const std::string* const name = text_of(path_text(in, path));
  const auto absolute = name ? absolute_path(in, *name) : std::nullopt;
  if (!absolute) return;
  Dict*& written = in.libraries().files_written;
  if (written == nullptr) {
    written = in.make<Dict>();
    written->is_imported = true;
  }
  dict_set(in, *written, *absolute, text);
}

void change_folder(Interpreter& in, Value path) {
  const std::string* const name = text_of(path_text(in, path));
  Value folder = in.string(name ? absolute_path(in, *name) : std::nullopt);
  Value& current = in.libraries().working_folder;
  modify_global(in, [&current, earlier = current] { current = earlier; });
  current = folder;
}

Unknown* unread_file(Interpreter& in, Value path, std::string_view problem) {
  Doubt doubt{"the path of this file is not known", in.here, Doubt::Kind::UnreadFile};
  if (const std::string* name = text_of(path)) {
    doubt.subject = absolute_path(in, *name).value_or(*name);
    doubt.reason = fmt::format("the file `{}` {}", shown_path(in, doubt.subject), problem);
  } else if (path->assumption) {
    doubt.reason = fmt::format("the path of this file hangs on `{}`, which is given no value",
                               path->assumption->parameter);
  } else if (const auto* unknown = path->as<Unknown>()) {
    doubt = unknown->doubt;
  }
  Unknown* const contents = in.unknown_because(std::move(doubt));
  contents->fingerprint = mix(fingerprint_of("contents"), fingerprint_of(path));
  return contents;
}

}  // namespace scriptlint::eval
