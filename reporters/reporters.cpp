#include "reporters/reporters.h"

#include <fmt/core.h>

namespace scriptlint::reporters {

std::string render(const Report& report, Format format, const Presentation& presentation) {
  switch (format) {
    case Format::Full:
      return full(report, presentation) + summary(report, presentation);
    case Format::Concise:
      return concise(report, presentation) + summary(report, presentation);
    case Format::Json:
      return json(report, presentation);
    case Format::Sarif:
      return sarif(report, presentation);
    case Format::Github:
      return github(report, presentation) + summary(report, presentation);
  }
  return {};
}

std::string describe(const Failure& failure, const Presentation& presentation) {
  const std::string place =
      failure.path.empty() ? "" : printable(presentation.path(failure.path)) + ": ";
  return fmt::format("{} {}{}\n", presentation.paint(Ink::Error, "scriptlint:"), place,
                     printable(failure.message));
}

}  // namespace scriptlint::reporters
