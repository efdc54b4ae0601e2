#include <catch2/catch.hpp>

#include "analyzer/types/matching.h"
#include "analyzer/types/relations.h"

namespace scriptlint {
namespace {

const Type unknown;
const Type none(TypeKind::None);
const Type boolean(TypeKind::Bool);
const Type integer(TypeKind::Int);
const Type real(TypeKind::Float);
const Type scalar(TypeKind::Scalar);
const Type tensor(TypeKind::Tensor);

std::string joined(const Type& first, const Type& second) {
  const std::optional<Type> type = unify(first, second);
  return type ? type->str() : "no type";
}

Match call(const std::vector<Signature>& overloads, const std::vector<Argument>& arguments) {
  return match_overloads(overloads, arguments, {});
}

TEST_CASE("lists are invariant, and tuples and Optionals are not") {
  CHECK_FALSE(is_subtype(Type::list(integer), Type::list(Type::optional(integer))));
  CHECK(is_subtype(Type::tuple({integer, none}), Type::tuple({scalar, Type::optional(real)})));
  CHECK(is_subtype(Type::optional(integer), Type::optional(scalar)));
  CHECK_FALSE(is_subtype(Type::optional(tensor), tensor));
}

TEST_CASE("a named tuple is a tuple, but a tuple is not a named one") {
  const Type pair = Type::named_tuple("Pair", {"a", "b"}, {integer, integer});
  CHECK(is_subtype(pair, Type::tuple({integer, integer})));
  CHECK_FALSE(is_subtype(Type::tuple({integer, integer}), pair));
}

TEST_CASE("unification adds None but never widens a number") {
  CHECK(joined(none, tensor) == "Optional[Tensor]");
  CHECK(joined(Type::tuple({tensor, none}), Type::tuple({none, integer})) ==
        "Tuple[Optional[Tensor], Optional[int]]");
  CHECK(joined(integer, real) == "no type");
  CHECK(unify_or_union(integer, real).str() == "Union[int, float]");
}

TEST_CASE("an unknown type is never the reason for a no, and is never guessed") {
  CHECK(is_subtype(Type::list(unknown), Type::list(integer)));
  CHECK(unify(unknown, tensor)->is_unknown());
  CHECK(joined(Type::tuple({unknown, integer}), Type::tuple({tensor, real})) == "no type");
}

TEST_CASE("a Tensor converts to a number, and an int does not convert to a float") {
  CHECK(converts_to(tensor, Type::optional(real), {}));
  CHECK(converts_to(Type::tuple({integer, integer}), Type::list(integer), {.implicit = false}));
  CHECK_FALSE(converts_to(integer, real, {}));
  CHECK_FALSE(converts_to(boolean, integer, {.bool_as_number = false}));
  CHECK(converts_to(boolean, integer, {.bool_as_number = true}));
}

TEST_CASE("an exact match beats an earlier overload that needs a conversion") {
  const std::vector<Signature> overloads = {{.parameters = {{"a", integer}}, .result = integer},
                                            {.parameters = {{"a", tensor}}, .result = tensor}};
  CHECK(call(overloads, {{tensor}}).result == tensor);
  CHECK(call(overloads, {{scalar}}).result == integer);
  CHECK(call(overloads, {{unknown}}).result.is_unknown());
}

TEST_CASE("a last list parameter gathers separate arguments") {
  const std::vector<Signature> zeros = {
      {.parameters = {{"size", Type::list(integer)}}, .result = tensor}};
  CHECK(call(zeros, {{integer}, {tensor}}).mismatches.empty());
  const Match refused = call(zeros, {{integer}, {real}});
  REQUIRE(refused.mismatches.size() == 1);
  CHECK(refused.mismatches[0].argument == 1);
}

TEST_CASE("a type variable takes the type of its first argument") {
  const Type item = Type::named(TypeKind::Variable, "t");
  const std::vector<Signature> append = {
      {.parameters = {{"self", Type::list(item)}, {"el", item}}, .result = Type::list(item)}};
  CHECK(call(append, {{Type::list(integer), "", true}, {integer}}).result == Type::list(integer));
  const Match refused = call(append, {{Type::list(tensor), "", true}, {integer}});
  REQUIRE(refused.mismatches.size() == 1);
  CHECK(refused.mismatches[0].expected == tensor);
}

}  // namespace
}  // namespace scriptlint
