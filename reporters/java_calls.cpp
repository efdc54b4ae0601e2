#include "reporters/java_calls.h"

#include <fmt/core.h>

namespace scriptlint::reporters {
namespace {

std::string call_lines(const JavaMethod& method) {
  const bool is_forward = method.name == "forward";
  std::string listed = is_forward ? "" : fmt::format("\"{}\"", method.name);
  std::string lines;
  for (const auto& [name, value, may_be_left_out] : method.arguments) {
    listed += (listed.empty() ? "" : ", ") + name;
    lines += fmt::format("    {}: {}{}\n", printable(name), printable(value),
                         may_be_left_out ? ", or left out" : "");
  }
  return fmt::format("  module.{}({})\n{}    returns: {}\n", is_forward ? "forward" : "runMethod",
                     printable(listed), lines, printable(method.result));
}

}  // namespace

std::string java_calls(const Report& report, const Presentation& presentation) {
  std::string out;
  for (const ReportedEntry& entry : report.entries) {
    if (entry.java.empty() || entry.verdict == Verdict::Fails) continue;
    const std::string heading = fmt::format("Calling `{}` from Java", printable(entry.name));
    out += fmt::format("{} ({})\n", presentation.paint(Ink::Emphasis, heading),
                       presentation.place(entry.span));
    for (const JavaMethod& method : entry.java) out += call_lines(method);
    out += '\n';
  }
  return out;
}

}  // namespace scriptlint::reporters
