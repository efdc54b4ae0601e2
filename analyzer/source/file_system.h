#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace scriptlint {

/// Larger files are refused unread.
inline constexpr size_t max_file_bytes = size_t{16} << 20;

/// A notebook holds its pictures too, and git's index a record for each file of a repository.
inline size_t size_limit_of(std::string_view path) {
  return path.ends_with(".ipynb") || path.ends_with("/index") ? 8 * max_file_bytes : max_file_bytes;
}

/// Symbolic links are followed. A pipe, socket or device is `Special`.
enum class FileKind : uint8_t { Missing, File, Folder, Special };

struct FolderEntry {
  std::string name;
  FileKind kind = FileKind::Missing;
  bool is_link = false;
};

struct ReadError {
  /// The cause alone, such as "Permission denied".
  std::string message;
  bool is_over_limit = false;
};

ReadError file_too_large(size_t limit);

/// What was read. `value` is empty when there is an error.
template <class T>
struct Read {
  T value;
  std::optional<ReadError> error;
};

/// The one way in which the analyzer sees files. Paths are absolute and normalised (see path.h).
/// Safe to share between threads.
class FileSystem {
 public:
  virtual ~FileSystem() = default;

  virtual FileKind kind(const std::string& path) const = 0;
  /// Sorted by name.
  virtual Read<std::vector<FolderEntry>> list(const std::string& folder) const = 0;
  /// The bytes as stored. Never waits on a pipe.
  virtual Read<std::string> read(const std::string& path) const = 0;
  /// With symbolic links resolved, or unchanged if there is no such file.
  virtual std::string real_path(const std::string& path) const { return path; }
  /// Whether `read` gives text that an editor has decoded, so that its coding line says nothing.
  virtual bool is_decoded(const std::string& /*path*/) const { return false; }
};

const FileSystem& disk();

/// Files held in memory, in front of another file system or on their own: editor buffers,
/// standard input and tests. Their folders exist by implication. Do not change it while another
/// thread reads it.
class Overlay final : public FileSystem {
 public:
  Overlay() = default;
  explicit Overlay(const FileSystem* below) : below_(below) {}

  /// Bytes as a file would hold them.
  void set(const std::string& path, std::string bytes);
  /// UTF-8 text, whatever its coding line says.
  void set_decoded(const std::string& path, std::string text);
  /// Uncovers the file below.
  void erase(const std::string& path);

  FileKind kind(const std::string& path) const override;
  Read<std::vector<FolderEntry>> list(const std::string& folder) const override;
  Read<std::string> read(const std::string& path) const override;
  std::string real_path(const std::string& path) const override;
  bool is_decoded(const std::string& path) const override;

 private:
  struct Buffer {
    std::string bytes;
    bool is_decoded = false;
  };

  const Buffer* find(const std::string& path) const;

  const FileSystem* below_ = nullptr;
  std::map<std::string, Buffer, std::less<>> buffers_;
};

}  // namespace scriptlint
