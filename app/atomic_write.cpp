#include "app/atomic_write.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <list>
#include <system_error>
#include <tuple>
#include <utility>

namespace scriptlint::app {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Holds back signals, so that an interrupt leaves no draft behind and no fix half made.
class Uninterrupted {
 public:
  Uninterrupted() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &previous_);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

 private:
  sigset_t previous_{};
};

/// A file's new contents in a hidden file beside it, which is removed unless it is committed.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : target_(std::filesystem::weakly_canonical(path)),
        path_(target_.parent_path() / ".scriptlint-XXXXXX"),
        descriptor_(mkstemp(path_.data())) {
    require(descriptor_ >= 0);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (descriptor_ >= 0) close(descriptor_);
    if (!path_.empty()) unlink(path_.c_str());
  }

  void fill(std::string_view bytes) {
    take_permissions();
    while (!bytes.empty()) {
      const ssize_t written = write(descriptor_, bytes.data(), bytes.size());
      require(written >= 0);
      bytes.remove_prefix(static_cast<size_t>(written));
    }
    require(fsync(descriptor_) == 0);
    require(close(std::exchange(descriptor_, -1)) == 0);
  }

  void commit() {
    std::filesystem::rename(path_, target_);
    path_.clear();
  }

 private:
  void take_permissions() const {
    struct stat status {};
    if (stat(target_.c_str(), &status) == 0) {
      // Renaming would get past a read-only file's protection.
      require(access(target_.c_str(), W_OK) == 0);
      // Only root may give a file away; anyone else keeps at least its group, if they are in it.
      if (fchown(descriptor_, status.st_uid, status.st_gid) != 0) {
        std::ignore = fchown(descriptor_, static_cast<uid_t>(-1), status.st_gid);
      }
    } else {
      const mode_t mask = umask(0);
      umask(mask);
      status.st_mode = DEFFILEMODE & ~mask;
    }
    require(fchmod(descriptor_, status.st_mode & ALLPERMS) == 0);
  }

  std::filesystem::path target_;
  std::string path_;
  int descriptor_;
};

bool still_holds(const std::string& path, std::string_view bytes) {
  std::ifstream file(path, std::ios::binary);
  return file && std::string(std::istreambuf_iterator<char>(file), {}) == bytes;
}

}  // namespace

std::optional<Failure> write_atomically(std::span<const FileChange> changes) {
  const Uninterrupted uninterrupted;
  std::list<Draft> drafts;
  std::string path;
  try {
    for (const FileChange& change : changes) {
      path = change.path;
      drafts.emplace_back(path).fill(change.after);
    }
    for (const FileChange& change : changes) {
      if (change.before && !still_holds(change.path, *change.before)) {
        return Failure{change.path, "changed since it was read, so nothing was written"};
      }
    }
    for (const FileChange& change : changes) {
      path = change.path;
      drafts.front().commit();
      drafts.pop_front();
    }
  } catch (const std::system_error& error) {
    return Failure{path, fmt::format("cannot be written: {}", error.code().message())};
  }
  return std::nullopt;
}

}  // namespace scriptlint::app
