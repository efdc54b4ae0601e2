"""ruamel.yaml, which reads YAML 1.2."""

from typing import Any

from _host import is_unknown, read_text
from pathlib_model import Path
from yaml_model import SafeLoader, dump, load


class _Loader(SafeLoader):
    _rules = "ruamel"
    yaml_constructors = yaml_multi_constructors = yaml_implicit_resolvers = ()


class YAML:
    def __init__(self, *, typ: Any = None, **options: Any) -> None:
        pass

    def load(self, stream: Any) -> Any:
        is_path = not is_unknown(stream) and isinstance(stream, Path)
        return load(read_text(stream) if is_path else stream, _Loader)

    def dump(self, data: Any, stream: Any) -> None:
        dump(data, stream.open("w") if isinstance(stream, Path) else stream)


def safe_load(stream: Any) -> Any:
    return YAML().load(stream)
