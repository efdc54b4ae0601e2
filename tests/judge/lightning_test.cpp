// Each verdict is that of Lightning 2.6 on torch 2.10.

#include "tests/judge/judged.h"

namespace scriptlint {
namespace {

std::string lightning_verdicts(const std::string& code, const std::string& version = "2.6.0") {
  Files files = with_main(R"(
import lightning as L
class M(L.LightningModule):
    def __init__(self, head=True, **others):
        super().__init__()
        self.save_hyperparameters(ignore="secret")
        self.net = Net(self.hparams.head and "secret" not in self.hparams)
    def forward(self, x): return self.net(x)
)" + code);
  if (!version.empty()) files["lightning-" + version + ".dist-info/METADATA"] = "";
  return Judged(files, {.scope = EntryScope::Scripted}).verdicts();
}

TEST_CASE("a Lightning module is built from its saved hyperparameters") {
  CHECK(lightning_verdicts("M(secret=1).to_torchscript()") == "M compiles");
  CHECK(lightning_verdicts("M(head=False).to_torchscript()") == "M fails");
  const std::string subclass =
      "class N(M):\n def __init__(self, width):\n  super().__init__()\n  self.net = "
      "Net(self.hparams.width > 1)\n";
  CHECK(lightning_verdicts(subclass + "N(2).to_torchscript()") == "N compiles");
  CHECK(lightning_verdicts(subclass + "N(1).to_torchscript()") == "N fails");
}

TEST_CASE("only Lightning can script its module before a trainer has it") {
  const auto [code, expected] = GENERATE(table<std::string, std::string>({
      {"torch.jit.script(M())", "M fails"},
      {"torch.jit.trace(M(), torch.ones(1))", "M fails"},
      {"torch.jit.script(torch.nn.Sequential(M()))", "Sequential fails"},
      {"torch.jit.script(M().net)", "Net compiles"},
      {"torch.export.export(M(), (torch.ones(1),))", "M compiles"},
      {"m = M()\nm._jit_is_scripting = True\ntorch.jit.script(m)", "M compiles"},
      {"from lightning.pytorch.core.module import _jit_is_scripting\nwith _jit_is_scripting(): "
       "torch.jit.script(M())",
       "M compiles"},
      {"m = M()\nL.Trainer().fit(m)\ntorch.jit.script(m)", "M undetermined"},
  }));
  INFO(code);
  CHECK(lightning_verdicts(code) == expected);
}

TEST_CASE("an older Lightning, or one that is not installed, may allow that") {
  CHECK(lightning_verdicts("torch.jit.script(M())", "1.5.0") == "M undetermined");
  CHECK(lightning_verdicts("torch.jit.script(M())", "") == "M undetermined");
}

}  // namespace
}  // namespace scriptlint
