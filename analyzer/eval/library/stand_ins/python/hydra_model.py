"""Hydra 1.3: composing a configuration from its defaults lists, and `instantiate`."""

import functools
import os
import sys
from typing import Any

from _host import (
    as_input,
    attempt,
    calling_file,
    is_known,
    is_unknown,
    like,
    locate,
    module_folder,
    read_text,
    unknown,
)
from omegaconf_model import Container, DictConfig, ListConfig, OmegaConf, SCMode, parse_value

_MODES = {"all": SCMode.DICT, "partial": SCMode.DICT_CONFIG, "object": SCMode.INSTANTIATE}
_OWN_KEYS = ("_target_", "_convert_", "_recursive_", "_partial_", "_args_")


def _is_config(value: Any) -> bool:
    return not is_unknown(value) and isinstance(value, Container)


def get_object(path: Any) -> Any:
    found = locate(path)
    if not is_unknown(found) and found is None:
        raise ImportError(f"Error loading '{path}'")
    return found


get_class = get_method = get_static_method = _locate = get_object


def _converted(value: Any, convert: str) -> Any:
    if convert == "none" or not _is_config(value):
        return value
    return OmegaConf.to_container(value, resolve=True, structured_config_mode=_MODES[convert])


def _build(node: Any, args: Any, convert: str, recursive: bool) -> Any:
    if not _is_config(node):
        return node
    if is_unknown(node._metadata.unread):
        return node._metadata.unread
    if isinstance(node, ListConfig):
        items = [_build(item, (), convert, recursive) for item in node]
        return like(ListConfig(items, parent=node) if convert == "none" else items, node)
    convert = node.get("_convert_", convert)
    recursive = node.get("_recursive_", recursive)
    if "_target_" not in node:
        values = {key: _build(value, (), convert, recursive) for key, value in node.items()}
        kind = OmegaConf.get_type(node)
        if convert == "all" or (convert != "none" and kind is dict):
            return values
        return kind(**values) if convert == "object" else DictConfig(values, parent=node)

    def argument(value: Any) -> Any:
        return _converted(_build(value, (), convert, recursive) if recursive else value, convert)

    is_partial = node.get("_partial_", False)
    names = [key for key in node if key not in _OWN_KEYS and (key in node or not is_partial)]
    kwargs = {key: argument(node[key]) for key in names}
    args = args or argument(node.get("_args_", ()))
    name = node["_target_"]
    is_name = is_unknown(name) or isinstance(name, str)
    target = attempt(name, get_object, name) if is_name else name
    return functools.partial(target, *args, **kwargs) if is_partial else target(*args, **kwargs)


def instantiate(config: Any, *args: Any, **kwargs: Any) -> Any:
    if is_unknown(config):
        return config(*args, **kwargs)
    if config is None:
        return None
    config = config.copy() if isinstance(config, Container) else OmegaConf.create(config)
    if isinstance(config, ListConfig):
        return _build(config, (), kwargs.get("_convert_", "none"), kwargs.get("_recursive_", True))
    config._set_flag(["struct", "readonly"], [False, False])
    config.merge_with(kwargs)
    return _build(config, args, "none", True)


call = instantiate


def to_absolute_path(path: str) -> str:
    return os.path.abspath(path)


def get_original_cwd() -> str:
    return os.getcwd()


_stored: dict[str, Any] = {}
_folders: list[Any] = []


class ConfigStore:
    @staticmethod
    def instance() -> "ConfigStore":
        return ConfigStore()

    def store(
        self, name: str, node: Any, group: Any = None, package: Any = None, provider: Any = None
    ) -> None:
        _stored[os.path.join(group or "", name).removesuffix(".yaml")] = (node, package)


def _dotted(*parts: str) -> str:
    """Joins packages. What follows `_global_` starts at the root."""
    whole = ".".join(parts).replace("/", ".").rpartition("_global_")[2]
    return ".".join(part for part in whole.split(".") if part not in ("", "_here_"))


def _package_in_header(text: str) -> Any:
    for line in text.split("\n", 20):
        words = line.replace("#", "# ", 1).split()
        if words[:2] == ["#", "@package"]:
            return words[2]
        if words and words[0] != "#":
            break
    return None


class _Composition:
    def __init__(self, folder: Any) -> None:
        self.folder = folder
        # The option of each group, where something overrides the defaults list.
        self.choices: dict[str, Any] = {}
        # Each configuration with its package, the last to be merged first.
        self.parts: list[tuple[str, Any]] = []

    def is_group(self, name: str) -> bool:
        if any(key.startswith(name + "/") for key in _stored):
            return True
        is_folder = os.path.isdir(os.path.join(self.folder, name))
        return is_known(is_folder) and is_folder

    def load(self, path: str) -> Any:
        """A configuration, and the package that it names for itself."""
        path = path.removesuffix(".yaml")
        file = os.path.join(self.folder, path + ".yaml")
        if path in _stored and not is_known(os.path.isfile(file)):
            return OmegaConf.create(_stored[path][0]), _stored[path][1]
        text = read_text(file)
        if is_unknown(text):
            return text, None
        return OmegaConf.create(text), _package_in_header(text)

    def add(self, path: str, package: str, is_placed: bool, more: Any = ()) -> None:
        config, own_package = self.load(path)
        group = os.path.dirname(path)
        if own_package is not None and not is_placed:
            package = _dotted(own_package.replace("_group_", group))
        if is_unknown(config) or isinstance(config, ListConfig):
            self.parts.append((package, config))
            return
        entries = OmegaConf.to_container(config._content.pop("defaults", None)) or []
        if "_self_" not in entries:
            entries.append("_self_")
        # Hydra reads the list backwards, so that an `override` is met before what it overrides.
        for entry in entries:
            if isinstance(entry, dict):
                self.note_override(group, entry)
        for entry in reversed([*entries, *more]):
            if entry == "_self_":
                self.parts.append((package, config))
            elif isinstance(entry, dict):
                self.add_group(group, package, *next(iter(entry.items())))
            else:
                name, _, place = entry.partition("@")
                inner = _dotted(package, place or os.path.dirname(name))
                self.add(os.path.join(group, name).lstrip("/"), inner, bool(place))

    def note_override(self, parent: str, entry: Any) -> None:
        for key, option in entry.items():
            if key.startswith("override "):
                self.choices.setdefault(os.path.join(parent, key.split()[-1]).lstrip("/"), option)

    def add_group(self, parent: str, package: str, key: str, option: Any) -> None:
        *keywords, written = key.split()
        name, _, place = written.partition("@")
        group = os.path.join(parent, name).lstrip("/")
        if "override" in keywords or group.partition("/")[0] == "hydra":
            return
        package = _dotted(package, place or name)
        option = self.choices.get(f"{group}@{package}", option)
        if package == _dotted(group):
            option = self.choices.get(group, option)
        for each in reversed(option if isinstance(option, list) else [option]):
            if each is None:
                continue
            if each == "???" or "${" in str(each):
                self.parts.append((package, unknown(f"the option of `{group}` is not known")))
            elif "optional" not in keywords or not is_unknown(self.load(f"{group}/{each}")[0]):
                self.add(f"{group}/{each}", package, bool(place))

    def compose(self, name: Any, overrides: Any) -> Any:
        added, edits = [], []
        for override in overrides:
            key, _, text = override.partition("=")
            path = key.lstrip("+~")
            value = like(parse_value(text), override)
            if not self.is_group(path.partition("@")[0]):
                edits.append((key, path, value))
            elif key.startswith("+"):
                added.append({path: value})
            else:
                self.choices[path] = None if key.startswith("~") else value
        if name is None:
            name = "_empty_"
            _stored[name] = ({}, None)
        self.add(name, _dotted(os.path.dirname(name)), False, added)
        merged = DictConfig({})
        for package, config in reversed(self.parts):
            for step in reversed(package.split(".") if package else []):
                config = {step: config}
            merged.merge_with(config)
        if is_unknown(merged._metadata.unread):
            return merged._metadata.unread
        for key, path, value in edits:
            if key.startswith("~"):
                holder, _, last = path.rpartition(".")
                del OmegaConf.select(merged, holder)[last]
            else:
                OmegaConf.update(merged, path, value)
        merged._content.pop("hydra", None)
        OmegaConf.set_struct(merged, True)
        return merged


def _composed(folder: Any, name: Any, overrides: Any) -> Any:
    if not is_known(name) or not is_known(overrides) or not all(map(is_known, overrides)):
        return unknown("the configuration's name or overrides are not known")
    return _Composition(folder).compose(name, overrides)


def compose(config_name: Any = None, overrides: Any = None, **options: Any) -> Any:
    if not _folders:
        return unknown("where Hydra was initialised is not known")
    return _composed(_folders[-1], config_name, [] if overrides is None else overrides)


class initialize_config_dir:
    def __init__(self, config_dir: Any, *more: Any, **options: Any) -> None:
        _folders.append(config_dir)

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: Any) -> None:
        _folders.pop()


def _beside_caller(config_path: Any) -> Any:
    return os.path.join(os.path.dirname(calling_file()), config_path or ".")


def initialize(config_path: Any = ".", *more: Any, **options: Any) -> Any:
    return initialize_config_dir(_beside_caller(config_path))


def initialize_config_module(config_module: str, *more: Any, **options: Any) -> Any:
    return initialize_config_dir(module_folder(config_module))


def _mark_inputs(config: Any, prefix: str) -> None:
    """Any setting may be replaced on the command line."""
    for key, value in list(config._content.items()):
        if not _is_config(value):
            config._content[key] = as_input(value, f"{prefix}{key}", str)
        elif isinstance(value, DictConfig):
            _mark_inputs(value, f"{prefix}{key}.")


def _from_command_line(folder: Any, name: Any) -> Any:
    words = sys.argv[1:]
    if not is_known(words):
        config = _composed(folder, name, [])
        if _is_config(config):
            _mark_inputs(config, "")
        return config
    overrides = []
    while words:
        word = words.pop(0)
        flag, _, value = word.partition("=")
        if flag in ("--config-name", "-cn"):
            name = value or words.pop(0)
        elif flag in ("--config-path", "-cp"):
            folder = _beside_caller(value or words.pop(0))
        elif flag.startswith("-"):
            return unknown(f"Hydra's option `{flag}` is not modelled")
        else:
            overrides.append(word)
    return _composed(folder, name, overrides)


def main(config_path: Any = ".", config_name: Any = None, version_base: Any = None) -> Any:
    folder = _beside_caller(config_path)

    def decorate(task: Any) -> Any:
        @functools.wraps(task)
        def run(cfg_passthrough: Any = None) -> Any:
            is_given = is_unknown(cfg_passthrough) or cfg_passthrough is not None
            return task(cfg_passthrough if is_given else _from_command_line(folder, config_name))

        return run

    return decorate
