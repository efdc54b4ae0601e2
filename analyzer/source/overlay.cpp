#include <algorithm>
#include <utility>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"

namespace scriptlint {

void Overlay::set(const std::string& path, std::string bytes) {
  buffers_[path] = {std::move(bytes), false};
}

void Overlay::set_decoded(const std::string& path, std::string text) {
  buffers_[path] = {std::move(text), true};
}

void Overlay::erase(const std::string& path) { buffers_.erase(path); }

const Overlay::Buffer* Overlay::find(const std::string& path) const {
  const auto found = buffers_.find(path);
  return found == buffers_.end() ? nullptr : &found->second;
}

FileKind Overlay::kind(const std::string& path) const {
  if (find(path)) return FileKind::File;
  const auto inside = buffers_.lower_bound(paths::join(path, ""));
  if (inside != buffers_.end() && paths::is_within(inside->first, path)) return FileKind::Folder;
  return below_ ? below_->kind(path) : FileKind::Missing;
}

Read<std::vector<FolderEntry>> Overlay::list(const std::string& folder) const {
  Read<std::vector<FolderEntry>> result{.error = ReadError{"No such file or directory"}};
  if (below_) result = below_->list(folder);
  std::vector<FolderEntry>& entries = result.value;
  for (auto inside = buffers_.lower_bound(paths::join(folder, ""));
       inside != buffers_.end() && paths::is_within(inside->first, folder); ++inside) {
    const std::string_view rest = paths::relative(inside->first, folder);
    const std::string name(rest.substr(0, rest.find('/')));
    const auto place = std::ranges::lower_bound(entries, name, {}, &FolderEntry::name);
    if (place == entries.end() || place->name != name) {
      entries.insert(place, {name, name == rest ? FileKind::File : FileKind::Folder});
    }
    result.error.reset();
  }
  return result;
}

Read<std::string> Overlay::read(const std::string& path) const {
  if (const Buffer* buffer = find(path)) {
    const size_t limit = size_limit_of(path);
    if (buffer->bytes.size() > limit) return {.error = file_too_large(limit)};
    return {buffer->bytes};
  }
  if (below_) return below_->read(path);
  return {.error = ReadError{"No such file or directory"}};
}

std::string Overlay::real_path(const std::string& path) const {
  return below_ ? below_->real_path(path) : path;
}

bool Overlay::is_decoded(const std::string& path) const {
  const Buffer* buffer = find(path);
  return buffer ? buffer->is_decoded : below_ && below_->is_decoded(path);
}

}  // namespace scriptlint
