#!/usr/bin/env python3
"""Time scriptlint beside its peers, and print the table for docs/performance.md.

    ./dev build
    tools/benchmark.py --torch-python PYTHON

It needs hyperfine, GNU time and a quiet machine. The first run downloads the libraries' sources,
ruff and ty into build-benchmark/. PYTHON must be able to import torch and torchvision; without it,
the comparisons that need torch are left out.
"""

import argparse
import json
import math
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "build-benchmark"
LIBRARIES = {"torchvision": "0.25.0", "timm": "1.0.27", "kornia": "0.8.2", "torchaudio": "2.10.0"}
PEERS = ["ruff==0.17.8", "ty==1.5.0"]

RESNET = """\
import torch
import torchvision

model = torchvision.models.resnet50().eval()
picture = torch.rand(1, 3, 224, 224)
"""
# What it is proved to do, the real tool, and the call of that.
RESNET_CALLS = [
    ("scripts", "torch.jit.script", "(model)"),
    ("traces", "torch.jit.trace", "(model, picture)"),
    ("exports", "torch.export.export", "(model, (picture,))"),
    ("compiles whole", "torch.compile", '(model, fullgraph=True, backend="eager")(picture)'),
]

SMALL = """\
from typing import Optional

import torch
from torch import Tensor, nn


class Block(nn.Module):
    def __init__(self, width: int):
        super().__init__()
        self.conv = nn.Conv2d(width, width, 3, padding=1)
        self.norm = nn.BatchNorm2d(width)

    def forward(self, x: Tensor) -> Tensor:
        return x + torch.relu(self.norm(self.conv(x)))


class Net(nn.Module):
    def __init__(self, width: int = 16, depth: int = 4):
        super().__init__()
        self.blocks = nn.Sequential(*[Block(width) for _ in range(depth)])
        self.head = nn.Linear(width, 10)

    def forward(self, x: Tensor, mask: Optional[Tensor] = None) -> Tensor:
        x = self.blocks(x)
        if mask is not None:
            x = x * mask
        return self.head(x.mean([2, 3]))


torch.jit.script(Net())
"""

Command = Sequence[str | Path]


@dataclass
class Cost:
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds * 1000:,.1f} ms, {self.megabytes:,.0f} MB"


def pip_install(folder: Path, packages: list[str]) -> None:
    if not folder.exists():
        pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
        subprocess.run([*pip, "--target", folder, *packages], check=True)


def project(name: str) -> Path:
    """A folder that is a project of its own, though it lies in this repository."""
    folder = WORK / name
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["git", "init", "--quiet", folder], check=True)
    return folder


def one_file_project(name: str, text: str) -> Path:
    path = project(name) / f"{name}.py"
    path.write_text(text)
    return path


def library_project(name: str, copies: int) -> Path:
    """Each copy has its own folder, where its imports find it."""

    def all_but_source(folder: str, names: list[str]) -> list[str]:
        return [each for each in names if not each.endswith(".py") and Path(folder, each).is_file()]

    folder = project(name)
    for copy in range(copies):
        for library in LIBRARIES:
            target = folder / str(copy) / library
            if not target.exists():
                shutil.copytree(WORK / "downloads" / library, target, ignore=all_but_source)
    return folder


def measure(command: Command, folder: Path, runs: int) -> Cost:
    """The median time, and the peak resident memory of one more run."""
    words = [str(word) for word in command]
    # GNU time is small. A child of this process would start with Python's own peak.
    timed = subprocess.run(
        ["time", "--format", "%M", *words],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        check=False,
    )
    if timed.returncode not in (0, 1):  # 1 only means that there are findings.
        sys.exit(f"{shlex.join(words)} failed:\n{timed.stderr}")
    report = WORK / "hyperfine.json"
    options = ["--shell=none", "--ignore-failure", "--style=none", f"--runs={runs}"]
    subprocess.run(
        ["hyperfine", *options, "--export-json", report, shlex.join(words)],
        cwd=folder,
        stderr=subprocess.DEVNULL,
        check=True,
    )
    seconds = json.loads(report.read_text())["results"][0]["median"]
    return Cost(seconds, int(timed.stderr.split()[-1]) / 1024)


def require_proof(command: Command) -> None:
    """A quick `undetermined` would be no result."""
    run = subprocess.run([*command, "--output-format=json"], stdout=subprocess.PIPE, check=False)
    verdicts = [entry["verdict"] for entry in json.loads(run.stdout)["entries"]]
    if verdicts != ["compiles"]:
        sys.exit(f"expected one entry that compiles, but got {verdicts}")


class Editor:
    """Just enough of a language client to time an edit."""

    def __init__(self, binary: Path, folder: Path) -> None:
        self.server = subprocess.Popen(
            [binary, "--server", "--isolated", "--scope=modules"],
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def send(self, method: str, params: object, **fields: object) -> None:
        assert self.server.stdin
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **fields}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.server.stdin.flush()

    def receive(self) -> Any:
        assert self.server.stdout
        headers = dict(line.split(b":") for line in iter(self.server.stdout.readline, b"\r\n"))
        return json.loads(self.server.stdout.read(int(headers[b"Content-Length"])))

    def await_diagnostics(self, uri: str) -> None:
        while True:
            message = self.receive()
            is_wanted = message.get("method") == "textDocument/publishDiagnostics"
            if is_wanted and message["params"]["uri"] == uri:
                return


def edit_latency(binary: Path, folder: Path, edits: int = 100) -> float:
    """The 95th percentile. Each edit moves an error, so that it always brings new diagnostics."""
    path = folder / "0/timm/models/vision_transformer.py"
    uri = path.as_uri()

    def text(version: int) -> str:
        probe = "class Probe(nn.Module):\n    def forward(self, x):\n        return lambda: x\n"
        return path.read_text(encoding="utf-8") + "\n" * version + probe

    editor = Editor(binary, folder)
    editor.send("initialize", {"rootUri": folder.as_uri(), "capabilities": {}}, id=0)
    editor.send("initialized", {})
    document = {"uri": uri, "languageId": "python", "version": 0, "text": text(0)}
    editor.send("textDocument/didOpen", {"textDocument": document})
    editor.await_diagnostics(uri)
    times = []
    for version in range(1, edits + 1):
        change = {
            "textDocument": {"uri": uri, "version": version},
            "contentChanges": [{"text": text(version)}],
        }
        start = time.perf_counter()
        editor.send("textDocument/didChange", change)
        editor.await_diagnostics(uri)
        times.append(time.perf_counter() - start)
    editor.send("shutdown", None, id=1)
    editor.send("exit", None)
    editor.server.communicate()
    return sorted(times)[math.ceil(0.95 * edits) - 1]


def row(work: str, ours: object, peer: str = "", ratio: str = "") -> None:
    print(f"| {work} | {ours} | {peer} | {ratio} |", flush=True)


def compare(work: str, ours: Cost, peer: str, theirs: Cost) -> None:
    row(work, ours, f"{peer}: {theirs}", f"{theirs.seconds / ours.seconds:.1f} times as fast")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    works = ["resnet", "scripted", "modules", "small", "server", "growth"]
    parser.add_argument("--binary", type=Path, default=ROOT / "build" / "scriptlint")
    parser.add_argument("--torch-python", metavar="PYTHON", type=os.path.abspath)
    parser.add_argument("--runs", type=int, default=10)
    parser.add_argument("--only", nargs="+", choices=works, default=works)
    args = parser.parse_args()

    pip_install(WORK / "downloads", [f"{name}=={version}" for name, version in LIBRARIES.items()])
    pip_install(WORK / "peers", PEERS)
    peers = WORK / "peers" / "bin"
    libraries = library_project("libraries", 1)
    ours = [args.binary.resolve(), "--isolated"]

    def cost(command: Command, folder: Path = libraries) -> Cost:
        return measure(command, folder, args.runs)

    row("Work", "scriptlint", "Peer", "Ratio")
    print("|---|---|---|---|")
    for claim, tool, call in RESNET_CALLS if "resnet" in args.only else []:
        script = one_file_project("resnet", f"{RESNET}{tool}{call}\n")
        command = [*ours, "--search-path", libraries / "0", script]
        require_proof(command)
        work, proof = f"Prove that `resnet50()` {claim}", cost(command)
        if args.torch_python:
            subprocess.run([args.torch_python, script], check=True)
            compare(work, proof, f"`{tool}`", cost([args.torch_python, script]))
        else:
            row(work, proof)
    if "scripted" in args.only:
        ruff = cost([peers / "ruff", "check", "--no-cache", "--isolated", "."])
        work = "The four libraries, `--scope scripted`"
        compare(work, cost([*ours, "--scope=scripted", "."]), "`ruff check --no-cache`", ruff)
    if "modules" in args.only:
        ty: Command = [peers / "ty", "check", "--project", ".", "."]
        work, modules = (
            "The four libraries, `--scope modules`",
            cost([*ours, "--scope=modules", "."]),
        )
        if args.torch_python:
            with_torch = cost([*ty, "--python", args.torch_python], libraries / "0")
            compare(work, modules, "`ty check`, with torch installed", with_torch)
        compare(work, modules, "`ty check`, without torch", cost(ty, libraries / "0"))
    if "small" in args.only:
        command = [*ours, one_file_project("small", SMALL)]
        require_proof(command)
        row("A 30-line file", measure(command, libraries, 20 * args.runs))
    if "server" in args.only:
        latency = edit_latency(args.binary.resolve(), libraries)
        row("Server: an edit in `vision_transformer.py`", f"{latency * 1000:.1f} ms (95th pct.)")
    if "growth" in args.only:
        command = [*ours, "--scope=modules", "."]
        one, ten = cost(command), measure(command, library_project("tenfold", 10), 3)
        growth = f"{ten.seconds / one.seconds:.1f} times the time"
        growth += f", {ten.megabytes / one.megabytes:.1f} times the memory"
        row("Ten copies of the libraries, `--scope modules`", ten, f"One copy: {one}", growth)


if __name__ == "__main__":
    main()
