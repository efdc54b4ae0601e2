// platform.h on Linux and macOS.

#ifndef _WIN32

#include <dirent.h>
#include <fcntl.h>
#include <iconv.h>
#include <poll.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <memory>
#include <tuple>
#include <utility>

#include "analyzer/source/platform.h"

namespace scriptlint::platform {

std::vector<std::string> start(int argc, const char* const* argv) {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  return {argv, argv + argc};
}

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

uint32_t process_id() { return static_cast<uint32_t>(getpid()); }

bool has_ended(uint32_t process) {
  const auto id = static_cast<pid_t>(process);
  return id > 0 && kill(id, 0) != 0 && errno == ESRCH;
}

std::vector<int> interrupts() { return {SIGHUP, SIGINT, SIGQUIT, SIGTERM}; }

bool run_on_threads(size_t count, size_t stack_bytes, std::function<void()> work) {
  const auto run = [](void* argument) -> void* {
    (*static_cast<std::function<void()>*>(argument))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  std::vector<pthread_t> threads;
  for (pthread_t thread{};
       threads.size() < count && pthread_create(&thread, &attributes, run, &work) == 0;) {
    threads.push_back(thread);
  }
  pthread_attr_destroy(&attributes);
  for (const pthread_t& thread : threads) pthread_join(thread, nullptr);
  return !threads.empty();
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

bool takes_escapes(std::FILE* stream) {
  return is_terminal(stream) && environment_variable("TERM") != "dumb";
}

bool has_reader_gone() { return errno == EPIPE; }

size_t read_input(std::span<char> block) {
  return static_cast<size_t>(std::max<ssize_t>(read(STDIN_FILENO, block.data(), block.size()), 0));
}

bool is_input_waiting() {
  pollfd input{STDIN_FILENO, POLLIN, 0};
  return poll(&input, 1, 0) > 0 && (input.revents & POLLIN) != 0;
}

NativePath native_path(const std::string& path) { return path; }

std::string text_of(const NativePath& path) { return path; }

std::string listed_spelling(const std::string& path) { return path; }

bool list_folder(const std::string& folder, std::vector<FolderEntry>& entries) {
  const std::unique_ptr<DIR, int (*)(DIR*)> stream(opendir(folder.c_str()), closedir);
  if (!stream) return false;
  while (const dirent* found = readdir(stream.get())) {
    FolderEntry& entry = entries.emplace_back(FolderEntry{found->d_name});
    if (found->d_type == DT_REG || found->d_type == DT_DIR) {
      entry.kind = found->d_type == DT_REG ? FileKind::File : FileKind::Folder;
    } else {
      struct stat status {};
      entry.is_link =
          found->d_type == DT_LNK ||
          (lstat((folder + '/' + entry.name).c_str(), &status) == 0 && S_ISLNK(status.st_mode));
    }
  }
  return true;
}

std::FILE* open_to_read(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  return descriptor < 0 ? nullptr : fdopen(descriptor, "r");
}

std::FILE* create_successor(const std::string& path, const std::string& target) {
  struct stat status {};
  if (stat(target.c_str(), &status) != 0) return std::fopen(path.c_str(), "wx");
  // Renaming would get past a read-only file's protection.
  if (access(target.c_str(), W_OK) != 0) return nullptr;
  const int descriptor = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
  if (descriptor < 0) return nullptr;
  // Only root may give a file away; anyone else keeps at least its group, if they are in it.
  if (fchown(descriptor, status.st_uid, status.st_gid) != 0) {
    std::ignore = fchown(descriptor, static_cast<uid_t>(-1), status.st_gid);
  }
  if (fchmod(descriptor, status.st_mode & ~S_IFMT) == 0) return fdopen(descriptor, "w");
  const int cause = errno;
  close(descriptor);
  unlink(path.c_str());
  errno = cause;
  return nullptr;
}

bool flush_to_disk(std::FILE* file) { return std::fflush(file) == 0 && fsync(fileno(file)) == 0; }

bool replace_file(const std::string& path, const std::string& target) {
  return std::rename(path.c_str(), target.c_str()) == 0;
}

std::optional<Converted> convert(std::string_view text, const std::string& from,
                                 const std::string& to) {
  iconv_t converter = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(converter) == -1) return std::nullopt;
  std::string result(text.size() * 4 + 8, '\0');
  char* in = const_cast<char*>(text.data());
  char* out = result.data();
  size_t in_left = text.size();
  size_t out_left = result.size();
  const bool is_whole = iconv(converter, &in, &in_left, &out, &out_left) == 0;
  iconv(converter, nullptr, nullptr, &out, &out_left);
  iconv_close(converter);
  result.resize(result.size() - out_left);
  result.shrink_to_fit();
  return Converted{std::move(result), is_whole};
}

}  // namespace scriptlint::platform

#endif
