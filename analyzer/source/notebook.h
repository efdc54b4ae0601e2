#pragma once

#include "analyzer/source/encoding.h"

/// Jupyter notebooks, in nbformat 4.
namespace scriptlint {

inline bool is_notebook(std::string_view path) { return path.ends_with(".ipynb"); }

/// The code cells as one Python file, with an empty line after each. Empty for a notebook in
/// another language.
Decoded decode_notebook(const std::string& bytes);

/// As `rewrite`, for a notebook. Only the sources of the edited cells change. Empty if a
/// replacement leaves its cell or covers a magic.
std::optional<std::string> rewrite_notebook(const std::string& bytes,
                                            std::span<const Replacement> replacements);

/// A notebook or a Python file, by its path.
inline Decoded decode_file(std::string_view path, std::string bytes) {
  return is_notebook(path) ? decode_notebook(bytes) : decode(std::move(bytes));
}

}  // namespace scriptlint
