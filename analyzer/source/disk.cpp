#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <system_error>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"

namespace scriptlint {
namespace {

namespace fs = std::filesystem;

ReadError system_error(std::error_code code) { return {code.default_error_condition().message()}; }

ReadError last_error() { return system_error({errno, std::generic_category()}); }

/// Reads to the end, since a file may grow or shrink after its size was asked.
Read<std::string> read_all(std::FILE* file, size_t expected_size, size_t limit) {
  std::setvbuf(file, nullptr, _IONBF, 0);
  std::string bytes(expected_size + 1, '\0');
  for (size_t size = 0; size <= limit; bytes.resize(size * 2)) {
    size += std::fread(bytes.data() + size, 1, bytes.size() - size, file);
    if (std::ferror(file) != 0) return {.error = last_error()};
    if (size < bytes.size()) {
      bytes.resize(size);
      return {std::move(bytes)};
    }
  }
  return {.error = file_too_large(limit)};
}

class Disk final : public FileSystem {
 public:
  FileKind kind(const std::string& path) const override {
    std::error_code error;
    const fs::file_type type = fs::status(platform::native_path(path), error).type();
    if (error) return FileKind::Missing;
    if (type == fs::file_type::directory) return FileKind::Folder;
    return type == fs::file_type::regular ? FileKind::File : FileKind::Special;
  }

  Read<std::vector<FolderEntry>> list(const std::string& folder) const override {
    std::vector<FolderEntry> entries;
    if (!platform::list_folder(folder, entries)) return {.error = last_error()};
    std::erase_if(entries,
                  [](const FolderEntry& each) { return each.name == "." || each.name == ".."; });
    for (FolderEntry& entry : entries) {
      if (entry.kind == FileKind::Missing) entry.kind = kind(paths::join(folder, entry.name));
    }
    std::ranges::sort(entries, {}, &FolderEntry::name);
    return {std::move(entries)};
  }

  Read<std::string> read(const std::string& path) const override {
    std::error_code error;
    const uintmax_t size = fs::file_size(platform::native_path(path), error);
    if (error) {
      const bool is_there = kind(path) != FileKind::Missing;
      return {.error = is_there ? ReadError{"Not a regular file"} : system_error(error)};
    }
    const size_t limit = size_limit_of(path);
    if (size > limit) return {.error = file_too_large(limit)};

    std::FILE* const file = platform::open_to_read(path);
    if (file == nullptr) return {.error = last_error()};
    Read<std::string> result = read_all(file, size, limit);
    std::fclose(file);
    return result;
  }

  std::string real_path(const std::string& path) const override {
    std::error_code error;
    const fs::path real = fs::canonical(platform::native_path(path), error);
    return error ? path : paths::resolve("/", platform::text_of(real.native()));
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
