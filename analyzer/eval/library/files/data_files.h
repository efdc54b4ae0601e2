#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/eval/interpreter.h"
#include "analyzer/source/file_system.h"

/// The files that the user's code opens. We read only regular files that lie in the project or on
/// a search path once links are resolved, and never write. What we do not read is unknown.
namespace scriptlint::eval {

/// `os.fspath`: a str, or what is not known.
Value path_text(Interpreter& in, Value path);
/// Throws `NotKnown`.
const std::string& need_path(Interpreter& in, Value path);

/// Where a path leads. We cannot know the working folder, so a relative path is taken from the
/// project's root if it exists there, else from the nearest of the main script's folders. Nothing
/// if the program has moved to a folder that is not known.
std::optional<std::string> absolute_path(Interpreter& in, const std::string& path);
/// With links resolved, as far as we may look.
std::string real_path(Interpreter& in, const std::string& absolute);

/// What is at a path. Nothing if we may not look, or if it is missing now but may be there when
/// the program runs, as a checkpoint or an output folder may.
std::optional<FileKind> kind_at(Interpreter& in, const std::string& path);
/// Nothing unless it is a folder that we may read.
std::optional<std::vector<FolderEntry>> entries_of(Interpreter& in, const std::string& folder);

/// A str whose origin is the whole file, or an `Unknown` that says why it was not read.
Value read_text(Interpreter& in, Value path);
/// The file of which this str is the whole text, or null.
const SourceFile* file_behind(Value text);
/// Later reads of this path give `text`, which need not be known.
void write_text(Interpreter& in, Value path, Value text);
/// `os.chdir`.
void change_folder(Interpreter& in, Value path);

/// Stands for the contents of a file. `problem` follows its name: "is not in the project".
Unknown* unread_file(Interpreter& in, Value path, std::string_view problem);

}  // namespace scriptlint::eval
