"""`tomllib`, and `tomli` and `toml` before it."""

import os
from typing import Any

from _host import is_known, is_unknown, parse, read_text
from io_model import text_in


def loads(s: Any) -> Any:
    documents = parse(text_in(s), "toml")
    return documents if is_unknown(documents) else documents[0]


def load(f: Any) -> Any:
    # Only the package `toml` takes a path.
    is_path = not is_known(f) or isinstance(os.fspath(f), str)
    return loads(read_text(f) if is_path else f)
