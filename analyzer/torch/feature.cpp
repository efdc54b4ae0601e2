#include "analyzer/torch/feature.h"

#include <iterator>

namespace scriptlint::torch {

std::string_view name_of(Feature feature) {
  // In the order of the enumeration, which a test checks.
  static constexpr std::string_view names[] = {
      "FString",
      "AnnotatedAssignment",
      "Delete",
      "DeleteSeveral",
      "BreakAndContinue",
      "ReturnInLoop",
      "InOperator",
      "SliceStep",
      "ModuloAssignment",
      "BitwiseAssignment",
      "PowerAssignment",
      "ShiftOperator",
      "KeywordOnlyParameter",
      "WithName",
      "WithCall",
      "DictComprehension",
      "GeneratorExpression",
      "ComplexLiteral",
      "TypeIgnoreComment",
      "TypeIgnoreCode",
      "CommentAtColumnZero",
      "Enum",
      "Union",
      "UnionOperator",
      "BuiltinGenerics",
      "TensorSubclassAnnotation",
      "NamedTupleDefaults",
      "NamedTupleStringAnnotations",
      "Dataclass",
      "MixedLiteral",
      "UnannotatedNoneDefault",
      "MutableDefault",
      "PercentFormat",
      "SubstringTest",
      "TupleSliceStep",
      "ListIndexInTuple",
      "DictKeywords",
      "GetattrDefault",
      "SumBuiltin",
      "AnyBuiltin",
      "PowBuiltin",
      "ExitReturnsBool",
      "InputKeyword",
      "EmptyListArgument",
      "BoolAsNumber",
      "AutogradFunctionApply",
      "ModuleInstance",
      "ModuleDictIndex",
      "ModuleProperty",
      "PlainObjectAttribute",
      "ParameterContainer",
      "TorchUnderNoGradDecorator",
      "CompilesCallees",
      "CompilesRaiseMessages",
      "CompilesHooks",
      "DropsLiteralBranch",
      "DropsConditionalExpressionArm",
      "DropsAfterRaise",
  };
  static_assert(std::size(names) == feature_count);
  return names[static_cast<int>(feature)];
}

}  // namespace scriptlint::torch
