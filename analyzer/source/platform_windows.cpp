// platform.h on Windows 10 and later.

#ifdef _WIN32

#define NOMINMAX
#define WIN32_LEAN_AND_MEAN
#include <windows.h>
// These need windows.h before them.
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <shellapi.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"

namespace scriptlint::platform {
namespace {

/// Empty for text that the code page does not have, if `flags` say that this is a fault.
std::wstring widen(std::string_view text, UINT page = CP_UTF8, DWORD flags = 0) {
  const auto size = static_cast<int>(text.size());
  std::wstring wide(text.size(), L'\0');
  wide.resize(MultiByteToWideChar(page, flags, text.data(), size, wide.data(), size));
  return wide;
}

std::string narrow(std::wstring_view wide, UINT page = CP_UTF8) {
  std::string text(wide.size() * 4 + 8, '\0');
  text.resize(WideCharToMultiByte(page, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                  static_cast<int>(text.size()), nullptr, nullptr));
  return text;
}

HANDLE handle_of(std::FILE* file) {
  return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(file)));
}

/// A file that is open elsewhere cannot be replaced, and virus scanners and editors open files for
/// a moment at any time. So this tries for a second.
bool with_patience(const std::function<bool()>& attempt) {
  for (int tries = 1; !attempt(); ++tries) {
    errno = GetLastError() == ERROR_SHARING_VIOLATION ? EBUSY : EACCES;
    if (tries == 20) return false;
    Sleep(50);
  }
  return true;
}

bool may_replace(const NativePath& path) {
  constexpr DWORD shared = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  HANDLE file =
      CreateFileW(path.c_str(), GENERIC_WRITE | DELETE, shared, nullptr, OPEN_EXISTING, 0, nullptr);
  return file != INVALID_HANDLE_VALUE && CloseHandle(file);
}

/// Does nothing on a drive that has no access lists.
void copy_access_list(const NativePath& from, const NativePath& to) {
  DWORD size = 0;
  GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, nullptr, 0, &size);
  std::vector<char> list(size);
  if (GetFileSecurityW(from.c_str(), DACL_SECURITY_INFORMATION, list.data(), size, &size)) {
    SetFileSecurityW(to.c_str(), DACL_SECURITY_INFORMATION, list.data());
  }
}

/// By Microsoft's table of code page identifiers. Zero for an unknown encoding.
UINT code_page_of(std::string name) {
  std::erase(name, '-');
  static constexpr std::pair<std::string_view, UINT> named[] = {
      {"UTF8", CP_UTF8},  {"ASCII", 20127},  {"USASCII", 20127},   {"LATIN1", 28591},
      {"LATIN2", 28592},  {"LATIN3", 28593}, {"LATIN4", 28594},    {"LATIN5", 28599},
      {"LATIN9", 28605},  {"GBK", 936},      {"GB2312", 936},      {"EUCCN", 936},
      {"GB18030", 54936}, {"BIG5", 950},     {"EUCKR", 949},       {"EUCJP", 20932},
      {"KOI8R", 20866},   {"KOI8U", 21866},  {"MACINTOSH", 10000}, {"TIS620", 874}};
  for (const auto& [known, page] : named) {
    if (name == known) return page;
  }
  static constexpr std::pair<std::string_view, UINT> numbered[] = {
      {"CP", 0}, {"WINDOWS", 0}, {"IBM", 0}, {"ISO8859", 28590}};
  for (const auto& [family, first] : numbered) {
    UINT number = 0;
    const char* const end = name.data() + name.size();
    if (name.starts_with(family) &&
        std::from_chars(name.data() + family.size(), end, number).ptr == end &&
        IsValidCodePage(first + number)) {
      return first + number;
    }
  }
  return 0;
}

}  // namespace

std::vector<std::string> start(int /*argc*/, const char* const* /*argv*/) {
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // A console must get each character's bytes in one write. Our writers flush.
  for (std::FILE* stream : {stdout, stderr}) std::setvbuf(stream, nullptr, _IOFBF, 1U << 16U);
  // The console outlives us, and keeps what we set.
  static const UINT usual_page = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(usual_page); });

  // `argv` has lost the characters that the user's code page lacks.
  int count = 0;
  wchar_t** const wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (const wchar_t* argument : std::span(wide, count)) arguments.push_back(narrow(argument));
  LocalFree(wide);
  return arguments;
}

std::string environment_variable(const char* name) {
  const wchar_t* value = _wgetenv(widen(name).c_str());
  return value != nullptr ? narrow(value) : "";
}

uint32_t process_id() { return GetCurrentProcessId(); }

bool has_ended(uint32_t process) {
  HANDLE handle = OpenProcess(SYNCHRONIZE, FALSE, process);
  if (handle == nullptr) return GetLastError() == ERROR_INVALID_PARAMETER;
  const bool is_over = WaitForSingleObject(handle, 0) == WAIT_OBJECT_0;
  CloseHandle(handle);
  return is_over;
}

std::vector<int> interrupts() { return {SIGINT, SIGBREAK}; }

bool run_on_threads(size_t count, size_t stack_bytes, std::function<void()> work) {
  const auto run = [](void* argument) -> unsigned {
    (*static_cast<std::function<void()>*>(argument))();
    return 0;
  };
  std::vector<HANDLE> threads;
  while (threads.size() < count) {
    const uintptr_t thread = _beginthreadex(nullptr, static_cast<unsigned>(stack_bytes), run, &work,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
    if (thread == 0) break;
    threads.push_back(reinterpret_cast<HANDLE>(thread));
  }
  for (HANDLE thread : threads) {
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
  }
  return !threads.empty();
}

bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode);
}

bool takes_escapes(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_of(stream), &mode) &&
         SetConsoleMode(handle_of(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool has_reader_gone() {
  const DWORD cause = GetLastError();
  return errno == EPIPE || cause == ERROR_NO_DATA || cause == ERROR_PIPE_NOT_CONNECTED;
}

size_t read_input(std::span<char> block) {
  return std::max(_read(_fileno(stdin), block.data(), static_cast<unsigned>(block.size())), 0);
}

bool is_input_waiting() {
  DWORD waiting = 0;
  return PeekNamedPipe(handle_of(stdin), nullptr, 0, nullptr, &waiting, nullptr) && waiting > 0;
}

NativePath native_path(const std::string& path) { return widen(paths::to_windows(path)); }

std::string text_of(const NativePath& path) { return narrow(path); }

std::string listed_spelling(const std::string& path) {
  if (path == "/") return path;
  WIN32_FIND_DATAW entry{};
  std::string name(paths::name(path));
  HANDLE search = name.find_first_of("*?") == std::string::npos
                      ? FindFirstFileW(native_path(path).c_str(), &entry)
                      : INVALID_HANDLE_VALUE;
  if (search != INVALID_HANDLE_VALUE && FindClose(search)) name = narrow(entry.cFileName);
  const std::string folder(paths::parent(path));
  return folder == "/" ? path : paths::join(listed_spelling(folder), name);
}

bool list_folder(const std::string& folder, std::vector<FolderEntry>& entries) {
  WIN32_FIND_DATAW found{};
  HANDLE search = FindFirstFileW(native_path(paths::join(folder, "*")).c_str(), &found);
  if (search == INVALID_HANDLE_VALUE) {
    errno = GetLastError() == ERROR_ACCESS_DENIED ? EACCES : ENOENT;
    return false;
  }
  do {
    const bool is_link = (found.dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT) != 0 &&
                         IsReparseTagNameSurrogate(found.dwReserved0);
    const bool is_folder = (found.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0;
    const FileKind kind = is_folder ? FileKind::Folder : FileKind::File;
    entries.push_back({narrow(found.cFileName), is_link ? FileKind::Missing : kind, is_link});
  } while (FindNextFileW(search, &found));
  return FindClose(search);
}

std::FILE* open_to_read(const std::string& path) {
  return _wfopen(native_path(path).c_str(), L"rb");
}

std::FILE* create_successor(const std::string& path, const std::string& target) {
  const NativePath old = native_path(target);
  const bool exists = GetFileAttributesW(old.c_str()) != INVALID_FILE_ATTRIBUTES;
  if (exists && !with_patience([&] { return may_replace(old); })) return nullptr;
  std::FILE* const file = _wfopen(native_path(path).c_str(), L"wbx");
  if (exists && file != nullptr) copy_access_list(old, native_path(path));
  return file;
}

bool flush_to_disk(std::FILE* file) {
  return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

bool replace_file(const std::string& path, const std::string& target) {
  const NativePath from = native_path(path);
  const NativePath to = native_path(target);
  return with_patience(
      [&] { return MoveFileExW(from.c_str(), to.c_str(), MOVEFILE_REPLACE_EXISTING) != 0; });
}

std::optional<Converted> convert(std::string_view text, const std::string& from,
                                 const std::string& to) {
  const UINT from_page = code_page_of(from);
  const UINT to_page = code_page_of(to);
  if (from_page == 0 || to_page == 0) return std::nullopt;
  // Windows does not say where a fault is, so we go by lines.
  Converted result{.is_whole = true};
  while (result.is_whole && !text.empty()) {
    const std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    text.remove_prefix(line.size());
    const std::wstring wide = widen(line, from_page, MB_ERR_INVALID_CHARS);
    const std::string converted = narrow(wide, to_page);
    // It puts a look-alike for what a code page lacks, and reads ASCII without its eighth bit.
    result.is_whole = !wide.empty() && widen(converted, to_page) == wide &&
                      narrow(wide, from_page).size() == line.size() &&
                      (narrow(wide).size() > wide.size() || narrow(wide) == line);
    if (result.is_whole) result.text += converted;
  }
  return result;
}

}  // namespace scriptlint::platform

#endif
