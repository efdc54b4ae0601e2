#include <dirent.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"

namespace scriptlint {
namespace {

ReadError system_error(int code) { return {std::generic_category().message(code)}; }

/// Reads to the end, since a file may grow or shrink after its size was asked.
Read<std::string> read_all(int descriptor, size_t expected_size, size_t limit) {
  std::string bytes(expected_size + 1, '\0');
  size_t size = 0;
  while (size <= limit) {
    if (size == bytes.size()) bytes.resize(size * 2);
    const ssize_t count = ::read(descriptor, bytes.data() + size, bytes.size() - size);
    if (count < 0 && errno != EINTR) return {.error = system_error(errno)};
    if (count > 0) size += static_cast<size_t>(count);
    if (count == 0) {
      bytes.resize(size);
      return {std::move(bytes)};
    }
  }
  return {.error = file_too_large(limit)};
}

class Disk final : public FileSystem {
 public:
  FileKind kind(const std::string& path) const override {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return FileKind::Missing;
    if (S_ISDIR(status.st_mode)) return FileKind::Folder;
    return S_ISREG(status.st_mode) ? FileKind::File : FileKind::Special;
  }

  Read<std::vector<FolderEntry>> list(const std::string& folder) const override {
    const std::unique_ptr<DIR, int (*)(DIR*)> stream(::opendir(folder.c_str()), ::closedir);
    if (!stream) return {.error = system_error(errno)};
    std::vector<FolderEntry> entries;
    while (const dirent* found = ::readdir(stream.get())) {
      FolderEntry entry{found->d_name};
      if (entry.name == "." || entry.name == "..") continue;
      if (found->d_type == DT_REG || found->d_type == DT_DIR) {
        entry.kind = found->d_type == DT_REG ? FileKind::File : FileKind::Folder;
      } else {
        const std::string path = paths::join(folder, entry.name);
        struct stat status {};
        entry.kind = kind(path);
        entry.is_link = found->d_type == DT_LNK ||
                        (::lstat(path.c_str(), &status) == 0 && S_ISLNK(status.st_mode));
      }
      entries.push_back(std::move(entry));
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return {std::move(entries)};
  }

  Read<std::string> read(const std::string& path) const override {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0) return {.error = system_error(errno)};
    if (!S_ISREG(status.st_mode)) return {.error = ReadError{"Not a regular file"}};
    const auto size = static_cast<size_t>(status.st_size);
    const size_t limit = size_limit_of(path);
    if (size > limit) return {.error = file_too_large(limit)};

    const int descriptor = ::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return {.error = system_error(errno)};
    Read<std::string> result = read_all(descriptor, size, limit);
    ::close(descriptor);
    return result;
  }

  std::string real_path(const std::string& path) const override {
    const std::unique_ptr<char, void (*)(void*)> real(::realpath(path.c_str(), nullptr), std::free);
    return real ? real.get() : path;
  }
};

}  // namespace

ReadError file_too_large(size_t limit) {
  return {fmt::format("the file is larger than {} MiB", limit >> 20), true};
}

const FileSystem& disk() {
  static const Disk instance;
  return instance;
}

}  // namespace scriptlint
