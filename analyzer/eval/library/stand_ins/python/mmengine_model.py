"""The configurations of MMEngine, and of MMCV before it."""

import copy
import importlib
import os
from typing import Any

from _host import is_known, is_unknown, like, read_text, run_file, some_text, unknown
from importlib_model import module_from_spec, spec_from_file_location
from json_model import loads
from yaml_model import unsafe_load


def _is_a(value: Any, kind: Any) -> bool:
    return not is_unknown(value) and isinstance(value, kind)


def _converted(value: Any, table: Any) -> Any:
    """A copy in which each dict is of the class `table`."""
    if _is_a(value, dict):
        made = table()
        dict.update(made, {key: _converted(item, table) for key, item in value.items()})
        return made
    if _is_a(value, (list, tuple)):
        return like(type(value)([_converted(item, table) for item in value]), value)
    if _is_a(value, set) and len(value) == 1 and _is_a(next(iter(value)), set):
        # This is how Python reads the placeholder `{{_base_.name}}`.
        inner = next(iter(next(iter(value))))
        is_variable = _is_a(inner, str) and inner.startswith("$")
        return unknown("this setting comes from the environment") if is_variable else inner
    return value


def _merged(new: Any, old: Any) -> Any:
    if not _is_a(new, dict):
        return new
    own = {key: value for key, value in new.items() if key != "_delete_"}
    if new.get("_delete_", False):
        return own
    if is_unknown(old):
        return old
    if isinstance(old, list) and own and all(str(key).isdigit() for key in own):
        return [_merged(own[str(i)], old[i]) if str(i) in own else old[i] for i in range(len(old))]
    if not isinstance(old, dict):
        return own
    return {**old, **{key: _merged(value, old.get(key)) for key, value in own.items()}}


class ConfigDict(dict[Any, Any]):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        if args or kwargs:
            dict.update(self, _converted(dict(*args, **kwargs), ConfigDict))

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"'ConfigDict' object has no attribute '{name}'")
        return self[name]

    def __setitem__(self, name: Any, value: Any) -> None:
        dict.__setitem__(self, name, _converted(value, ConfigDict))

    __setattr__ = __setitem__

    def __delattr__(self, name: str) -> None:
        del self[name]

    def update(self, *args: Any, **kwargs: Any) -> None:
        for key, value in dict(*args, **kwargs).items():
            if _is_a(value, dict) and _is_a(self.get(key), dict):
                self[key].update(value)
            else:
                self[key] = value

    def merge(self, other: Any) -> None:
        dict.update(self, _converted(_merged(other, self), ConfigDict))

    def copy(self) -> Any:
        made = ConfigDict()
        dict.update(made, self)
        return made

    def deepcopy(self) -> Any:
        return copy.deepcopy(self)

    def to_dict(self) -> Any:
        return _converted(self, dict)


def _inherited(path: str, names: Any) -> Any:
    settings: dict[str, Any] = {}
    if not is_known(names):
        return unknown("the bases of this configuration are not known")
    for name in [names] if isinstance(names, str) else names:
        base = _read(os.path.join(os.path.dirname(path), name))
        if is_unknown(base):
            return base
        settings.update(base)
    return _converted(settings, ConfigDict)


def _read(path: Any) -> Any:
    if is_known(path) and path.endswith(".py"):
        module = module_from_spec(spec_from_file_location("<configuration>", path))
        names = vars(run_file(module, path, _base_=lambda bases: _inherited(path, bases))).copy()
    else:
        is_json = is_known(path) and path.endswith(".json")
        names = (loads if is_json else unsafe_load)(read_text(path))
        if _is_a(names, dict):
            names["_base_"] = _inherited(path, names.get("_base_", []))
    if not is_known(names):
        return names if is_unknown(names) else unknown("not all of this configuration is known")
    base = names.pop("_base_", {})
    own = {key: value for key, value in names.items() if not key.startswith("__")}
    return _merged(_converted(own, dict), base)


class Config:
    _cfg_dict: Any
    filename: Any

    def __init__(self, cfg_dict: Any = None, cfg_text: Any = None, filename: Any = None) -> None:
        is_empty = not is_unknown(cfg_dict) and cfg_dict is None
        object.__setattr__(self, "_cfg_dict", _converted({} if is_empty else cfg_dict, ConfigDict))
        object.__setattr__(self, "filename", filename)

    @staticmethod
    def fromfile(filename: Any, *more: Any, import_custom_modules: bool = True, **rest: Any) -> Any:
        settings = _read(os.fspath(filename))
        if is_unknown(settings):
            return settings
        names = (settings.get("custom_imports") or {}).get("imports", [])
        if import_custom_modules:
            for name in [names] if isinstance(names, str) else names:
                importlib.import_module(name)
        return Config(settings, filename=filename)

    def merge_from_dict(self, options: Any, allow_list_keys: bool = True) -> None:
        if not is_known(options):
            object.__setattr__(self, "_cfg_dict", unknown("these overrides are not known"))
            return
        for path, value in options.items():
            for key in reversed(path.split(".")):
                value = {key: value}
            self._cfg_dict.merge(value)

    @property
    def pretty_text(self) -> str:
        return some_text()

    text = pretty_text

    def dump(self, file: Any = None) -> str:
        return some_text()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        return getattr(self._cfg_dict, name)

    def __getitem__(self, name: str) -> Any:
        return self._cfg_dict[name]

    def __setitem__(self, name: str, value: Any) -> None:
        self._cfg_dict[name] = value

    __setattr__ = __setitem__

    def __iter__(self) -> Any:
        return iter(self._cfg_dict)

    def __len__(self) -> int:
        return len(self._cfg_dict)

    def copy(self) -> Any:
        return Config(self._cfg_dict, filename=self.filename)
