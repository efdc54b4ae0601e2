#include "reporters/diff.h"

#include <catch2/catch.hpp>
#include <random>

namespace scriptlint::reporters {
namespace {

std::string diff(std::string_view before, std::string_view after,
                 DiffReader reader = DiffReader::Patch) {
  return unified_diff("/home/a.py", before, after, reader, {"/home"});
}

TEST_CASE("changes far apart get a hunk each") {
  CHECK(diff("1\n2\n3\n4\n5\n6\n7\n8\n9", "0\n1\n2\n3\n4\n5\n6\n7\n8\nnine") ==
        "--- a.py\n+++ a.py\n"
        "@@ -1,3 +1,4 @@\n+0\n 1\n 2\n 3\n"
        "@@ -6,4 +7,4 @@\n 6\n 7\n 8\n"
        "-9\n\\ No newline at end of file\n+nine\n\\ No newline at end of file\n");
  CHECK(diff("same\n", "same\n").empty());
}

TEST_CASE("a patch keeps the bytes, and a person sees no escapes") {
  CHECK_THAT(diff("\x1b\r\n", "b\r\n"), Catch::EndsWith("-\x1b\r\n+b\r\n"));
  CHECK_THAT(diff("\x1b\r\n", "b\r\n", DiffReader::Person), Catch::EndsWith("-\\x1b\n+b\n"));
}

TEST_CASE("a text that changes all over is replaced whole") {
  const std::vector<std::string_view> before(5000, "old");
  std::vector<std::string_view> after = before;
  for (size_t i = 0; i < after.size(); i += 2) after[i] = "new";
  const std::vector<LineChange> changes = changed_lines(before, after);
  REQUIRE(changes.size() == 1);
  CHECK(changes[0].old_end - changes[0].old_begin == before.size());
  CHECK(changes[0].new_end - changes[0].new_begin == after.size());
}

TEST_CASE("the changes always lead from the old lines to the new") {
  std::mt19937 random(Catch::rngSeed());
  const auto some_lines = [&] {
    std::vector<std::string_view> lines(random() % 9);
    for (std::string_view& line : lines) line = std::string_view("abc").substr(random() % 3, 1);
    return lines;
  };
  for (int trial = 0; trial < 2000; ++trial) {
    const std::vector<std::string_view> before = some_lines();
    const std::vector<std::string_view> after = some_lines();
    std::vector<std::string_view> patched;
    size_t next = 0;
    for (const LineChange& change : changed_lines(before, after)) {
      while (next < change.old_begin) patched.push_back(before.at(next++));
      for (size_t i = change.new_begin; i < change.new_end; ++i) patched.push_back(after.at(i));
      next = change.old_end;
    }
    REQUIRE(next <= before.size());
    while (next < before.size()) patched.push_back(before[next++]);
    REQUIRE(patched == after);
  }
}

}  // namespace
}  // namespace scriptlint::reporters
