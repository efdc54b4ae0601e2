#pragma once

#include <fmt/core.h>

#include <array>
#include <catch2/catch.hpp>
#include <map>

#include "analyzer/judge/judge.h"
#include "analyzer/project/project.h"
#include "analyzer/source/file_system.h"

namespace scriptlint {

using Files = std::map<std::string, std::string>;

/// `Net` compiles only with its `head`.
inline const std::string models = R"(
import torch
from torch import nn

class Net(nn.Module):
    def __init__(self, head=True):
        super().__init__()
        if head:
            self.head = nn.ReLU()

    def forward(self, x):
        return self.head(x)

class Eager(nn.Module):
    def forward(self, *inputs):
        return inputs[0]
)";

inline Overlay in_memory(Files files) {
  files.emplace("models.py", models);
  Overlay overlay;
  for (const auto& [path, text] : files) overlay.set("/project/" + path, text);
  return overlay;
}

/// A project in memory, which also has `models.py`, and its judgement.
struct Judged {
  explicit Judged(const Files& files, JudgeOptions options = {}, const std::string& selected = "")
      : overlay(in_memory(files)),
        project(overlay, {.paths = {"/project" + selected}, .root = "/project"}) {
    if (options.torch_version.major == 0) options.torch_version = {2, 14};
    judgement = judge(project, options);
    REQUIRE(judgement.internal_faults.empty());
  }

  /// "Net fails, f compiles".
  std::string verdicts() const {
    constexpr std::array words = {"compiles", "fails", "undetermined"};
    std::string text;
    for (const EntryResult& entry : judgement.entries) {
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", entry.name,
                          words.at(static_cast<size_t>(entry.verdict)));
    }
    return text;
  }

  const EntryResult& first() const { return judgement.entries.at(0); }

  Overlay overlay;
  Project project;
  Judgement judgement;
};

inline Files with_main(const std::string& code) {
  return {{"main.py", "import torch\nfrom models import *\n" + code}};
}

}  // namespace scriptlint
