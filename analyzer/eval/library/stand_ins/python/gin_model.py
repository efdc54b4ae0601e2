"""gin-config 0.5. Imports are lazy, so a callable finds its bindings by name as it is called."""

import contextlib
import functools
import importlib
import inspect
import os
import re
from ast import literal_eval
from collections.abc import Iterator
from typing import Any

from _host import (
    attempt,
    give_up,
    is_definition,
    is_expression,
    is_known,
    is_trying,
    is_unknown,
    like,
    lines,
    locate,
    module_folder,
    read_text,
    run_imports_naming,
    some_text,
    unknown,
)

REQUIRED = object()
# A string, a comment, a reference with any call of it, or a macro.
_TOKEN = r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|#.*|@([\w./]+)\s*(\(\s*\))?|%([\w./]+)"""
_IMPORT = r"(?:from ([\w.]+) +)?import ([\w.]+)(?: +as (\w+))?"
# Starts the tuple that stands for a reference in a literal.
_MARK = "<gin>"


class _Configurable:
    def __init__(self, selector: str, target: Any) -> None:
        self.selector = selector
        self.target = target
        self.wrapper = target


class _Reference:
    def __init__(self, scoped_selector: str, is_called: bool) -> None:
        self.scoped_selector = scoped_selector
        self.is_called = is_called


class _State:
    def __init__(self) -> None:
        # By the last name of the selector: each scope, selector, parameter and value.
        self.bindings: dict[str, list[tuple[str, str, str, Any]]] = {}
        self.singletons: dict[str, Any] = {}
        # An unknown, if there may be bindings that we did not see.
        self.gap: Any = None
        self.scope: list[str] = []


_state = _State()
_configurables: list[_Configurable] = []
_constants: dict[str, Any] = {"gin.REQUIRED": REQUIRED}
_folders: list[Any] = [""]


def _selects(selector: str, full_name: str) -> bool:
    return ("." + full_name).endswith("." + selector)


def _is_required(value: Any) -> bool:
    return not is_unknown(value) and value is REQUIRED


def _resolved(value: Any) -> Any:
    if is_unknown(value) or not is_known(value):
        return value
    if isinstance(value, _Reference):
        target = _find(value.scoped_selector, [])
        return target() if value.is_called else target
    if type(value) in (list, tuple):
        return like(type(value)(map(_resolved, value)), value)
    if type(value) is dict:
        return like({_resolved(key): _resolved(item) for key, item in value.items()}, value)
    return value


def _bound_to(full_name: str, scope: list[str]) -> dict[str, Any]:
    found = {}
    bindings = _state.bindings.get(full_name.rpartition(".")[2], ())
    for depth in range(len(scope) + 1):
        for place, selector, name, value in bindings:
            if place == "/".join(scope[:depth]) and _selects(selector, full_name):
                found[name] = value
    return found


def _with_bindings(full_name: str, declared: Any, call: Any, args: Any, kwargs: Any) -> Any:
    """`declared` has the parameters that `args` are for."""
    bound = _bound_to(full_name, _state.scope)
    spec = inspect.getfullargspec(declared)
    if is_unknown(spec):
        if bound and args:
            give_up(f"which parameters of `{full_name}` gin supplies is not known")
        names, required = [], []
    else:
        names = spec.args[1:] if isinstance(declared, type) else spec.args
        defaults = [*zip(reversed(spec.args), reversed(spec.defaults or ()), strict=False)]
        defaults += (spec.kwonlydefaults or {}).items()
        required = [name for name, default in defaults if _is_required(default)]
    if not is_known(args):
        return call(*args, **kwargs)

    def supplied(name: str) -> Any:
        if is_unknown(_state.gap):
            return _state.gap[full_name, name]
        value = _resolved(bound.get(name, REQUIRED))
        return unknown(f"gin has no value for `{name}`") if _is_required(value) else value

    given = [supplied(names[at]) if _is_required(arg) else arg for at, arg in enumerate(args)]
    for name in [*bound, *required, *kwargs]:
        if name not in names[: len(args)] and _is_required(kwargs.get(name, REQUIRED)):
            kwargs[name] = supplied(name)
    return call(*given, **kwargs, **(_state.gap if is_unknown(_state.gap) else {}))


def _wrapped(full_name: str, function: Any) -> Any:
    @functools.wraps(function)
    def gin_wrapper(*args: Any, **kwargs: Any) -> Any:
        return _with_bindings(full_name, function, function, args, kwargs)

    return gin_wrapper


def _subclass(full_name: str, cls: Any) -> Any:
    """Calling it makes an instance of `cls` itself, which is left as it was."""
    meta: Any = type(cls)

    class Configured(meta):  # type: ignore[misc]
        def __call__(made, *args: Any, **kwargs: Any) -> Any:
            make = cls if made is subclass else super().__call__
            return _with_bindings(full_name, cls, make, args, kwargs)

    subclass = Configured(cls.__name__, (cls,), {"__module__": cls.__module__})
    return subclass


def _register(target: Any, name: Any, module: Any, may_change: bool) -> Any:
    if is_unknown(target):
        return target
    name = target.__name__ if name is None else name
    if module is None and "." not in name:
        module = target.__module__
    entry = _Configurable(f"{module}.{name}" if module else name, target)
    if not is_definition(target) or not isinstance(target, type):
        entry.wrapper = _wrapped(entry.selector, target)
    elif may_change:
        target.__init__ = _wrapped(entry.selector, target.__init__)  # type: ignore[misc]
    else:
        entry.wrapper = _subclass(entry.selector, target)
    _configurables.append(entry)
    return entry.wrapper


def configurable(name_or_fn: Any = None, module: Any = None, **lists: Any) -> Any:
    if is_unknown(name_or_fn) or callable(name_or_fn):
        return _register(name_or_fn, None, module, may_change=True)
    return lambda target: _register(target, name_or_fn, module, may_change=True)


def external_configurable(
    fn_or_cls: Any, name: Any = None, module: Any = None, **lists: Any
) -> Any:
    return _register(fn_or_cls, name, module, may_change=False)


def register(name_or_fn: Any = None, module: Any = None, **lists: Any) -> Any:
    def decorate(target: Any, name: Any = name_or_fn) -> Any:
        external_configurable(target, name, module)
        return target

    is_target = is_unknown(name_or_fn) or callable(name_or_fn)
    return decorate(name_or_fn, None) if is_target else decorate


def _entry(key: Any) -> Any:
    """By a selector, or by the callable itself. None if there is none."""
    if not isinstance(key, str):
        return next((e for e in _configurables if key is e.target or key is e.wrapper), None)
    if not any(_selects(key, entry.selector) for entry in _configurables):
        run_imports_naming(key.rpartition(".")[2])
    return next((e for e in reversed(_configurables) if _selects(key, e.selector)), None)


def _find(key: Any, outer_scope: list[str]) -> Any:
    scope: list[str] = []
    if isinstance(key, str):
        *scope, key = key.split("/")
    entry, scope = _entry(key), scope or outer_scope
    if entry is None:
        return unknown(f"what gin knows as `{key}` is not known")
    if not scope:
        return entry.wrapper

    def in_scope(*args: Any, **kwargs: Any) -> Any:
        with config_scope(scope):
            return entry.wrapper(*args, **kwargs)

    return in_scope


def get_configurable(key: Any) -> Any:
    found = key if is_unknown(key) else _find(key, _state.scope)
    if is_unknown(found) and is_known(key) and is_trying():
        raise ValueError(f"gin does not know `{key}`")
    return found


def current_scope() -> list[str]:
    return _state.scope[:]


def current_scope_str() -> str:
    return "/".join(_state.scope)


@contextlib.contextmanager
def config_scope(name: Any) -> Iterator[list[str]]:
    outer = _state.scope
    _state.scope = name if isinstance(name, list) else [*outer, *name.split("/")] if name else []
    try:
        yield _state.scope
    finally:
        _state.scope = outer


def _parts(key: str) -> tuple[str, str, str]:
    scope, _, rest = key.lstrip("%").rpartition("/")
    if "." not in rest:
        return key.lstrip("%"), "gin.macro", "value"
    selector, _, name = rest.rpartition(".")
    return scope, selector, name


def bind_parameter(binding_key: Any, value: Any) -> None:
    if not is_known(binding_key):
        _state.gap = unknown("what this binds in gin is not known")
        return
    scope, selector, name = _parts(binding_key) if isinstance(binding_key, str) else binding_key
    bindings = _state.bindings.setdefault(selector.rpartition(".")[2], [])
    bindings.append((scope, selector, name, value))


def query_parameter(binding_key: Any) -> Any:
    if is_known(binding_key) and not is_unknown(_state.gap):
        scope, selector, name = _parts(binding_key)
        for binding in reversed(_state.bindings.get(selector.rpartition(".")[2], ())):
            is_same = _selects(selector, binding[1]) or _selects(binding[1], selector)
            if is_same and (binding[0], binding[2]) == (scope, name):
                is_reference = isinstance(binding[3], _Reference)
                return unknown("gin's references are not modelled") if is_reference else binding[3]
    return unknown("gin has no value for this parameter")


def constant(name: str, value: Any) -> None:
    _constants[name] = value


def constants_from_enum(cls: Any = None, module: Any = None) -> Any:
    if cls is None:
        return lambda given: constants_from_enum(given, module)
    for member in cls:
        constant(f"{module or cls.__module__}.{cls.__name__}.{member.name}", member)
    return cls


def _macro(value: Any = REQUIRED) -> Any:
    return value


def _constant() -> Any:
    name = current_scope_str()
    return next(value for full_name, value in _constants.items() if _selects(name, full_name))


def _singleton(constructor: Any = REQUIRED) -> Any:
    if current_scope_str() not in _state.singletons:
        _state.singletons[current_scope_str()] = constructor()
    return _state.singletons[current_scope_str()]


def _as_literal(token: Any) -> str:
    if token[1] or token[3]:
        return repr((_MARK, token[1] or "%" + token[3], bool(token[2])))
    return "" if token[0].startswith("#") else str(token[0])


class _Parsing:
    """One text in gin's language."""

    def __init__(self) -> None:
        # What its imports have bound, if it has turned on dynamic registration.
        self.modules: dict[str, str] | None = None
        # The selector that heads the indented lines.
        self.block = ""

    def read(self, text_lines: list[str]) -> None:
        statement, first = "", ""
        for line in text_lines:
            first = first if statement else line
            statement += re.sub(_TOKEN, _as_literal, line).rstrip()
            key, has_value, value = statement.partition("=")
            if statement.endswith("\\") or (has_value and not is_expression(value)):
                statement = statement.rstrip("\\") + " "
                continue
            if statement and not statement[0].isspace():
                self.block = ""
            if has_value:
                self.bind(self.block + key.strip(), literal_eval(like(value.strip(), first)))
            elif statement:
                self.declare(statement.strip())
            statement = ""
        if statement:
            give_up("this gin configuration is not understood")

    def declare(self, statement: str) -> None:
        imported = re.fullmatch(_IMPORT, statement)
        if imported and imported[1] == "__gin__":
            self.modules = {}
        elif imported:
            module = f"{imported[1]}.{imported[2]}" if imported[1] else imported[2]
            attempt(module, importlib.import_module, module)
            name = imported[3] or imported[2].partition(".")[0]
            if self.modules is not None:
                self.modules[name] = module if imported[1] or imported[3] else name
        elif statement.startswith("include "):
            _read_file(literal_eval(statement.removeprefix("include")))
        elif statement.endswith(":"):
            self.block = statement[:-1].strip() + "."
        else:
            give_up("this gin configuration is not understood")

    def selector(self, written: str) -> str:
        root, dot, rest = written.partition(".")
        if self.modules is None or root == "gin":
            return written
        path = self.modules[root] + dot + rest
        target = locate(path)
        if is_unknown(target) or target is None:
            return path
        if isinstance(locate(path.rpartition(".")[0]), type):
            give_up("gin's bindings for methods are not modelled")
        if _entry(target) is None:
            external_configurable(target, path)
        return str(_entry(target).selector)

    def with_references(self, value: Any) -> Any:
        if isinstance(value, dict):
            return like({key: self.with_references(item) for key, item in value.items()}, value)
        if not isinstance(value, (list, tuple)):
            return value
        if value[:1] != (_MARK,):
            return like(type(value)(map(self.with_references, value)), value)
        if value[1].startswith("%"):
            name = value[1][1:]
            is_constant = any(_selects(name, full_name) for full_name in _constants)
            return _Reference(name + ("/gin.constant" if is_constant else "/gin.macro"), True)
        scope, slash, selector = value[1].rpartition("/")
        return _Reference(scope + slash + self.selector(selector), value[2])

    def bind(self, key: str, value: Any) -> None:
        scope, selector, name = _parts(key)
        bind_parameter((scope, self.selector(selector), name), self.with_references(value))


def _read_text(text: Any) -> None:
    if is_known(text):
        _Parsing().read(lines(text))
    else:
        _state.gap = text if is_unknown(text) else unknown("this gin configuration is not known")


def _read_file(path: Any) -> None:
    places = [os.path.join(folder, path) for folder in _folders]
    package = os.path.dirname(path).replace("/", ".")
    if is_known(package) and re.fullmatch(r"\w[\w.]*", package):
        places.append(os.path.join(module_folder(package), os.path.basename(path)))
    found = [place for place in places if is_known(os.path.isfile(place))]
    _read_text(read_text(found[0] if found else path))


def _guarded(read: Any, source: Any) -> Any:
    failure = attempt(source, read, source)
    if is_unknown(failure):
        _state.gap = failure
    return unknown("what gin has included is not modelled")


def _read_bindings(bindings: Any) -> None:
    if not is_unknown(bindings) and isinstance(bindings, (list, tuple)):
        bindings = "\n".join(bindings)
    _read_text(bindings if is_unknown(bindings) or isinstance(bindings, str) else bindings.read())


def parse_config(bindings: Any, skip_unknown: Any = False) -> Any:
    return _guarded(_read_bindings, bindings)


def parse_config_file(config_file: Any, skip_unknown: Any = False, **options: Any) -> Any:
    return _guarded(_read_file, config_file)


def parse_config_files_and_bindings(
    config_files: Any, bindings: Any, *more: Any, **options: Any
) -> Any:
    if not is_known(config_files):
        return _guarded(_read_text, config_files)
    for path in config_files or ():
        parse_config_file(path)
    return parse_config(bindings if is_unknown(bindings) or bindings is not None else "")


def add_config_file_search_path(location_prefix: Any) -> None:
    _folders.append(location_prefix)


def clear_config(clear_constants: bool = False) -> None:
    _state.bindings, _state.singletons, _state.gap = {}, {}, None


def config_str(*args: Any, **options: Any) -> str:
    return some_text()


def finalize() -> None:
    pass


operative_config_str = config_str
enter_interactive_mode = exit_interactive_mode = finalize
unlock_config = interactive_mode = contextlib.nullcontext
external_configurable(_macro, "gin.macro")
external_configurable(_constant, "gin.constant")
external_configurable(_singleton, "gin.singleton")
