#include "app/atomic_write.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <csignal>
#include <filesystem>
#include <list>
#include <set>
#include <system_error>
#include <tuple>
#include <utility>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"

namespace scriptlint::app {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

/// Puts off interrupts, so that one leaves no draft behind and no fix half made. A signal mask
/// would not do: it covers one thread, and any other could take the signal.
class Uninterrupted {
 public:
  Uninterrupted() {
    struct sigaction put_off {};
    put_off.sa_handler = [](int signal) { arrived_ |= 1U << signal; };
    put_off.sa_flags = SA_RESTART;
    for (Interrupt& each : interrupts_) sigaction(each.signal, &put_off, &each.usual_action);
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    for (const Interrupt& each : interrupts_) sigaction(each.signal, &each.usual_action, nullptr);
    const unsigned arrived = arrived_.exchange(0);
    for (const Interrupt& each : interrupts_) {
      if ((arrived & (1U << each.signal)) != 0) std::raise(each.signal);
    }
  }

 private:
  struct Interrupt {
    int signal = 0;
    struct sigaction usual_action {};
  };

  /// A bit for each signal.
  static inline std::atomic<unsigned> arrived_ = 0;
  std::array<Interrupt, 4> interrupts_{{{SIGHUP}, {SIGINT}, {SIGQUIT}, {SIGTERM}}};
};

/// In a draft's name, the id of the process that writes it comes next.
constexpr std::string_view draft_prefix = ".scriptlint-draft-";

/// A file's new contents in a hidden file beside it, which is removed unless it is committed.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : target_(disk().real_path(path)),
        path_(paths::join(paths::parent(target_),
                          fmt::format("{}{}-XXXXXX", draft_prefix, getpid()))),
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

  std::string target_;
  std::string path_;
  int descriptor_;
};

bool is_abandoned_draft(std::string_view name) {
  if (!name.starts_with(draft_prefix)) return false;
  pid_t writer = 0;
  std::from_chars(name.data() + draft_prefix.size(), name.data() + name.size(), writer);
  // We have written none yet, but in a container every run may have the same id.
  return writer == getpid() || (writer > 0 && kill(writer, 0) != 0 && errno == ESRCH);
}

/// A run that is killed outright leaves drafts beside the files that it had yet to replace, which
/// are the ones that the next run comes to.
void remove_abandoned_drafts(std::span<const FileChange> changes) {
  std::set<std::string> folders;
  for (const FileChange& each : changes)
    folders.emplace(paths::parent(disk().real_path(each.path)));
  for (const std::string& folder : folders) {
    for (const FolderEntry& entry : disk().list(folder).value) {
      if (is_abandoned_draft(entry.name)) unlink(paths::join(folder, entry.name).c_str());
    }
  }
}

bool still_holds(const std::string& path, std::string_view bytes) {
  const Read<std::string> file = disk().read(path);
  return !file.error && file.value == bytes;
}

}  // namespace

std::optional<Failure> write_atomically(std::span<const FileChange> changes) {
  const Uninterrupted uninterrupted;
  remove_abandoned_drafts(changes);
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
