// Values that the evaluator must not take for known, since a verdict on them could be false.

#include "tests/judge/judged.h"

namespace scriptlint {
namespace {

/// Judges a model whose `__init__` has these lines and whose `forward` returns this expression.
std::string verdict_of(std::string_view lines, std::string_view result) {
  const std::string code = fmt::format(
      "import pickle\nimport numpy as np\nclass M(nn.Module):\n"
      " def __init__(self):\n  super().__init__()\n  unseen = pickle.load(open('a.pkl', 'rb'))\n"
      "  {}\n def forward(self, x): return {}\ntorch.jit.script(M())",
      lines, result);
  return Judged(with_main(code), {.scope = EntryScope::Scripted}).verdicts();
}

/// The model compiles only if the test is true, as it is or may be in Python.
std::string verdict_under(std::string_view lines, std::string_view test) {
  return verdict_of(fmt::format("{}\n  if {}: self.head = nn.ReLU()", lines, test), "self.head(x)");
}

TEST_CASE("a comparison of an unknown may be a mask") {
  CHECK(verdict_of("self.mask = unseen > 0", "x * self.mask.float()") == "M undetermined");
  CHECK(verdict_of("self.mask = (unseen > 0).float()", "x * self.mask") == "M undetermined");
  CHECK(verdict_of("self.register_buffer('mask', unseen > 0)", "x * self.mask.float()") !=
        "M fails");
  CHECK(verdict_of("self.is_wide = unseen > 0", "x if self.is_wide else -x") == "M compiles");
}

TEST_CASE("a device, a dtype or bytes may be any key of its type") {
  const std::string test =
      GENERATE("w.dtype in {torch.float32, torch.float64}", "{torch.float32: 1}.get(w.dtype)",
               "{torch.device('cpu'): 1}.get(w.device)", "{b'a': 1}.get(b'a')");
  CHECK(verdict_under("w = torch.zeros(3)", test) != "M fails");
}

TEST_CASE("a size that the rules do not cover is not known") {
  CHECK(verdict_under("w = torch.ones(1, 1, 3).squeeze(0, 1)", "w.dim() == 1") != "M fails");
}

TEST_CASE("a change through a view reaches the numbers of its base") {
  const std::string change =
      GENERATE("w[:1].add_(1)", "w.data[0] = 1", "w.detach().fill_(1)", "w.view(-1)[0] = 1",
               "w.numpy()[0] = 1", "np.copyto(np.asarray(w), 1)", "v = w[1:]; v += 1");
  CHECK(verdict_under("w = torch.tensor([0, 0]); " + change, "w.sum() > 0") == "M undetermined");
}

TEST_CASE("a change to a base reaches the numbers of its views") {
  CHECK(verdict_under("a = np.array([0, 0]); w = torch.from_numpy(a); a += 1", "w.sum() > 0") ==
        "M undetermined");
  CHECK(verdict_under("w = torch.tensor([0, 0]); v = w + 0; v += 1", "w.sum() > 0") == "M fails");
}

TEST_CASE("what a loop of unknown length adds up is not known") {
  const auto [start, step, test] = GENERATE(table<std::string, std::string, std::string>({
      {"path = ''", "path += 'a'", "path == 'aa'"},
      {"sizes = ()", "sizes = sizes + (1,)", "len(sizes) == 2"},
      {"counts = {'a': 0}", "counts['a'] += 1", "counts['a'] == 2"},
      {"self.count = 0", "self.count = self.count + 1", "self.count == 2"},
  }));
  CHECK(verdict_under(start + "\n  for _ in unseen: " + step, test) == "M undetermined");
}

TEST_CASE("two sequences of unknown length are not taken to be equally long") {
  const std::string read = "def read(rows): return [row for row in rows]\n  a = read(unseen.a)\n  ";
  CHECK(verdict_under(read + "b = read(unseen.b); assert len(a) == 3", "len(b) != 3") ==
        "M undetermined");
  CHECK(verdict_under(read + "assert len(a) == 3; a.append(1)", "len(a) != 3") == "M undetermined");
  CHECK(verdict_under(read + "assert len(a) == 3", "len(a) == 3") == "M compiles");
}

TEST_CASE("a loop over an assumed argument goes past its first round") {
  const Files files = with_main(R"(
class Stack(nn.Module):
    def __init__(self, widths):
        super().__init__()
        previous = None
        for width in widths:
            if previous is not None:
                self.last = nn.Linear(previous, width)
            previous = width

    def forward(self, x):
        return self.last(x)
)");
  CHECK(Judged(files, {.scope = EntryScope::Modules}, "/main.py").verdicts() ==
        "Stack undetermined");
}

TEST_CASE("a hook may remove itself in a call that is not followed to its end") {
  const Files files = with_main(R"(
class Lazy(nn.Module):
    def __init__(self):
        super().__init__()
        self.handle = self.register_forward_pre_hook(self.set_up)

    def set_up(self, module, inputs):
        self.handle.remove()
        del self.handle

    def forward(self, x):
        return x

class Gate(nn.Module):
    def __init__(self):
        super().__init__()
        self.first, self.second = Lazy(), nn.ReLU()

    def forward(self, x):
        if x.sum() > 0:
            return self.first(x)
        return self.second(x)

gate = Gate()
gate(torch.rand(3))
torch.jit.script(gate)
)");
  CHECK(Judged(files, {.scope = EntryScope::Scripted}).verdicts() == "Gate undetermined");
}

/// Hands the model to a function that tests too much of a checkpoint to be followed.
std::string verdict_after_adapting(std::string_view use) {
  const std::string code = fmt::format(R"(
import pickle
from models import Net

def width(table, owner): return table[: owner.stem.weight.shape[0]]
def strip(owner): del owner.head

def adapt(state, net):
    for wrapper in ("model", "state_dict", "ema", "teacher", "student", "module"):
        if wrapper in state:
            state = state[wrapper]
    {}

net = Net()
net.stem = nn.Linear(2, 2)
adapt(pickle.load(open("a.pkl", "rb")), net)
torch.jit.script(net)
)",
                                       use);
  return Judged(with_main(code), {.scope = EntryScope::Scripted}).verdicts();
}

TEST_CASE("a call that is cut off leaves alone a module that it only reads") {
  const std::string read =
      GENERATE("state['w'] = state['w'].reshape(net.stem.weight.shape)", "width(state, owner=net)",
               "if hasattr(net, 'neck') or getattr(net, 'is_frozen', False): print(net.training)",
               "return {k: state[k] for k in net.state_dict()}");
  CHECK(verdict_after_adapting(read) == "Net compiles");
  const std::string change =
      GENERATE("net.head = state", "net.stem.bias, other = state", "strip(net)", "state.use(net)",
               "state['part'] = net.stem", "getattr(net, 'stem').bias = state", "net.apply(state)",
               "alias = net; del alias.head", "setattr(net, 'head', None)");
  CHECK(verdict_after_adapting(change) == "Net undetermined");
}

TEST_CASE("a statement that was not followed may bind any name through its module's namespace") {
  Files files = with_main(R"(
import layers
from models import Net
torch.jit.script(Net(head=hasattr(layers, "Wide")))
)");
  files["layers.py"] =
      "import unseen\nfor name in unseen.names:\n"
      "    if unseen.keeps(name): locals()[name] = name\n    else: unseen.drop(name); break\n";
  CHECK(Judged(files, {.scope = EntryScope::Scripted}).verdicts() == "Net undetermined");
}

TEST_CASE("unseen code may call a closure that it is given") {
  const std::string hook =
      GENERATE("hook = lambda out: outputs.append(out)", "def hook(out): outputs.append(out)");
  CHECK(verdict_under("outputs = []\n  " + hook + "\n  unseen.run(hook)", "outputs") ==
        "M undetermined");
}

TEST_CASE("a callback, a hook or an override that is not run may add what a model lacks") {
  const auto [use, verdict] = GENERATE(table<std::string, std::string>({
      {"missing.run(lambda: model[0].grow())", "undetermined"},
      {"missing.run(lambda: attach(model[0]))", "undetermined"},
      {"missing.run(lambda: setattr(model[0], 'head', nn.ReLU()))", "undetermined"},
      {"missing.run(functools.partial(attach, model[0]))", "undetermined"},
      {"missing.run(grow_all)", "undetermined"},
      {"model[0].register_load_state_dict_post_hook(lambda part, keys: attach(part))\n"
       "model.load_state_dict({})",
       "undetermined"},
      {"Bare._apply = lambda self, convert: self.grow()\nmodel.float()", "undetermined"},
      {"Bare._load_from_state_dict = lambda self, *rest: self.grow()\nmodel.load_state_dict({})",
       "undetermined"},
      {"model[0]._register_load_state_dict_pre_hook(lambda part, *rest: attach(part), True)\n"
       "model.load_state_dict({})",
       "undetermined"},
      {"model[0]._register_load_state_dict_pre_hook(lambda state, *rest: state.pop('old', None))\n"
       "model.load_state_dict({})",
       "fails"},
      {"missing.run(freeze)", "fails"},
      {"missing.run(lambda: model.eval())", "fails"},
      {"model.float().load_state_dict({})", "fails"},
  }));
  INFO(use);
  const Judged judged(with_main(R"(
import functools, missing
class Bare(nn.Module):
    def grow(self): self.add_module('head', nn.ReLU())
    def forward(self, x): return self.head(x)
def attach(part): part.head = nn.ReLU()
def grow_all():
    for name, part in model.named_children(): part.grow()
def freeze():
    model.zero_grad()
    for weight in model.parameters(): weight.requires_grad = False
model = nn.Sequential(Bare())
)" + use + "\ntorch.jit.script(model)"));
  CHECK(judged.verdicts() == "Sequential " + verdict);
}

TEST_CASE("a callback may change settings through their method") {
  CHECK(verdict_under("class Settings:\n   def __init__(self): self.head = False\n"
                      "   def grow(self): self.head = True\n"
                      "  settings = Settings(); unseen.run(lambda: settings.grow())",
                      "settings.head") == "M undetermined");
}

TEST_CASE("a .env file may set any environment variable") {
  CHECK(verdict_under("import os", "os.getenv('HEAD')") == "M fails");
  CHECK(verdict_under("import dotenv, os; dotenv.load_dotenv()", "os.getenv('HEAD')") ==
        "M undetermined");
}

TEST_CASE("a store under a name that is not known may replace any setting") {
  const auto [change, value] = GENERATE(table<std::string, std::string>({
      {"for k in saved: setattr(Shared, k, saved[k])", "Shared.head"},
      {"for k in saved: setattr(settings, k, saved[k])", "settings.head"},
      {"vars(settings).update(saved)", "settings.head"},
      {"for k in saved: globals()[k] = saved[k]", "head"},
      {"from missing import *", "head"},
      {"record = dataclasses.replace(record, **saved)", "record.head"},
      {"table.pop(saved['key'])", "table.get('head', True)"},
      {"[record, Record()][saved['index']].head = True", "record.head"},
  }));
  INFO(change);
  const auto verdicts = [&value = value](const std::string& code) {
    Files files = with_main(
        "import dataclasses, settings\nsaved = torch.load('a.pt')\nhead = False\n"
        "class Shared: head = False\n@dataclasses.dataclass\nclass Record: head: bool = False\n"
        "record, table = Record(), {'head': False}\n" +
        code + "\ntorch.jit.script(Net(" + value + "))");
    files["settings.py"] = "head = False";
    return Judged(files).verdicts();
  };
  CHECK(verdicts("") == "Net fails");
  CHECK(verdicts(change) == "Net undetermined");
}

TEST_CASE("a store into a part of a model that is picked by an unknown name is not lost") {
  const auto [change, verdict] = GENERATE(table<std::string, std::string>({
      {"model.get_submodule(saved).scale = 2", "undetermined"},
      {"getattr(model, saved).scale = 2", "undetermined"},
      {"dict(model.named_modules())[saved].scale = 2", "undetermined"},
      {"functools.reduce(getattr, saved, model).scale = 2", "undetermined"},
      {"setattr(model.get_submodule(saved[0]), saved[1], nn.ReLU())", "undetermined"},
      {"setattr(model, saved, nn.ReLU())", "undetermined"},
      {"model[saved] = nn.ReLU()", "undetermined"},
      {"model._modules[saved] = nn.ReLU()", "undetermined"},
      {"model.load_state_dict(saved)", "undetermined"},
      {"model[saved].fuse()", "undetermined"},
      {"import missing\nmissing.mend(getattr(model, saved))", "undetermined"},
      {"import missing\nmissing.mend(Scaled)", "undetermined"},
      {"del model[saved]", "undetermined"},
      {"model = nn.Sequential(*list(model)[:saved])", "undetermined"},
      {"getattr(model, saved).weight.requires_grad = False", "fails"},
  }));
  INFO(change);
  const Judged judged(with_main(R"(
import functools
class Scaled(nn.Module):
    def __init__(self):
        super().__init__()
        self.scale = None
    def set_extra_state(self, state):
        self.scale = state
    def forward(self, x):
        return x * self.scale
saved = torch.load('a.pt')
model = nn.Sequential(nn.ReLU(), Scaled())
)" + change + "\ntorch.jit.script(model)"));
  CHECK(judged.verdicts() == "Sequential " + verdict);
}

}  // namespace
}  // namespace scriptlint
