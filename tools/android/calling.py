"""Loads saved models with the binding, and calls them."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

from ..oracle import LONGEST_MESSAGE, portable
from .runtime import HERE, Runtime

SECONDS_PER_RUN = 120
CALLS = """
import java.util.*;
import org.pytorch.*;

class Calls extends App {
  public static void main(String[] arguments) throws Exception {
    Call[] calls = {%s};
    run(calls, Integer.parseInt(arguments[0]), %s::load, arguments[1]);
  }
}
"""


def verdict_from(line: str, folder: Path) -> dict[str, Any]:
    outcome, _, words = line.partition(" ")
    if outcome == "returns":
        return {"accepts": True, "returns": words}
    # The full interpreter puts its traceback before the cause.
    words = re.sub(r"The following operation failed.*RuntimeError: ", "", words)
    words = portable(re.split(r" Exception raised from| Debug info for", words)[0], folder)
    return {"accepts": False, "message": words[:LONGEST_MESSAGE].strip()}


def call_from_java(runtime: Runtime, calls: dict[Path, str], folder: Path) -> list[dict[str, Any]]:
    """The verdict on each saved model, with its call: a Java expression of `module`."""
    rows = (f"new Call({json.dumps(str(file))}, module -> {call})" for file, call in calls.items())
    loader = "LiteModuleLoader" if runtime.is_lite else "org.pytorch.Module"
    (folder / "Calls.java").write_text(CALLS % (",\n".join(rows), loader))
    classes = ["-cp", f"{runtime.class_path}:{folder}"]
    sources = [HERE / "App.java", folder / "Calls.java"]
    subprocess.run(["javac", *classes, "-d", folder, *sources], check=True)

    answers = folder / "answers.txt"
    verdicts: list[dict[str, Any]] = []
    while len(verdicts) < len(calls):
        answers.unlink(missing_ok=True)
        run = subprocess.run(
            ["java", "-XX:+SuppressFatalErrorMessage", *classes, "Calls"]
            + [str(len(verdicts)), str(answers)],
            cwd=folder,
            env=runtime.environment,
            capture_output=True,
            timeout=SECONDS_PER_RUN,
            check=False,
        )
        if run.returncode > 0:
            sys.exit(f"the binding does not start:\n{run.stderr.decode(errors='replace')}")
        verdicts += [verdict_from(line, folder) for line in answers.read_text().splitlines()]
        if len(verdicts) < len(calls):
            verdicts.append({"accepts": False, "message": "the process crashes"})
    return verdicts
