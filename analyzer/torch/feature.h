#pragma once

#include <cstdint>
#include <string_view>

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
  ComplexLiteralAsReal,
  TypeIgnoreComment,
  TypeIgnoreCode,
  CommentAtColumnZero,
  InterfaceBody,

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
  ResultAnnotationAsHint,
  LocalNameInAnnotation,
  WiderDictValues,
  TypeAlias,
  QuotedAnnotation,
  TypingPrefix,
  TypingFinal,
  DeviceAnnotation,
  DtypeAnnotation,
  ListUnderOptional,
  EmptyUnderOptional,
  DictComprehensionAsAny,
  ConditionalAsAny,
  UnknownCommentTypeIsNone,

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
  ContainerTruth,
  BareListTest,
  BareTupleTest,
  ComprehensionSharesScope,

  // Modules and decorators that a release accepts.
  ModuleInstance,
  ModuleDictIndex,
  ModuleProperty,
  PlainObjectAttribute,
  ParameterContainer,
  TorchUnderNoGradDecorator,
  WarningsUnderNoGradDecorator,
  FunctionUnderAutocastDecorator,
  NamesUnderDecorator,
  ModuleListIndex,
  ModuleListSlice,
  ModuleListInterfaceIndex,
  OperatorAttribute,
  StaticMethodOfModule,
  AnnotatedIgnoredMethod,

  // What a release compiles, and what it drops unread.
  CompilesCallees,
  CompilesRaiseMessages,
  CompilesHooks,
  ParsesInitSource,
  ReadsTrailingComments,
  IgnoresForElse,
  DropsByIsScripting,
  DropsByOneOperand,
  DropsAfterReturn,
  DropsLiteralBranch,
  DropsConditionalExpressionArm,
  DropsAfterRaise,

  // What a release does with a saved module.
  ArchiveInTorchLoad,
  ReloadsOptimizedConvolution,
};

inline constexpr int feature_count = static_cast<int>(Feature::ReloadsOptimizedConvolution) + 1;

/// As it is spelled above, which is also its key in the data.
std::string_view name_of(Feature feature);

}  // namespace scriptlint::torch
