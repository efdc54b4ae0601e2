#include "rules/substitutes.h"

#include <span>

#include "analyzer/source/word_list.h"

namespace scriptlint::rules {
namespace {

struct Row {
  /// One name, or several with spaces between.
  std::string_view names;
  std::string_view answer;
};

std::string_view look_up(std::span<const Row> table, std::string_view name) {
  for (const Row& row : table) {
    if (is_among(name, row.names)) return row.answer;
  }
  return {};
}

constexpr Row functions[] = {
    {"torch.autograd.Variable torch.autograd.variable.Variable",
     "write `x.detach()`, which is all that `Variable(x)` does"},
    {"torch.nn.Parameter torch.nn.parameter.Parameter",
     "create the parameter in `__init__`, or use the Tensor as it is"},
    {"torch.Tensor torch.FloatTensor torch.cuda.FloatTensor",
     "use `torch.tensor(data, dtype=torch.float32)`, or `torch.empty(sizes)`"},
    {"torch.LongTensor torch.cuda.LongTensor", "use `torch.tensor(data, dtype=torch.int64)`"},
    {"torch.IntTensor", "use `torch.tensor(data, dtype=torch.int32)`"},
    {"torch.DoubleTensor", "use `torch.tensor(data, dtype=torch.float64)`"},
    {"torch.ByteTensor", "use `torch.tensor(data, dtype=torch.uint8)`"},
    {"torch.BoolTensor", "use `torch.tensor(data, dtype=torch.bool)`"},
    {"torch.finfo torch.iinfo numpy.finfo numpy.iinfo",
     "read the limit in `__init__` and keep it in an attribute: "
     "`self.eps = torch.finfo(torch.float32).eps`"},
    {"torch.distributions.Normal",
     "return the mean and scale, or sample with `mean + scale * torch.randn_like(mean)`"},
    {"torch.distributions.Categorical",
     "return the probabilities, or sample with `torch.multinomial`"},
    {"torch.distributions.Bernoulli", "sample with `torch.bernoulli`"},
    {"torch.is_tensor", "use `isinstance(x, torch.Tensor)`"},
    {"torch.from_numpy", "convert the array in `__init__` and keep it with `register_buffer`"},
    {"torch.spmm torch.dsmm", "use `torch.mm`, which takes sparse matrices too"},
    {"torch.get_default_dtype", "use the dtype of a Tensor at hand: `x.dtype`"},
    {"torch.cuda.is_available", "follow the device of a Tensor at hand: `x.device` or `x.is_cuda`"},
    {"torch.enable_grad torch.set_grad_enabled torch.inference_mode",
     "only `with torch.no_grad():` compiles; set any other mode around the call to the model"},
    {"torch.cuda.amp.autocast torch.cpu.amp.autocast", "use `torch.autocast(\"cuda\")`"},
    {"torch.utils.checkpoint.checkpoint torch.utils.checkpoint.checkpoint_sequential",
     "call the layer directly under `if torch.jit.is_scripting():`, and checkpoint in the `else`"},
    {"torch.symeig", "use `torch.linalg.eigh(x, UPLO=\"U\")`"},
    {"torch.eig", "use `torch.linalg.eig`"},
    {"torch.solve", "use `torch.linalg.solve`, which takes the matrix first"},
    {"torch.lstsq", "use `torch.linalg.lstsq`, which takes the matrix first"},
    {"torch.cholesky", "use `torch.linalg.cholesky`"},
    {"torch.qr", "use `torch.linalg.qr`"},
    {"torch.rfft", "use `torch.fft.rfftn`, which gives a complex Tensor"},
    {"torch.irfft", "use `torch.fft.irfftn`, which takes a complex Tensor"},
    {"numpy.array numpy.asarray",
     "use `torch.tensor`, or build the array in `__init__` as a buffer"},
    {"numpy.prod math.prod", "multiply in a loop, or use `x.numel()` for the product of a shape"},
    {"numpy.concatenate", "use `torch.cat`"},
    // torch's functions of these names compute something else.
    {"numpy.std numpy.var", "use torch's, with `unbiased=False`"},
    {"numpy.max numpy.min", "use `torch.amax` or `torch.amin`"},
    {"numpy.median", "use `torch.quantile(x, 0.5)`"},
    {"numpy.sort", "use `torch.sort(x)[0]`"},
    {"numpy.dot", "use `torch.matmul`"},
    {"numpy.repeat", "use `torch.repeat_interleave`"},
    {"numpy.transpose", "use `x.permute(dims)`"},
    {"numpy.split", "use `torch.tensor_split`"},
    {"numpy.nonzero", "use `torch.nonzero(x).unbind(1)`"},
    {"numpy.equal", "use `torch.eq`"},
    {"math.log2", "write `math.log(x) / math.log(2.0)`"},
    {"random.random numpy.random.rand numpy.random.random",
     "draw from torch's generator: `float(torch.rand(1))`"},
    {"random.uniform numpy.random.uniform",
     "draw from torch's generator: `low + (high - low) * float(torch.rand(1))`"},
    {"random.randint", "draw from torch's generator: `int(torch.randint(low, high + 1, [1]))`"},
    {"random.randrange numpy.random.randint",
     "draw from torch's generator: `int(torch.randint(low, high, [1]))`"},
    {"random.choice numpy.random.choice",
     "draw from torch's generator: `items[int(torch.randint(len(items), [1]))]`"},
    {"copy.copy copy.deepcopy", "use `x.clone()` for a Tensor, and `items.copy()` for a list"},
    {"collections.OrderedDict", "use a plain dict, which keeps its order too"},
    {"functools.reduce builtins.map builtins.filter", "write it as a `for` loop"},
    {"builtins.reversed",
     "use `items[::-1]`, or count down with `range(n - 1, -1, -1)`; keep modules in a ModuleList "
     "that is already reversed"},
    {"builtins.type", "test the type with `isinstance(x, int)`"},
    {"builtins.next builtins.iter",
     "index the list, or loop over it. For `next(self.parameters())`, name one parameter"},
    {"builtins.set builtins.frozenset", "use a list, or the keys of a dict"},
    {"builtins.setattr", "assign to the attribute by name: `self.name = value`"},
    {"builtins.callable", "test `is not None`, or decide in `__init__` and keep a `Final[bool]`"},
    {"builtins.repr builtins.format", "use `str(x)`"},
};

constexpr Row tensor_members[] = {
    {"bool", "write `.to(torch.bool)`"},
    {"bfloat16", "write `.to(torch.bfloat16)`"},
    {"cfloat", "write `.to(torch.complex64)`"},
    {"new", "use `.new_empty(sizes)` or `.new_zeros(sizes)`"},
    {"new_tensor", "use `torch.tensor(data, dtype=x.dtype, device=x.device)`"},
    {"nelement", "write `.numel()`"},
    {"ndimension", "write `.dim()`"},
    {"numpy", "stay with Tensors, and call `.numpy()` on what the model returns"},
    {"unique", "write `torch.unique(x)`"},
    {"register_hook", "register hooks from Python, outside the compiled code"},
    {"grad_fn", "test `.requires_grad`"},
    {"apply_ map_", "use Tensor operations on the whole Tensor"},
};

constexpr Row annotations[] = {
    {"Sequence Iterable MutableSequence Collection Set set Iterator", "use `List[...]`"},
    {"Mapping MutableMapping OrderedDict DefaultDict", "use `Dict[...]`"},
    {"Size", "use `List[int]`"},
    {"ndarray array", "use `torch.Tensor`"},
    {"Module ModuleList Sequential",
     "keep the module as an attribute, or declare its methods in a `@torch.jit.interface`"},
    {"Callable", "a function is not a value in TorchScript: call it by name, or use a submodule"},
    {"Literal", "use the type of the values, such as `str`"},
    {"Number Real", "use `float`"},
    {"Parameter Variable", "use `torch.Tensor`"},
    {"object", "use `Any`, and narrow it with `isinstance`"},
};

constexpr Row keywords[] = {
    {"axis", "dim"},
    {"keepdims", "keepdim"},
    {"x a", "input"},
    {"x2", "other"},
};

constexpr Row math_functions[] = {
    {"sqrt", "sqrt"},   {"exp", "exp"},     {"expm1", "expm1"}, {"log", "log"},
    {"log10", "log10"}, {"log1p", "log1p"}, {"sin", "sin"},     {"cos", "cos"},
    {"tan", "tan"},     {"sinh", "sinh"},   {"cosh", "cosh"},   {"tanh", "tanh"},
    {"arcsin", "asin"}, {"arccos", "acos"}, {"arctan", "atan"}, {"floor", "floor"},
    {"ceil", "ceil"},   {"fabs", "fabs"},   {"power", "pow"},
};

constexpr Row functional_forms[] = {
    {"Softmax", "softmax"},
    {"LogSoftmax", "log_softmax"},
    {"ReLU", "relu"},
    {"ReLU6", "relu6"},
    {"LeakyReLU", "leaky_relu"},
    {"ELU", "elu"},
    {"GELU", "gelu"},
    {"SiLU", "silu"},
    {"Sigmoid", "sigmoid"},
    {"LogSigmoid", "logsigmoid"},
    {"Tanh", "tanh"},
    {"Softplus", "softplus"},
    {"Dropout", "dropout"},
    {"Upsample", "interpolate"},
    {"AvgPool1d", "avg_pool1d"},
    {"AvgPool2d", "avg_pool2d"},
    {"MaxPool1d", "max_pool1d"},
    {"MaxPool2d", "max_pool2d"},
    {"AdaptiveAvgPool2d", "adaptive_avg_pool2d"},
    {"PixelShuffle", "pixel_shuffle"},
    {"ZeroPad2d ReflectionPad2d ReplicationPad2d ConstantPad1d ConstantPad2d", "pad"},
    {"MSELoss", "mse_loss"},
    {"L1Loss", "l1_loss"},
    {"SmoothL1Loss", "smooth_l1_loss"},
    {"NLLLoss", "nll_loss"},
    {"KLDivLoss", "kl_div"},
    {"CrossEntropyLoss", "cross_entropy"},
    {"BCELoss", "binary_cross_entropy"},
    {"BCEWithLogitsLoss", "binary_cross_entropy_with_logits"},
    {"CosineSimilarity", "cosine_similarity"},
};

}  // namespace

std::string_view help_for_function(std::string_view dotted_name) {
  return look_up(functions, dotted_name);
}

std::string_view help_for_tensor_member(std::string_view name) {
  return look_up(tensor_members, name);
}

std::string_view help_for_annotation(std::string_view name) { return look_up(annotations, name); }

std::string_view torch_keyword(std::string_view keyword) { return look_up(keywords, keyword); }

std::string_view math_function(std::string_view numpy_name) {
  return look_up(math_functions, numpy_name);
}

std::string_view functional_form(std::string_view layer) {
  return look_up(functional_forms, layer);
}

}  // namespace scriptlint::rules
