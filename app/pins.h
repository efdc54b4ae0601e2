#pragma once

#include <optional>
#include <string>

#include "analyzer/source/file_system.h"
#include "analyzer/torch/release.h"

namespace scriptlint::app {

struct Pin {
  torch::Version version;
  std::string path;
};

/// The one release of torch that a lock file, a requirements file or the `pyproject.toml` of this
/// folder allows. A file that cannot be read, or that allows several, is passed over.
std::optional<Pin> pinned_torch(const std::string& folder, const FileSystem& files);

}  // namespace scriptlint::app
