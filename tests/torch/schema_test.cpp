#include <catch2/catch.hpp>
#include <string>

#include "analyzer/torch/release.h"

namespace scriptlint::torch {
namespace {

Signature parsed(std::string_view text) {
  const std::optional<Signature> signature = parse_schema(text);
  REQUIRE(signature);
  return *signature;
}

std::string type_of(const std::string& spelling) {
  return parsed("ns::f(" + spelling + " x) -> ()").parameters.at(0).type.str();
}

TEST_CASE("a schema gives its names, defaults and keyword-only parameters") {
  const Signature add =
      parsed("aten::add_.Tensor(Tensor(a!) self, Tensor other, *, Scalar alpha=1) -> Tensor(a!)");
  CHECK(add.name == "aten::add_");
  CHECK(add.overload == "Tensor");
  REQUIRE(add.parameters.size() == 3);
  CHECK(add.parameters[0].name == "self");
  CHECK_FALSE(add.parameters[1].has_default);
  CHECK_FALSE(add.parameters[1].keyword_only);
  CHECK(add.parameters[2].has_default);
  CHECK(add.parameters[2].keyword_only);
  CHECK(add.parameters[2].type.is(TypeKind::Scalar));
  CHECK(add.result.is(TypeKind::Tensor));
}

TEST_CASE("a default may hold commas, brackets and quotes") {
  const Signature f = parsed(R"x(ns::f(int[2] a=[1, 1], str b=",)\"", float c=1e-05) -> int)x");
  REQUIRE(f.parameters.size() == 3);
  CHECK(f.parameters[2].name == "c");
}

TEST_CASE("schema types become TorchScript's") {
  CHECK(type_of("SymInt[]") == "List[int]");
  CHECK(type_of("ScalarType?") == "Optional[int]");
  CHECK(type_of("Tensor?[]") == "List[Optional[Tensor]]");
  CHECK(type_of("Tensor(a -> *)[]") == "List[Tensor]");
  CHECK(type_of("Dict(str, (int, float))") == "Dict[str, Tuple[int, float]]");
  CHECK(type_of("Dimname") == "str");

  const Signature generic = parsed("ns::f(t[] items, Storage source, ...) -> t");
  CHECK(generic.parameters[0].type.element().is(TypeKind::Variable));
  CHECK(generic.parameters[1].type.is(TypeKind::Opaque));
  CHECK(generic.is_variadic);
}

TEST_CASE("a sized list takes a single number") {
  const Signature f = parsed("ns::f(int[2] a, int[] b, int[3]? c) -> ()");
  CHECK(f.parameters[0].broadcast_size == 2);
  CHECK(f.parameters[1].broadcast_size == 0);
  CHECK(f.parameters[2].broadcast_size == 3);
}

TEST_CASE("several results are a tuple") {
  CHECK(parsed("ns::f() -> ()").result.is(TypeKind::None));
  CHECK(parsed("ns::f() -> (Tensor out)").result.is(TypeKind::Tensor));
  CHECK(parsed("ns::f() -> ((int, int))").result.str() == "Tuple[int, int]");
  CHECK(parsed("ns::f() -> (int, int)[]").result.str() == "List[Tuple[int, int]]");
  CHECK(parsed("ns::f() -> (Tensor values, Tensor indices)").result.fields()[1] == "indices");
  CHECK(parsed("ns::f() -> (Tensor values, Tensor)").result.fields().empty());
}

TEST_CASE("a malformed schema is refused") {
  const std::string text = GENERATE(
      as<std::string>{}, "", "ns::f", "(int x) -> int", "ns::f(int x)", "ns::f(int x -> int",
      "ns::f(Dict(str) x) -> int", "ns::f(int x) -> int y z", "ns::f(str x=\") -> int",
      "ns::f() -> " + std::string(100'000, '('), "ns::f() -> int" + std::string(100'000, '?'));
  CHECK_FALSE(parse_schema(text));
}

}  // namespace
}  // namespace scriptlint::torch
