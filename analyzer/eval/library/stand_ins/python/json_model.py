"""The module `json`."""

from typing import Any

from _host import is_known, is_unknown, parse, some_text, unknown
from io_model import text_in


class JSONDecodeError(ValueError):
    pass


def _with_hooks(value: Any, on_pairs: Any) -> Any:
    if isinstance(value, list):
        return [_with_hooks(item, on_pairs) for item in value]
    if isinstance(value, dict):
        return on_pairs([(key, _with_hooks(item, on_pairs)) for key, item in value.items()])
    return value


def loads(s: Any, object_hook: Any = None, object_pairs_hook: Any = None, **options: Any) -> Any:
    if any(value is not None for name, value in options.items() if name != "strict"):
        return unknown("a JSON decoder of the program's own is not followed")
    documents = parse(text_in(s), "json")
    if is_unknown(documents):
        return documents
    if documents is None:
        raise JSONDecodeError("the text is not JSON")
    if object_pairs_hook is not None:
        return _with_hooks(documents[0], object_pairs_hook)
    if object_hook is not None:
        return _with_hooks(documents[0], lambda pairs: object_hook(dict(pairs)))
    return documents[0]


load = loads


def _written(value: Any) -> Any:
    if not is_known(value):
        return some_text(value)
    if value is None:
        return "null"
    if isinstance(value, (bool, int, float)):
        return repr(value).lower()
    if isinstance(value, (list, tuple)):
        return "[" + ", ".join([_written(item) for item in value]) + "]"
    if isinstance(value, dict):
        pairs = [_written(str(key)) + ": " + _written(item) for key, item in value.items()]
        return "{" + ", ".join(pairs) + "}"
    if isinstance(value, str) and value.isascii() and value.isprintable():
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    return some_text()


def dumps(obj: Any, **options: Any) -> Any:
    """Only the plain form is worth writing, since programs read it back to copy their settings."""
    return some_text() if options else _written(obj)


def dump(obj: Any, fp: Any, **options: Any) -> None:
    fp.write(dumps(obj, **options))
