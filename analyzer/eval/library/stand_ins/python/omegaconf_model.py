"""OmegaConf 2.3. A value is kept as it was given, so that it keeps its origin."""

import contextlib
import copy
import dataclasses
import enum
import os
import re
import sys
import typing
from collections.abc import Mapping, MutableMapping, MutableSequence, Sequence
from typing import Any

from _host import give_up, is_known, is_unknown, like, parse, read_text, some_text, unknown
from io_model import IOBase, TextIOWrapper, text_in
from yaml_model import SafeLoader

MISSING: Any = "???"
_UNSET: Any = object()
# The innermost `${...}`, which may hold a pair of braces of its own.
_INTERPOLATION = r"(?<!\\)\$\{((?:[^${}]|\$(?!\{)|\{[^{}]*\})*)\}"


class OmegaConfBaseException(Exception):
    pass


class MissingMandatoryValue(OmegaConfBaseException):
    pass


class ValidationError(OmegaConfBaseException, ValueError):
    pass


class ReadonlyConfigError(OmegaConfBaseException):
    pass


class InterpolationKeyError(OmegaConfBaseException, ValueError):
    pass


class ConfigAttributeError(OmegaConfBaseException, AttributeError):
    pass


class ConfigKeyError(OmegaConfBaseException, KeyError):
    pass


class SCMode(enum.Enum):
    DICT = 1
    DICT_CONFIG = 2
    INSTANTIATE = 3


class _Loader(SafeLoader):
    _rules = "omegaconf"
    yaml_constructors = yaml_multi_constructors = yaml_implicit_resolvers = ()


def II(interpolation: str) -> Any:
    return "${" + interpolation + "}"


def SI(interpolation: str) -> Any:
    return interpolation


def _is_text(value: Any) -> bool:
    return is_known(value) and isinstance(value, str)


def _is_missing(value: Any) -> bool:
    return _is_text(value) and value == "???"


def _is_interpolation(value: Any) -> bool:
    return _is_text(value) and "${" in value


def _is_a(value: Any, kind: Any) -> bool:
    return not is_unknown(value) and isinstance(value, kind)


def _is_structured(value: Any) -> bool:
    return not is_unknown(value) and dataclasses.is_dataclass(value)


def _without_none(annotation: Any) -> Any:
    options = typing.get_args(annotation)
    return options[0] if len(options) == 2 and options[1] is type(None) else annotation


def _converted(value: Any, annotation: Any) -> Any:
    """A field of a structured config turns what it is given into its own type."""
    if is_unknown(value) or value is None or _is_missing(value) or _is_interpolation(value):
        return value
    if is_unknown(annotation):
        return annotation
    if annotation is bool and isinstance(value, str):
        return like(value.lower() in ("yes", "y", "on", "true", "1"), value)
    if annotation in (int, float, str, bool) and type(value) is not annotation:
        if annotation is int and isinstance(value, (float, bool)):
            raise ValidationError("the value is no int")
        return like(annotation(value), value)
    is_enum = isinstance(annotation, type) and issubclass(annotation, enum.Enum)
    if is_enum and isinstance(value, str):
        return annotation[value.removeprefix(annotation.__name__ + ".")]
    return value


class _Metadata:
    def __init__(self) -> None:
        self.object_type: Any = None
        self.flags: dict[str, Any] = {}
        # The annotation of each field, and that of any other key or item.
        self.field_types: dict[str, Any] = {}
        self.element_type: Any = None
        # What was merged in without being read. It may have replaced anything.
        self.unread: Any = None


class Node:
    def __getattr__(self, name: str) -> Any:
        if name.endswith("__") or not name.startswith(("_", "sort", "remove", "clear", "reverse")):
            raise AttributeError(name)
        return unknown(f"`{name}` of OmegaConf's nodes is not modelled")


class Container(Node):
    _content: Any
    _parent: Any
    _metadata: _Metadata

    def _start(self, content: Any, parent: Any, flags: Any) -> None:
        object.__setattr__(self, "_content", content)
        object.__setattr__(self, "_parent", parent)
        object.__setattr__(self, "_metadata", _Metadata())
        self._metadata.flags.update(flags or {})

    def _get_flag(self, name: str) -> Any:
        value = self._metadata.flags.get(name)
        return self._parent._get_flag(name) if value is None and self._parent is not None else value

    def _set_flag(self, flags: Any, values: Any) -> None:
        is_one = isinstance(flags, str)
        self._metadata.flags.update(
            [(flags, values)] if is_one else zip(flags, values, strict=True)
        )

    def _get_root(self) -> Any:
        return self if self._parent is None else self._parent._get_root()

    def _keys(self) -> Any:
        return list(self._content) if isinstance(self, DictConfig) else range(len(self._content))

    def _copied(self, parent: Any) -> Any:
        made = like(object.__new__(type(self)), self)
        made._start(self._content.copy(), parent, None)
        object.__setattr__(made, "_metadata", copy.copy(self._metadata))
        made._metadata.flags = dict(self._metadata.flags)
        for key in self._keys():
            if _is_a(self._content[key], Container):
                made._content[key] = self._content[key]._copied(made)
        return made

    def copy(self, memo: Any = None) -> Any:
        return self._copied(self._parent)

    __copy__ = __deepcopy__ = copy

    def _wrapped(self, key: Any, value: Any) -> Any:
        """What it holds when it is given this value."""
        if is_unknown(value):
            return value
        if isinstance(value, Container):
            return value._copied(self)
        annotation = self._metadata.field_types.get(key, self._metadata.element_type)
        is_typed = is_unknown(annotation) or annotation is not None
        if is_typed and not is_unknown(annotation):
            annotation = _without_none(annotation)
        if isinstance(value, (dict, list, tuple)):
            inner = typing.get_args(annotation) if is_typed else ()
            item_type = inner if is_unknown(inner) else (inner[-1] if inner else None)
            kind = DictConfig if isinstance(value, dict) else ListConfig
            made = kind(value, parent=self, element_type=None if item_type is ... else item_type)
            return like(made, value)
        if isinstance(value, (bool, int, float, str)):
            return _converted(value, annotation) if is_typed else value
        return DictConfig(value, parent=self) if _is_structured(value) else value

    def _require_writable(self) -> None:
        if self._get_flag("readonly"):
            raise ReadonlyConfigError("Cannot change read-only config container")

    def _resolved(self, key: Any) -> Any:
        if is_unknown(self._metadata.unread):
            return self._metadata.unread[key]
        value = self._content[key]
        if not _is_text(value):
            return value
        if value == "???":
            raise MissingMandatoryValue(f"Missing mandatory value: {key}")
        return _interpolated(self, key, value) if "${" in value else value

    def _shown(self, key: Any) -> Any:
        return "???" if _is_missing(self._content[key]) else self._resolved(key)

    def __len__(self) -> int:
        unread = self._metadata.unread
        return len(unread if is_unknown(unread) else self._content)

    def __delitem__(self, key: Any) -> None:
        del self._content[key]

    def __eq__(self, other: Any) -> Any:
        return _plain(self, True) == _plain(other, True)

    def __str__(self) -> str:
        return str(_plain(self, False))

    __repr__ = __str__

    def merge_with(self, *others: Any) -> None:
        for other in others:
            _merge(self, other if _is_a(other, Container) else OmegaConf.create(other))

    def merge_with_dotlist(self, dotlist: Any) -> None:
        self.merge_with(OmegaConf.from_dotlist(dotlist))

    def merge_with_cli(self) -> None:
        self.merge_with(OmegaConf.from_cli())


BaseContainer = Container


class DictConfig(Container, MutableMapping[Any, Any], Mapping[Any, Any]):
    def __init__(
        self,
        content: Any,
        key: Any = None,
        parent: Any = None,
        *,
        element_type: Any = None,
        flags: Any = None,
        **types: Any,
    ) -> None:
        self._start({}, parent, flags)
        self._metadata.element_type = element_type
        self._metadata.object_type = dict
        if is_unknown(content):
            self._metadata.unread = content
            return
        if isinstance(content, DictConfig):
            object.__setattr__(self, "_metadata", content._copied(None)._metadata)
            self._metadata.flags.update(flags or {})
            content = content._content
        elif _is_structured(content):
            content = self._fields_of(content)
        for name, value in content.items():
            self._content[name] = self._wrapped(name, value)

    def _fields_of(self, record: Any) -> Any:
        cls = record if isinstance(record, type) else type(record)
        self._metadata.object_type = cls
        self._metadata.field_types = typing.get_type_hints(cls)
        values: dict[str, Any] = {}
        for field in dataclasses.fields(cls):
            if record is not cls:
                values[field.name] = getattr(record, field.name, "???")
            elif is_unknown(field.default) or field.default is not dataclasses.MISSING:
                values[field.name] = field.default
            elif field.default_factory is not dataclasses.MISSING:
                values[field.name] = field.default_factory()
            else:
                values[field.name] = "???"
        return values

    def _may_have(self, key: Any) -> Any:
        return is_unknown(self._metadata.unread) or not is_known(key) or key in self._content

    def _require_settable(self, key: Any) -> None:
        self._require_writable()
        is_closed = self._get_flag("struct")
        if self._metadata.object_type is not dict and self._metadata.flags.get("struct") is None:
            is_closed = True
        if is_closed and not self._may_have(key):
            raise ConfigAttributeError(f"Key '{key}' is not in struct")

    def __getattr__(self, key: str) -> Any:
        if not self._may_have(key):
            if key.startswith("_") and not key.endswith("_"):
                return super().__getattr__(key)
            raise ConfigAttributeError(f"Missing key {key}")
        return self._resolved(key)

    def __getitem__(self, key: Any) -> Any:
        if not self._may_have(key):
            raise ConfigKeyError(f"Missing key {key}")
        return self._resolved(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._require_settable(key)
        self._content[key] = self._wrapped(key, value)

    __setattr__ = __setitem__

    def __delattr__(self, key: str) -> None:
        del self._content[key]

    def __contains__(self, key: Any) -> Any:
        if is_unknown(self._metadata.unread):
            return key in self._metadata.unread
        return key in self._content and not _is_missing(self._content[key])

    def get(self, key: Any, default_value: Any = None) -> Any:
        if is_unknown(self._metadata.unread) or key in self:
            return self._resolved(key)
        return default_value

    def pop(self, key: Any, default: Any = _UNSET) -> Any:
        value = self[key] if default is _UNSET else self.get(key, default)
        self._content.pop(key, None)
        return value

    def setdefault(self, key: Any, default: Any = None) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    def update(self, other: Any = (), /, **more: Any) -> None:
        for key, value in dict(other, **more).items():
            self[key] = value

    def keys(self) -> Any:
        unread = self._metadata.unread
        return unread if is_unknown(unread) else self._content.keys()

    def __iter__(self) -> Any:
        return iter(self.keys())

    def values(self) -> Any:
        return [self._resolved(key) for key in self.keys()]

    def items(self) -> Any:
        return [(key, self._resolved(key)) for key in self.keys()]


class ListConfig(Container, MutableSequence[Any], Sequence[Any]):
    def __init__(
        self,
        content: Any,
        key: Any = None,
        parent: Any = None,
        *,
        element_type: Any = None,
        flags: Any = None,
        **types: Any,
    ) -> None:
        self._start([], parent, flags)
        self._metadata.element_type = element_type
        self._metadata.object_type = list
        items = content._content if _is_a(content, ListConfig) else content
        self._content.extend([self._wrapped(None, item) for item in items])

    def __getitem__(self, index: Any) -> Any:
        return list(self)[index] if _is_a(index, slice) else self._resolved(index)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._require_writable()
        if _is_a(index, slice):
            self._content[index] = [self._wrapped(None, item) for item in value]
        else:
            self._content[index] = self._wrapped(None, value)

    def __iter__(self) -> Any:
        return iter([self._resolved(index) for index in self._keys()])

    def __contains__(self, item: Any) -> bool:
        return item in list(self)

    def __add__(self, other: Any) -> Any:
        return ListConfig([*self, *other])

    def __radd__(self, other: Any) -> Any:
        return ListConfig([*other, *self])

    def insert(self, index: int, value: Any) -> None:
        self._content.insert(index, self._wrapped(None, value))

    def append(self, value: Any) -> None:
        self._content.append(self._wrapped(None, value))

    def extend(self, values: Any) -> None:
        self._content.extend([self._wrapped(None, value) for value in values])

    def pop(self, index: int = -1) -> Any:
        value = self[index]
        self._content.pop(index)
        return value

    def index(self, value: Any, *bounds: Any) -> int:
        return list(self).index(value, *bounds)

    def count(self, value: Any) -> int:
        return list(self).count(value)


def _merge(into: Any, source: Any) -> None:
    if is_unknown(source) or is_unknown(source._metadata.unread):
        into._metadata.unread = source if is_unknown(source) else source._metadata.unread
        return
    if isinstance(into, ListConfig):
        into._content[:] = [into._wrapped(None, _plain(item, False)) for item in source._content]
        return
    if source._metadata.object_type is not dict:
        into._metadata.object_type = source._metadata.object_type
        into._metadata.field_types = {**into._metadata.field_types, **source._metadata.field_types}
    for key, value in source._content.items():
        old = into._content.get(key)
        if _is_a(value, Container) and _is_interpolation(old):
            old = into._content[key] = into._wrapped(key, into._resolved(key))
        annotation = into._metadata.field_types.get(key, into._metadata.element_type)
        if _is_a(value, DictConfig) and not _is_a(old, Container) and _is_structured(annotation):
            old = into._content[key] = DictConfig(annotation, parent=into)
        if _is_a(value, Container) and _is_a(old, type(value)):
            _merge(old, value)
        elif is_unknown(old) and _is_a(value, DictConfig):
            into._content[key] = old[some_text(key)]
        elif key not in into._content or not _is_missing(value):
            if source._metadata.object_type is dict and into._metadata.object_type is not dict:
                into._require_settable(key)
            into._content[key] = into._wrapped(key, value)


def _plain(value: Any, resolve: bool, mode: Any = SCMode.DICT) -> Any:
    if not _is_a(value, Container):
        return value
    if is_unknown(value._metadata.unread):
        return value._metadata.unread
    kind = value._metadata.object_type
    if kind not in (dict, list) and mode is SCMode.DICT_CONFIG:
        return value

    def item(key: Any) -> Any:
        return _plain(value._shown(key) if resolve else value._content[key], resolve, mode)

    if kind is list:
        return like([item(index) for index in value._keys()], value)
    items = {key: item(key) for key in value._keys()}
    return kind(**items) if kind is not dict and mode is SCMode.INSTANTIATE else items


def _steps(path: str) -> list[str]:
    return path.replace("]", "").replace("[", ".").strip(".").split(".")


def _select(start: Any, path: str, default: Any = _UNSET) -> Any:
    found = start
    for step in _steps(path) if path.strip(".") else ():
        if is_unknown(found):
            found = found[step]
        elif isinstance(found, ListConfig) and -len(found) <= int(step) < len(found):
            found = found[int(step)]
        elif isinstance(found, DictConfig) and (
            is_unknown(found._metadata.unread) or step in found
        ):
            found = found[step]
        elif default is _UNSET:
            raise InterpolationKeyError(f"Interpolation key '{path}' not found")
        else:
            return default
    return found


def _referred(holder: Any, path: str, default: Any = _UNSET) -> Any:
    """A path with leading dots starts at the holder or above it, and any other at the root."""
    dots = len(path) - len(path.lstrip("."))
    for _ in range(1, dots):
        holder = holder._parent
    return _select(holder if dots else holder._get_root(), path, default)


def parse_value(text: Any) -> Any:
    """A value as the grammars of OmegaConf and Hydra spell it, which is nearly YAML 1.2."""
    if not _is_text(text):
        return text
    text = text.strip()
    if text.startswith("{"):
        text = re.sub(r"([{,]\s*\w+):(?! )", r"\1: ", text)
    is_structure = text.startswith(("[", "{", "'", '"'))
    if not is_structure and not re.fullmatch(r"[-+.\w]+", text):
        return text
    documents = parse(text, "ruamel")
    if is_unknown(documents) or documents:
        return documents if is_unknown(documents) else documents[0]
    return unknown("this value is not understood")


_resolvers: dict[str, Any] = {}


def _call_resolver(holder: Any, name: str, arguments: list[Any]) -> Any:
    if name == "oc.select":
        return _referred(holder, *arguments)
    if name in ("oc.env", "env") and len(arguments) > 1:
        return os.getenv(arguments[0], None if arguments[1] is None else str(arguments[1]))
    if name in ("oc.env", "env"):
        return os.environ[arguments[0]]
    if name == "oc.decode":
        return parse_value(arguments[0])
    if name == "oc.create":
        return OmegaConf.create(arguments[0])
    if name in _resolvers:
        return _resolvers[name](*arguments)
    if name == "now":
        return some_text()
    return unknown(f"the resolver `{name}` is not known")


def _interpolated(holder: Any, key: Any, text: str) -> Any:
    # Each interpolation, from the innermost, is replaced by a mark that stands for its value.
    values: list[Any] = []

    def filled(part: str) -> Any:
        if re.fullmatch(r"\0\d+\0", part):
            return values[int(part[1:-1])]
        return re.sub(r"\0(\d+)\0", lambda mark: str(values[int(mark[1])]), part)

    def argument(part: str) -> Any:
        part = part.strip()
        if "\0" not in part:
            return parse_value(part)
        return str(filled(part[1:-1])) if part[0] in "'\"" else filled(part)

    def marked(match: Any) -> str:
        name, is_call, rest = match[1].strip().partition(":")
        name = filled(name)
        if not is_known(name):
            value = unknown("the name in this interpolation is not known")
        elif is_call:
            parts = re.findall(r"""(?:'[^']*'|"[^"]*"|\[.*\]|\{.*\}|[^,])+""", rest)
            value = _call_resolver(holder, name, [argument(part) for part in parts])
        else:
            value = _referred(holder, name)
        values.append(value)
        return f"\0{len(values) - 1}\0"

    while re.search(_INTERPOLATION, text):
        text = re.sub(_INTERPOLATION, marked, text)
    value = filled(text.replace("\\${", "${"))
    return value if _is_a(value, Container) else holder._wrapped(key, value)


def _update(cfg: Any, path: str, value: Any, merge: bool) -> None:
    *steps, last = _steps(path)
    for step in steps:
        if isinstance(cfg, ListConfig):
            cfg = cfg[int(step)]
            continue
        inner = cfg.get(step)
        if is_unknown(inner):
            return
        if not isinstance(inner, Container):
            cfg._content[step] = DictConfig({}, parent=cfg)
        cfg = cfg[step]
    key: Any = int(last) if isinstance(cfg, ListConfig) else last
    old = cfg._content[key] if isinstance(cfg, ListConfig) else cfg._content.get(key)
    if merge and _is_a(old, DictConfig) and _is_a(value, (dict, DictConfig)):
        old.merge_with(value)
    else:
        cfg._content[key] = cfg._wrapped(key, value)


class OmegaConf:
    @staticmethod
    def create(obj: Any = _UNSET, parent: Any = None, flags: Any = None) -> Any:
        if is_unknown(obj):
            return obj
        if isinstance(obj, str):
            obj = _Loader(obj).get_single_data()
            return OmegaConf.create({obj: None} if _is_text(obj) else obj, parent, flags)
        if isinstance(obj, (list, tuple, ListConfig)):
            return ListConfig(obj, parent=parent, flags=flags)
        return DictConfig({} if obj is _UNSET or obj is None else obj, parent=parent, flags=flags)

    structured = create

    @staticmethod
    def load(file_: Any) -> Any:
        return OmegaConf.create(text_in(file_) if _is_a(file_, IOBase) else read_text(file_))

    @staticmethod
    def from_dotlist(dotlist: Any) -> Any:
        if not is_known(dotlist) or not all(map(is_known, dotlist)):
            return unknown("the settings in this list are not known")
        cfg = DictConfig({})
        for item in dotlist:
            path, _, text = item.partition("=")
            _update(cfg, path, like(_Loader(text).get_single_data(), item), merge=True)
        return cfg

    @staticmethod
    def from_cli(args_list: Any = None) -> Any:
        words = sys.argv[1:] if args_list is None else args_list
        # As with argparse, the script is taken to be run with no options.
        return OmegaConf.from_dotlist(words if is_known(words) or is_unknown(words) else [])

    @staticmethod
    def merge(*configs: Any) -> Any:
        for config in configs:
            if is_unknown(config):
                return config
        merged = OmegaConf.create(configs[0])
        merged.merge_with(*configs[1:])
        return merged

    unsafe_merge = merge

    @staticmethod
    def to_container(
        cfg: Any, *, resolve: bool = False, structured_config_mode: Any = SCMode.DICT, **more: Any
    ) -> Any:
        if more.get("enum_to_str"):
            give_up("`enum_to_str` is not modelled")
        return _plain(cfg, resolve, structured_config_mode)

    @staticmethod
    def to_object(cfg: Any) -> Any:
        return _plain(cfg, True, SCMode.INSTANTIATE)

    @staticmethod
    def to_yaml(cfg: Any, **options: Any) -> str:
        return some_text()

    @staticmethod
    def save(config: Any, f: Any, resolve: bool = False) -> None:
        (f if _is_a(f, IOBase) else TextIOWrapper(f, "w")).write(some_text())

    @staticmethod
    def resolve(cfg: Any) -> None:
        for key in () if is_unknown(cfg) else cfg._keys():
            if _is_interpolation(cfg._content[key]):
                cfg._content[key] = cfg._wrapped(key, cfg._resolved(key))
            elif _is_a(cfg._content[key], Container):
                OmegaConf.resolve(cfg._content[key])

    @staticmethod
    def select(cfg: Any, key: str, *, default: Any = None, **options: Any) -> Any:
        return _select(cfg, key, default)

    @staticmethod
    def update(cfg: Any, key: str, value: Any = None, *, merge: bool = True, **more: Any) -> None:
        if not is_known(key) and not is_unknown(cfg):
            cfg._metadata.unread = unknown("which setting this replaces is not known")
        elif not is_unknown(cfg):
            _update(cfg, key, value, merge)

    @staticmethod
    def masked_copy(conf: Any, keys: Any) -> Any:
        kept = [keys] if isinstance(keys, str) else keys
        return DictConfig({key: value for key, value in conf._content.items() if key in kept})

    @staticmethod
    def set_struct(conf: Any, value: Any) -> None:
        conf._set_flag("struct", value)

    @staticmethod
    def set_readonly(conf: Any, value: Any) -> None:
        conf._set_flag("readonly", value)

    @staticmethod
    def is_struct(conf: Any) -> Any:
        return conf._get_flag("struct")

    @staticmethod
    def is_readonly(conf: Any) -> Any:
        return conf._get_flag("readonly")

    @staticmethod
    def is_config(obj: Any) -> bool:
        return isinstance(obj, Container)

    @staticmethod
    def is_dict(obj: Any) -> bool:
        return isinstance(obj, DictConfig)

    @staticmethod
    def is_list(obj: Any) -> bool:
        return isinstance(obj, ListConfig)

    @staticmethod
    def is_missing(cfg: Any, key: Any) -> Any:
        return cfg[key] == "???" if is_unknown(cfg) else _is_missing(cfg._content.get(key))

    @staticmethod
    def is_interpolation(node: Any, key: Any) -> bool:
        return _is_interpolation(node._content[key])

    @staticmethod
    def get_type(obj: Any) -> Any:
        return obj._metadata.object_type

    @staticmethod
    def register_new_resolver(name: str, resolver: Any, **options: Any) -> None:
        _resolvers[name] = resolver

    @staticmethod
    def has_resolver(name: str) -> bool:
        return name in _resolvers


@contextlib.contextmanager
def flag_override(config: Any, names: Any, values: Any) -> Any:
    earlier = config._metadata.flags.copy()
    config._set_flag(names, values)
    yield config
    config._metadata.flags = earlier


def open_dict(config: Any) -> Any:
    return flag_override(config, "struct", False)


def read_write(config: Any) -> Any:
    return flag_override(config, "readonly", False)
