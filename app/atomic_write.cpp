#include "app/atomic_write.h"

#include <fmt/core.h>

#include <atomic>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <list>
#include <set>
#include <system_error>
#include <utility>
#include <vector>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/platform.h"

namespace scriptlint::app {
namespace {

void require(bool succeeded) {
  if (!succeeded) throw std::system_error(errno, std::generic_category());
}

void remove_file(const std::string& path) {
  std::error_code unused;
  std::filesystem::remove(platform::native_path(path), unused);
}

/// Puts off interrupts, so that one leaves no draft behind and no fix half made. A signal mask
/// would not do: it covers one thread, and any other could take the signal.
class Uninterrupted {
 public:
  Uninterrupted() {
    for (const int signal : platform::interrupts())
      interrupts_.push_back({signal, std::signal(signal, put_off)});
  }
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted() {
    for (const Interrupt& each : interrupts_) std::signal(each.signal, each.usual_action);
    const unsigned arrived = arrived_.exchange(0);
    for (const Interrupt& each : interrupts_) {
      if ((arrived & (1U << each.signal)) != 0) std::raise(each.signal);
    }
  }

 private:
  struct Interrupt {
    int signal = 0;
    void (*usual_action)(int) = nullptr;
  };

  static void put_off(int signal) {
    std::signal(signal, put_off);  // Windows forgets a handler once it has run.
    arrived_ |= 1U << signal;
  }

  /// A bit for each signal.
  static inline std::atomic<unsigned> arrived_ = 0;
  std::vector<Interrupt> interrupts_;
};

/// In a draft's name, the id of the process that writes it comes next.
constexpr std::string_view draft_prefix = ".scriptlint-draft-";

std::string new_draft_name() {
  static size_t count = 0;
  // A process in another container may have our id, so the time is in it too.
  return fmt::format("{}{}-{:x}-{}", draft_prefix, platform::process_id(),
                     std::chrono::system_clock::now().time_since_epoch().count(), ++count);
}

/// A file's new contents in a hidden file beside it, which is removed unless it is committed.
class Draft {
 public:
  explicit Draft(const std::string& path)
      : target_(disk().real_path(path)),
        path_(paths::join(paths::parent(target_), new_draft_name())),
        file_(platform::create_successor(path_, target_)) {
    require(file_ != nullptr);
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (file_ != nullptr) std::fclose(file_);
    if (!path_.empty()) remove_file(path_);
  }

  void fill(std::string_view bytes) {
    require(std::fwrite(bytes.data(), 1, bytes.size(), file_) == bytes.size());
    require(platform::flush_to_disk(file_));
    require(std::fclose(std::exchange(file_, nullptr)) == 0);
  }

  void commit() {
    require(platform::replace_file(path_, target_));
    path_.clear();
  }

 private:
  std::string target_;
  std::string path_;
  std::FILE* file_;
};

bool is_abandoned_draft(std::string_view name) {
  if (!name.starts_with(draft_prefix)) return false;
  uint32_t writer = 0;
  std::from_chars(name.data() + draft_prefix.size(), name.data() + name.size(), writer);
  // We have written none yet, but in a container every run may have the same id.
  return writer == platform::process_id() || (writer > 0 && platform::has_ended(writer));
}

/// A run that is killed outright leaves drafts beside the files that it had yet to replace, which
/// are the ones that the next run comes to.
void remove_abandoned_drafts(std::span<const FileChange> changes) {
  std::set<std::string> folders;
  for (const FileChange& each : changes)
    folders.emplace(paths::parent(disk().real_path(each.path)));
  for (const std::string& folder : folders) {
    for (const FolderEntry& entry : disk().list(folder).value) {
      if (is_abandoned_draft(entry.name)) remove_file(paths::join(folder, entry.name));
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
