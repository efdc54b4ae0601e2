#include "analyzer/torch/release.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <numbers>
#include <string>
#include <thread>

#include "analyzer/torch/layer.h"

namespace scriptlint::torch {
namespace {

using Kind = Symbol::Kind;

const Release& release(Version version = {2, 14}) {
  const std::vector<const Release*> judging = releases_judging(version);
  REQUIRE(judging.size() == 1);
  return *judging.front();
}

const Symbol& symbol(std::string_view name, const Release& in = release()) {
  CAPTURE(name, in.version().str());
  const Symbol* found = in.find(name);
  REQUIRE(found != nullptr);
  return *found;
}

const Layer& layer(std::string_view name, const Release& in = release()) {
  REQUIRE(symbol(name, in).layer != nullptr);
  return *symbol(name, in).layer;
}

bool breaks(const Layer& of, std::string_view name, std::string_view kind) {
  const auto parameter = std::find_if(of.parameters.begin(), of.parameters.end(),
                                      [&](const LayerParameter& p) { return p.name == name; });
  REQUIRE(parameter != of.parameters.end());
  return std::count(parameter->breaking.begin(), parameter->breaking.end(),
                    ArgumentKind::parse(kind)) > 0;
}

TEST_CASE("a version is read from its first two numbers") {
  CHECK(Version::parse("2.10") == Version{2, 10});
  CHECK(Version::parse("2.1.2+cu121") == Version{2, 1});
  CHECK(Version::parse("2.6.0a0+git1234") == Version{2, 6});
  for (const char* text : {"", "2", "2.", "two.one", "2.1x", "2.-1", "99999999999.1"}) {
    CHECK_FALSE(Version::parse(text));
  }
}

TEST_CASE("a release without data is judged by its neighbours") {
  CHECK(releases_judging({0, 4}) == std::vector{known_releases().front()});
  CHECK(releases_judging({99, 0}) == std::vector{known_releases().back()});

  const std::vector<const Release*> between = releases_judging({1, 3});
  REQUIRE(between.size() == 2);
  CHECK(between[0]->version() == Version{1, 1});
  CHECK(between[1]->version() == Version{1, 4});
  CHECK(between[0]->has(Feature::ModuleInstance));
  CHECK_FALSE(between[0]->has(Feature::FString));
  CHECK_FALSE(release({1, 1}).has(Feature::ModuleInstance));
}

TEST_CASE("features and operators come and go") {
  CHECK_FALSE(release({1, 6}).has(Feature::WithCall));
  CHECK(release({1, 8}).has(Feature::WithCall));
  CHECK(release({2, 5}).has(Feature::AutogradFunctionApply));
  CHECK_FALSE(release().has(Feature::AutogradFunctionApply));
  CHECK_FALSE(release({1, 6}).overloads("aten::rfft").empty());
  CHECK(release({1, 8}).overloads("aten::rfft").empty());
}

TEST_CASE("a scripted module's refused methods and reserved words are known") {
  CHECK(release().is_refused_when_scripted("register_forward_hook"));
  CHECK_FALSE(release().is_refused_when_scripted("eval"));
  CHECK(release().is_reserved_word("with"));
  CHECK_FALSE(release({1, 5}).is_reserved_word("with"));
  CHECK_FALSE(release().is_reserved_word("lambda"));
}

TEST_CASE("the compiler's own overloads follow the registered ones") {
  for (const Release* each : known_releases()) {
    CAPTURE(each->version().str());
    const std::span<const Signature> overloads = each->overloads("aten::sub");
    REQUIRE_FALSE(overloads.empty());
    CHECK_FALSE(overloads.back().parameters[0].type.is(TypeKind::Tensor));
    CHECK(overloads.back().parameters[1].type.is(TypeKind::Tensor));
    CHECK(each->overloads("torchvision::nms").size() == 1);
    CHECK(each->overloads("aten::no_such_operator").empty());
  }
}

TEST_CASE("an object has the same public name in every release") {
  const auto [alias, name] = GENERATE(table<const char*, const char*>({
      {"torch.nn.modules.conv.Conv2d", "torch.nn.Conv2d"},
      {"torch.nn.modules.activation.F.relu", "torch.nn.functional.relu"},
      {"torch.nn.functional.torch.nn.Module", "torch.nn.Module"},
      {"torch.nn.parameter.Parameter", "torch.nn.Parameter"},
      {"torch.nn.modules.conv._pair", "torch.nn.modules.utils._pair"},
      {"torch.nn.utils.weight_norm.weight_norm", "torch.nn.utils.weight_norm"},
      {"torch.autograd.grad_mode.no_grad", "torch.no_grad"},
      {"torch.autograd.Variable", "torch.autograd.Variable"},
      {"torch.autograd.Function", "torch.autograd.Function"},
      {"torch.jit.script", "torch.jit.script"},
      {"torch.jit.annotations.List", "typing.List"},
      {"torch.jit.ScriptModule", "torch.jit.ScriptModule"},
      {"torch.Tensor", "torch.Tensor"},
      {"torch.float", "torch.float32"},
      {"collections.OrderedDict", "collections.OrderedDict"},
      {"os.path.join", "os.path.join"},
  }));
  for (const Release* each : known_releases()) {
    CAPTURE(each->version().str());
    CHECK(symbol(alias, *each).name == name);
    CHECK(each->find(alias) == each->find(name));
  }
}

TEST_CASE("names are told apart as the compiler does") {
  CHECK(symbol("torch.nn.functional.conv2d").operator_name == "aten::conv2d");
  CHECK(symbol("math.sqrt").operator_name == "aten::sqrt");
  CHECK(symbol("torch._VF.lstm").kind == Kind::Operator);
  CHECK(symbol("numpy.array").kind == Kind::NativeFunction);
  CHECK(symbol("torch.distributions.Normal").kind == Kind::RefusedClass);
  CHECK(symbol("builtins.ValueError").is_exception);
  CHECK(symbol("builtins.reversed").function.is_python_call);
  CHECK_FALSE(symbol("torch.nn.Softmax").function.refusal.empty());
  CHECK_FALSE(symbol("torch.autograd.Variable").function.refusal.empty());

  CHECK(symbol("math.pi").float_value == std::numbers::pi);
  CHECK(symbol("torch.long").type.is(TypeKind::Int));
  CHECK(symbol("torch.long").python_type == "torch.dtype");
}

TEST_CASE("only a complete module vouches that a name is missing") {
  CHECK(release().find("torch.nn.functional.rellu") == nullptr);
  CHECK(symbol("torch.nn.functional").is_complete);
  CHECK_FALSE(symbol("torch.cuda").is_complete);
  CHECK_FALSE(symbol("numpy").is_complete);
  // A bare `import torch` does not load this one.
  CHECK(symbol("torch._dynamo").kind == Kind::Module);
}

TEST_CASE("Python functions have the signatures that they compile to") {
  const Function& dropout = symbol("torch.nn.functional.dropout").function;
  REQUIRE(dropout.signatures.size() == 1);
  CHECK(dropout.signatures[0].parameters[1].type.is(TypeKind::Float));
  CHECK(symbol("torch.nn.functional.interpolate").function.signatures.size() == 4);
  CHECK(symbol("torch.nn.functional.relu", release({1, 6})).function.signatures.size() == 1);
  CHECK(symbol("typing.cast").function.signatures.at(0).parameters[0].is_inferred);

  const Function& pool = symbol("torch.nn.functional.max_pool2d").function;
  CHECK(pool.dispatch_flag == "return_indices");
  CHECK(pool.signatures.at(0).parameters[2].broadcast_size == 2);
  CHECK(pool.signatures.at(1).result.is(TypeKind::Tuple));

  const Function& unique = symbol("torch.unique").function;
  CHECK(unique.second_dispatch_flag == "return_counts");
  CHECK(unique.signatures.at(3).result.parts().size() == 3);
}

TEST_CASE("compiled classes have a type, a constructor and methods") {
  const Symbol& no_grad = symbol("torch.no_grad");
  CHECK(no_grad.type == Type::named(TypeKind::Class, "torch.no_grad"));
  CHECK(no_grad.function.signatures.at(0).result == no_grad.type);
  CHECK(no_grad.method("__enter__") != nullptr);

  const Type& packed = symbol("torch.nn.utils.rnn.PackedSequence").type;
  CHECK(packed.fields()[1] == "batch_sizes");
  CHECK(symbol("torch.nn.utils.rnn.pack_sequence").function.signatures.at(0).result == packed);
}

TEST_CASE("a Tensor has fixed properties and casts") {
  REQUIRE(release().tensor_property("shape") != nullptr);
  CHECK(release().tensor_property("shape")->str() == "List[int]");
  CHECK(release({1, 10}).tensor_property("mT") == nullptr);
  CHECK(release().overloads(release().tensor_cast("float")).size() == 1);
  CHECK(release().tensor_cast("bool").empty());
  CHECK(release().is_eager_tensor_attribute("bool"));
  CHECK_FALSE(release().is_eager_tensor_attribute("no_such_method"));
}

TEST_CASE("a layer knows its class and methods") {
  const Layer& conv = layer("torch.nn.Conv2d");
  CHECK(conv.bases == std::vector<std::string>{"torch.nn.modules.conv._ConvNd", "torch.nn.Module"});
  REQUIRE(conv.annotation("bias") != nullptr);
  CHECK(conv.annotation("bias")->str() == "Optional[Tensor]");
  CHECK(conv.method("_conv_forward")->signatures.at(0).parameters.size() == 3);
  CHECK_FALSE(conv.method("parameters")->refusal.empty());
  CHECK(conv.method("no_such_method") == nullptr);
  CHECK(conv.has_attribute("reset_parameters"));
  CHECK(conv.has_attribute("state_dict"));
  CHECK_FALSE(conv.has_attribute("no_such_attribute"));

  CHECK(layer("torch.nn.LSTM").method("forward")->signatures.size() == 2);
  CHECK(layer("torch.nn.MaxPool2d").method("forward")->variant.result.is(TypeKind::Tuple));
  CHECK_FALSE(layer("torch.nn.DataParallel").method("forward")->refusal.empty());
  CHECK_FALSE(layer("torch.nn.LazyLinear").is_probed);
}

TEST_CASE("a layer knows the kinds of argument that break it") {
  for (const Release* each : known_releases()) {
    CAPTURE(each->version().str());
    CHECK(breaks(layer("torch.nn.Dropout", *each), "p", "zero"));
    CHECK_FALSE(breaks(layer("torch.nn.Dropout", *each), "p", "float"));
    CHECK_FALSE(breaks(layer("torch.nn.Conv2d", *each), "stride", "tuple:int"));
  }
  CHECK(breaks(layer("torch.nn.LeakyReLU", release({2, 1})), "negative_slope", "true"));
  CHECK_FALSE(breaks(layer("torch.nn.LeakyReLU"), "negative_slope", "true"));
}

TEST_CASE("threads that race to decode a record get the same one") {
  const Release fresh({2, 14}, {2, 14});
  std::vector<const Symbol*> found(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(found.size());
    for (const Symbol*& slot : found) {
      threads.emplace_back([&] { slot = fresh.find("torch.nn.modules.Transformer"); });
    }
  }
  REQUIRE(found.front() != nullptr);
  CHECK(std::count(found.begin(), found.end(), found.front()) == 8);
}

}  // namespace
}  // namespace scriptlint::torch
