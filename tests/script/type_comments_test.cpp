#include "analyzer/targets/script/syntax/type_comments.h"

#include <catch2/catch.hpp>

namespace scriptlint::script {
namespace {

using Problem = StrayTypeComment::Problem;
using Texts = std::vector<std::string>;

TypeComments comments_in(const SourceFile& file) {
  return find_type_comments({&file, 0, static_cast<uint32_t>(file.text().size())});
}

TEST_CASE("a signature comment is split at its top-level commas") {
  const SourceFile file("/a.py",
                        "  # type: (Dict[str, int], int | None) -> Tuple[int, int]  # noqa\n");
  const TypeComments found = comments_in(file);
  REQUIRE(found.signature);
  CHECK(found.signature->parameters == Texts{"Dict[str, int]", "int | None"});
  CHECK(found.signature->result == "Tuple[int, int]");
}

TEST_CASE("parameters may have a comment each") {
  const SourceFile file(
      "/a.py", "def f(x,  # type: Tensor\n  n,  # type: int\n):\n  # type: (...) -> None\n");
  const TypeComments found = comments_in(file);
  REQUIRE(found.signature);
  CHECK(found.signature->parameters == Texts{"Tensor", "int"});
  CHECK(found.strays.empty());
}

TEST_CASE("anything else that holds the prefix is stray") {
  const auto [line, problem] = GENERATE(table<std::string, Problem>({
      {"x = []  # type: List[int]", Problem::NotASignature},
      {"def f(x):  # type: (int) -> int", Problem::NotASignature},
      {"# type: (int", Problem::NotASignature},
      {"x = 1  # type: ignore[a, b]", Problem::MalformedIgnore},
      {"x = 1  # type: ignore  # noqa", Problem::MalformedIgnore},
      {"#type: (int) -> int", Problem::WrongPrefix},
  }));
  const SourceFile file("/a.py", line);
  const TypeComments found = comments_in(file);
  REQUIRE(found.strays.size() == 1);
  CHECK(found.strays[0].problem == problem);
}

TEST_CASE("an ignore that ends its line is exempt") {
  const SourceFile file("/a.py", "a  # type: ignore\nb  # noqa  # type: ignore[attr-defined]\n");
  const TypeComments found = comments_in(file);
  CHECK(found.strays.empty());
  REQUIRE(found.ignores.size() == 2);
  CHECK(found.ignores[1].has_code);
}

}  // namespace
}  // namespace scriptlint::script
