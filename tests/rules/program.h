#pragma once

#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include "app/fixer.h"
#include "app/options.h"

namespace scriptlint::tests {

/// One file of Python, in memory, with the options to check it by.
class Program {
 public:
  explicit Program(const std::string& text, const std::vector<std::string>& arguments = {}) {
    files_.set(path_, text);
    std::vector<const char*> argv{"scriptlint", "--scope", "scripted"};
    for (const std::string& argument : arguments) argv.push_back(argument.c_str());
    app::Options options = app::parse_options(static_cast<int>(argv.size()), argv.data());
    options.preferences.working_folder = root_;
    workspace_ = app::open_workspaces({&root_, 1}, options.preferences, files_).front();
    workspace_.project.layout.reset();  // Files may be added yet.
  }

  void add_file(const std::string& name, const std::string& text) {
    files_.set(root_ + '/' + name, text);
  }

  /// The result lasts as long as the program.
  const Report& check() {
    analysis_ = app::analyze(workspace_, files_);
    return analysis_.report;
  }

  std::string fixed() {
    app::fix_until_settled(workspace_, files_);
    return files_.read(path_).value;
  }

 private:
  std::string root_ = "/project";
  std::string path_ = "/project/main.py";
  Overlay files_;
  app::Workspace workspace_;
  app::Analysis analysis_;
};

/// The rest of the text's first line, in words. None unless the text starts with `lead`.
inline std::vector<std::string> options_after(std::string_view lead, const std::string& text) {
  if (!text.starts_with(lead)) return {};
  std::istringstream words(text.substr(lead.size(), text.find('\n') - lead.size()));
  return {std::istream_iterator<std::string>(words), {}};
}

/// "rule: message" for each diagnostic, one to a line.
inline std::string listing(const Report& report) {
  std::string text;
  for (const Diagnostic& each : report.diagnostics) {
    text += std::string(each.rule) + ": " + each.message + '\n';
  }
  return text;
}

}  // namespace scriptlint::tests
