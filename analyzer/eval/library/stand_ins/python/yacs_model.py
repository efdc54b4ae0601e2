"""yacs."""

import ast
import copy
import os
from typing import Any

from _host import is_known, is_unknown, like, some_text, unknown
from importlib_model import load_source
from yaml_model import safe_load


class CfgNode(dict[Any, Any]):
    IMMUTABLE = "__immutable__"
    NEW_ALLOWED = "__new_allowed__"
    _is_frozen = False
    _allows_new = False
    _deprecated: Any = ()
    _renamed: Any = ()

    def __init__(self, init_dict: Any = None, key_list: Any = None, new_allowed: bool = False):
        if is_unknown(init_dict):
            self.update(init_dict)
            object.__setattr__(self, "_unread", init_dict)
        elif init_dict is not None:
            for key, value in init_dict.items():
                is_node = not is_unknown(value) and isinstance(value, dict)
                self[key] = type(self)(value) if is_node else copy.deepcopy(value)
        if new_allowed:
            object.__setattr__(self, "_allows_new", True)

    # What it was made from, if that is not known.
    _unread: Any = None

    def __getattr__(self, name: str) -> Any:
        if is_unknown(self._unread) and not is_known(name in self):
            return self._unread[name]
        if name in self:
            return self[name]
        raise AttributeError(name)

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_frozen:
            raise AttributeError(f"Attempted to set {name}, but CfgNode is immutable")
        self[name] = value

    def __str__(self) -> str:
        return some_text()

    def dump(self, **options: Any) -> str:
        return some_text()

    def _nodes(self) -> Any:
        return [v for v in self.values() if not is_unknown(v) and isinstance(v, CfgNode)]

    def _set_throughout(self, name: str, value: bool) -> None:
        object.__setattr__(self, name, value)
        for node in self._nodes():
            node._set_throughout(name, value)

    def freeze(self) -> None:
        self._set_throughout("_is_frozen", True)

    def defrost(self) -> None:
        self._set_throughout("_is_frozen", False)

    def is_frozen(self) -> bool:
        return self._is_frozen

    def set_new_allowed(self, is_new_allowed: bool) -> None:
        self._set_throughout("_allows_new", is_new_allowed)

    def is_new_allowed(self) -> bool:
        return self._allows_new

    def clone(self) -> Any:
        return copy.deepcopy(self)

    def register_deprecated_key(self, key: str) -> None:
        object.__setattr__(self, "_deprecated", (*self._deprecated, key))

    def register_renamed_key(self, old_name: str, new_name: str, message: Any = None) -> None:
        object.__setattr__(self, "_renamed", (*self._renamed, old_name))

    def key_is_deprecated(self, full_key: str) -> bool:
        return full_key in self._deprecated

    def key_is_renamed(self, full_key: str) -> bool:
        return full_key in self._renamed

    @classmethod
    def load_cfg(cls, source: Any) -> Any:
        name = "" if is_unknown(source) or isinstance(source, str) else source.name
        if is_known(name) and os.path.splitext(name)[1] == ".py":
            return cls(load_source("yacs.config.override", name).cfg)
        return cls(safe_load(source))

    def merge_from_file(self, cfg_filename: Any) -> None:
        with open(cfg_filename) as file:
            self.merge_from_other_cfg(self.load_cfg(file))

    def merge_from_other_cfg(self, cfg_other: Any) -> None:
        self._merge(cfg_other, self, "")

    def merge_from_list(self, cfg_list: Any) -> None:
        if not is_known(cfg_list) or not all(map(is_known, cfg_list[0::2])):
            self._forget(unknown("which settings this list replaces is not known"))
            return
        assert len(cfg_list) % 2 == 0, "Override list has odd length"
        for full_key, value in zip(cfg_list[0::2], cfg_list[1::2], strict=True):
            if self.key_is_deprecated(full_key):
                continue
            node = self
            *path, key = full_key.split(".")
            for step in path:
                node = node[step]
            assert key in node, f"Non-existent key: {full_key}"
            node[key] = _fitted(self._decode_cfg_value(value), node[key], full_key)

    def _forget(self, unread: Any) -> None:
        """What we did not read may have replaced any setting."""
        for key, value in list(self.items()):
            if not is_unknown(value) and isinstance(value, CfgNode):
                value._forget(unread[key])
            else:
                self[key] = unread[key]
        if self._allows_new:
            self.update(unread)
            object.__setattr__(self, "_unread", unread)

    def _merge(self, other: Any, root: "CfgNode", prefix: str) -> None:
        if is_unknown(other) or is_unknown(other._unread):
            self._forget(other if is_unknown(other) else other._unread)
            return
        if not is_known(other):
            self._forget(unknown("not every setting that this merges is known"))
        for key, given in other.items():
            full_key = f"{prefix}{key}"
            value = self._decode_cfg_value(given)
            if key in self:
                old = self[key]
                if not is_unknown(old) and isinstance(old, CfgNode) and value is not None:
                    old._merge(value, root, full_key + ".")
                else:
                    self[key] = _fitted(value, old, full_key)
            elif self._allows_new:
                self[key] = value
            elif not root.key_is_deprecated(full_key):
                raise KeyError(f"Non-existent config key: {full_key}")

    @classmethod
    def _decode_cfg_value(cls, value: Any) -> Any:
        if is_unknown(value):
            return value
        if isinstance(value, dict):
            return cls(value)
        if not isinstance(value, str):
            return copy.deepcopy(value)
        try:
            return ast.literal_eval(value)
        except (ValueError, SyntaxError):
            return value


def _fitted(value: Any, old: Any, full_key: str) -> Any:
    if is_unknown(value) or is_unknown(old) or type(value) is type(old):
        return value
    if value is None or old is None:
        return value
    if isinstance(value, (tuple, list)) and isinstance(old, (tuple, list)):
        return like(type(old)(value), value)
    raise ValueError(f"Type mismatch for config key: {full_key}")


def load_cfg(source: Any) -> Any:
    return CfgNode.load_cfg(source)
