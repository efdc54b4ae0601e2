#include "analyzer/project/git_index.h"

#include <algorithm>
#include <optional>

#include "analyzer/source/file_system.h"
#include "analyzer/source/path.h"
#include "analyzer/source/text.h"

/// The format is that of git's gitformat-index(5), versions 2 to 4.
namespace scriptlint {
namespace {

uint32_t big_endian(std::string_view bytes) {
  uint32_t value = 0;
  for (const unsigned char byte : bytes) value = value << 8U | byte;
  return value;
}

/// Empty when the entries do not fit the size of hash.
std::optional<std::vector<std::string>> index_entries(std::string_view index, size_t hash_size) {
  constexpr size_t header_size = 12;
  constexpr size_t status_size = 40;
  constexpr uint32_t has_more_flags = 0x4000;
  constexpr uint32_t length_mask = 0xFFF;
  if (index.size() < header_size || !index.starts_with("DIRC")) return {};
  const uint32_t version = big_endian(index.substr(4, 4));
  std::vector<std::string> names;
  std::string name;
  size_t at = header_size;
  for (uint32_t left = big_endian(index.substr(8, 4)); left > 0; --left) {
    const size_t start = at;
    at += status_size + hash_size;
    if (at + 4 > index.size()) return {};
    const uint32_t flags = big_endian(index.substr(at, 2));
    at += (flags & has_more_flags) != 0 ? 4 : 2;

    // Version 4 says how much of the previous name to drop, seven bits to a byte.
    size_t dropped = version == 4 ? 0 : name.size();
    for (bool has_more = version == 4; has_more && at < index.size(); ++at) {
      has_more = (index[at] & 0x80) != 0;
      dropped = (dropped << 7U) + (index[at] & 0x7F) + (has_more ? 1 : 0);
    }
    const size_t end = index.find('\0', at);
    if (end == index.npos || dropped > name.size()) return {};
    name.replace(name.size() - dropped, dropped, index.substr(at, end - at));
    if ((flags & length_mask) != std::min<size_t>(name.size(), length_mask)) return {};
    names.push_back(name);
    at = version == 4 ? end + 1 : start + (end - start + 8) / 8 * 8;
  }
  return names;
}

}  // namespace

std::vector<std::string> tracked_paths(const FileSystem& files, const std::string& top) {
  std::string folder = paths::join(top, ".git");
  // In a linked work tree or a submodule, `.git` is a file that says where the folder is.
  constexpr std::string_view lead = "gitdir:";
  if (const std::string link = files.read(folder).value; link.starts_with(lead)) {
    folder = paths::resolve(top, trimmed(std::string_view(link).substr(lead.size())));
  }
  const std::string index = files.read(paths::join(folder, "index")).value;
  for (const size_t hash_size : {20, 32}) {  // SHA-1 and SHA-256.
    if (auto names = index_entries(index, hash_size)) {
      std::ranges::sort(*names);
      return std::move(*names);
    }
  }
  return {};
}

}  // namespace scriptlint
