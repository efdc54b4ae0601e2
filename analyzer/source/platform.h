#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/source/file_system.h"

/// All that we need of the operating system and that standard C++ lacks. Text is UTF-8, and paths
/// are normalised (see path.h).
namespace scriptlint::platform {

#ifdef _WIN32
inline constexpr bool is_windows = true;
using NativePath = std::wstring;
#else
inline constexpr bool is_windows = false;
using NativePath = std::string;
#endif

// The process.

/// Makes the standard streams carry bytes unchanged, and makes a closed pipe or a limit on a file's
/// size fail the write and not end the process. Returns the program's arguments, its name first.
std::vector<std::string> start(int argc, const char* const* argv);
/// Empty when it is not set.
std::string environment_variable(const char* name);
uint32_t process_id();
bool has_ended(uint32_t process);
/// The signals by which a user asks a program to stop.
std::vector<int> interrupts();
/// Runs `work` on each of up to `count` new threads, and waits for them. False if none could start.
bool run_on_threads(size_t count, size_t stack_bytes, std::function<void()> work);

// The standard streams.

bool is_terminal(std::FILE* stream);
/// Whether it is a terminal that understands escape sequences, once asked to.
bool takes_escapes(std::FILE* stream);
/// Whether the last write failed because nothing reads the pipe any more.
bool has_reader_gone();
/// Waits for standard input, and reads as much as has come. Zero at its end.
size_t read_input(std::span<char> block);
bool is_input_waiting();

// Files. A function that gives null or false sets `errno`.

NativePath native_path(const std::string& path);
std::string text_of(const NativePath& path);
/// With each name as its folder lists it, where other spellings lead to the same file.
std::string listed_spelling(const std::string& path);
/// In any order, with `.` and `..`, and with `Missing` for a kind that the listing does not tell.
/// `std::filesystem` takes several times as long, and takes a junction for a plain folder.
bool list_folder(const std::string& folder, std::vector<FolderEntry>& entries);
/// Never waits on a pipe.
std::FILE* open_to_read(const std::string& path);
/// Creates a file that is to take the place of `target`, with its owner and permissions. Fails if
/// `path` exists, or if `target` exists and may not be replaced.
std::FILE* create_successor(const std::string& path, const std::string& target);
bool flush_to_disk(std::FILE* file);
/// Renames in one step, so that `target` is never missing or half written.
bool replace_file(const std::string& path, const std::string& target);

// Text.

struct Converted {
  /// As far as the conversion got.
  std::string text;
  bool is_whole = false;
};

/// Between UTF-8 and another encoding, by iconv's names in capitals. Empty for an unknown one.
std::optional<Converted> convert(std::string_view text, const std::string& from,
                                 const std::string& to);

}  // namespace scriptlint::platform
