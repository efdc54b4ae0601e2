"""Modules found and run by path: `importlib`, `pkgutil`, `runpy` and `torch.hub`."""

import os
import sys
import types
from typing import Any, NamedTuple

from _host import is_known, is_unknown, module_folder, run_file, unknown
from pathlib_model import Path


class SourceFileLoader:
    def __init__(self, fullname: str, path: Any) -> None:
        self.name = fullname
        self.path = path

    def exec_module(self, module: Any) -> None:
        run_file(module, self.path)

    def load_module(self, fullname: Any = None) -> Any:
        return run_file(module_from_spec(spec_from_loader(self.name, self)), self.path)


class ModuleSpec:
    def __init__(self, name: str, loader: Any, *, origin: Any = None, **options: Any) -> None:
        self.name = name
        self.loader = loader
        self.origin = origin


def spec_from_file_location(name: str, location: Any, *, loader: Any = None, **more: Any) -> Any:
    return ModuleSpec(name, loader or SourceFileLoader(name, location), origin=os.fspath(location))


def spec_from_loader(name: str, loader: Any, *, origin: Any = None, **options: Any) -> Any:
    return ModuleSpec(name, loader, origin=getattr(loader, "path", origin))


def module_from_spec(spec: ModuleSpec) -> Any:
    module: Any = types.ModuleType(spec.name if is_known(spec.name) else "<unknown>")
    module.__spec__ = spec
    module.__file__ = spec.origin
    module.__package__ = module.__name__.rpartition(".")[0]
    return module


def _run(name: str, path: Any, names: Any = None) -> Any:
    module = module_from_spec(spec_from_file_location(name, path))
    for key, value in (names or {}).items():
        setattr(module, key, value)
    return run_file(module, path)


def load_source(name: str, pathname: Any) -> Any:
    return _run(name, pathname)


def run_path(path_name: Any, init_globals: Any = None, run_name: Any = None) -> Any:
    return vars(_run(run_name or "<run_path>", path_name, init_globals)).copy()


def load(repo_or_dir: Any, model: str, *args: Any, source: str = "github", **kwargs: Any) -> Any:
    """`torch.hub.load`."""
    if not is_known(source) or source.lower() != "local":
        return unknown("`torch.hub.load` fetches this model from the network")
    for option in ("trust_repo", "force_reload", "verbose", "skip_validation"):
        kwargs.pop(option, None)
    sys.path.insert(0, os.fspath(repo_or_dir))
    entry_points = _run("hubconf", os.path.join(repo_or_dir, "hubconf.py"))
    return getattr(entry_points, model)(*args, **kwargs)


class _Finder:
    def __init__(self, path: str) -> None:
        self.path = path

    def find_spec(self, name: str, target: Any = None) -> Any:
        stem = os.path.join(self.path, name.rpartition(".")[2])
        is_package = not os.path.isfile(stem + ".py")
        return spec_from_file_location(name, stem + ("/__init__.py" if is_package else ".py"))

    def find_module(self, name: str) -> Any:
        return self.find_spec(name).loader


class ModuleInfo(NamedTuple):
    module_finder: Any
    name: str
    ispkg: bool


def iter_modules(path: Any = None, prefix: str = "") -> Any:
    if path is None or is_unknown(path):
        return unknown("the modules on the search path are not listed")
    found = []
    for folder in path:
        names = os.listdir(folder)
        finder = _Finder(folder)
        if not is_known(names):
            return (ModuleInfo(finder, name, name == "") for name in names)
        for name in names:
            if name.endswith(".py"):
                if name != "__init__.py":
                    found.append(ModuleInfo(finder, prefix + name[:-3], False))
            elif "." not in name and os.path.isfile(f"{folder}/{name}/__init__.py"):
                found.append(ModuleInfo(finder, prefix + name, True))
    return iter(found)


def walk_packages(path: Any = None, prefix: str = "", onerror: Any = None) -> Any:
    for found in iter_modules(path, prefix):
        yield found
        if is_known(found.ispkg) and found.ispkg:
            folder = os.path.join(found.module_finder.path, found.name.rpartition(".")[2])
            yield from walk_packages([folder], found.name + ".")


class _Given:
    def __init__(self, value: Any) -> None:
        self._value = value

    def __enter__(self) -> Any:
        return self._value

    def __exit__(self, *exception: Any) -> None:
        pass


def files(anchor: Any) -> Any:
    return Path(module_folder(anchor))


def as_file(resource: Any) -> Any:
    return _Given(resource)


def path(package: Any, resource: str) -> Any:
    return _Given(files(package) / resource)


def open_text(package: Any, resource: str, *encoding: Any, **options: Any) -> Any:
    return (files(package) / resource).open()


def read_text(package: Any, resource: str, *encoding: Any, **options: Any) -> Any:
    return (files(package) / resource).read_text()


def get_data(package: Any, resource: str) -> Any:
    return (files(package) / resource).read_bytes()


def resource_filename(package: Any, resource: str) -> Any:
    return os.path.join(module_folder(package), resource)
