#pragma once

#include <cstdint>

namespace scriptlint::torch {

/// A behaviour of the compiler that only some releases have. Each has a probe in `tools/`,
/// and the generated data records which releases pass it.
enum class Feature : uint8_t {
  // Syntax that a release accepts.
  FString,
  AnnotatedAssignment,
  Delete,
  DeleteSeveral,
  BreakAndContinue,
  ReturnInLoop,
  InOperator,
  SliceStep,
  ModuloAssignment,
  BitwiseAssignment,
  PowerAssignment,
  ShiftOperator,
  KeywordOnlyParameter,
  WithName,
  WithCall,
  DictComprehension,
  GeneratorExpression,
  ComplexLiteral,
  TypeIgnoreComment,
  TypeIgnoreCode,
  CommentAtColumnZero,

  // Types and annotations that a release accepts.
  Enum,
  Union,
  UnionOperator,
  BuiltinGenerics,
  TensorSubclassAnnotation,
  NamedTupleDefaults,
  NamedTupleStringAnnotations,
  Dataclass,
  MixedLiteral,
  UnannotatedNoneDefault,
  MutableDefault,

  // Expressions that a release accepts.
  PercentFormat,
  SubstringTest,
  TupleSliceStep,
  ListIndexInTuple,
  DictKeywords,
  GetattrDefault,
  SumBuiltin,
  AnyBuiltin,
  PowBuiltin,
  ExitReturnsBool,
  InputKeyword,
  EmptyListArgument,
  BoolAsNumber,
  AutogradFunctionApply,

  // Modules that a release accepts.
  ModuleInstance,
  ModuleDictIndex,
  ModuleProperty,
  PlainObjectAttribute,
  ParameterContainer,
  TorchUnderNoGradDecorator,

  // What a release compiles, and what it drops unread.
  CompilesCallees,
  CompilesRaiseMessages,
  CompilesHooks,
  DropsLiteralBranch,
  DropsConditionalExpressionArm,
  DropsAfterRaise,
};

}  // namespace scriptlint::torch
