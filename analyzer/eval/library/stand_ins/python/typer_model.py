"""Typer, which makes click's commands from the signatures of functions."""

import enum
import inspect
import pathlib
from typing import Annotated, Any, Literal, get_args, get_origin, get_type_hints

from _host import is_unknown, like, unknown
from click_model import Command, Group, Parameter, get_current_context


class Context:
    pass


class Exit(RuntimeError):
    pass


class Abort(RuntimeError):
    pass


class BadParameter(Exception):
    pass


class ParameterInfo:
    """The evaluator reads `default` where it calls a command's function itself."""

    def __init__(self, default: Any, words: Any, is_option: bool, settings: Any) -> None:
        factory = settings.get("default_factory")
        self.default = factory() if factory else default
        self.words = list(words)
        self.is_option = is_option
        self.settings = settings


def Option(default: Any = ..., *words: str, **settings: Any) -> Any:
    return ParameterInfo(default, words, True, settings)


def Argument(default: Any = ..., **settings: Any) -> Any:
    return ParameterInfo(default, (), False, settings)


def _is(value: Any, kind: Any) -> bool:
    return not is_unknown(value) and isinstance(value, kind)


def _type_settings(hint: Any) -> dict[str, Any]:
    """What click is told of a parameter with this annotation."""
    if is_unknown(hint):
        return {"type": hint}
    origin, parts = get_origin(hint), get_args(hint)
    if type(None) in parts:
        return _type_settings(next(part for part in parts if part is not type(None)))
    if origin is list:
        return {**_type_settings(parts[0]), "multiple": True}
    if origin is tuple:
        return {"type": parts}
    if origin is Literal:
        return {"type": type(parts[0])}
    if hint in (int, float, bool, str, pathlib.Path) or issubclass(hint, enum.Enum):
        return {"type": hint}
    return {"type": unknown("how Typer converts to this type is not modelled")}


def _parameter(name: str, hint: Any, default: Any) -> Parameter:
    info, words = default, None
    if not is_unknown(hint) and get_origin(hint) is Annotated:
        hint, *notes = get_args(hint)
        info = next((note for note in notes if _is(note, ParameterInfo)), default)
        # There, the first argument of `Option` is a name like the others.
        if _is(info, ParameterInfo) and _is(info.default, str):
            words = [info.default, *info.words]
    if not _is(info, ParameterInfo):
        info = ParameterInfo(default, (), is_unknown(default) or default is not ..., {})
    if words is None and (is_unknown(info.default) or info.default is not ... or info is default):
        default = info.default
    settings = _type_settings(hint)
    if "callback" in info.settings or "parser" in info.settings:
        settings["type"] = default = unknown("Typer's callbacks and parsers are not modelled")
    is_required = not is_unknown(default) and default is ...
    settings.update(default=None if is_required else default, required=is_required)
    word = name.replace("_", "-")
    is_flag = settings["is_flag"] = info.is_option and settings["type"] is bool
    words = words or info.words or [f"--{word}/--no-{word}" if is_flag else f"--{word}"]
    if not info.is_option and settings.pop("multiple", False):
        settings["nargs"] = -1
    return like(Parameter(name, words if info.is_option else [], settings), info)


def _command(kind: Any, function: Any, **settings: Any) -> Any:
    if function is None:
        return kind(**settings)
    hints = get_type_hints(function, include_extras=True)
    params, contexts = [], []
    for name, each in inspect.signature(function).parameters.items():
        hint = hints.get(name, str)
        if not is_unknown(hint) and hint is Context:
            contexts.append(name)
        else:
            has_default = is_unknown(each.default) or each.default is not each.empty
            params.append(_parameter(name, hint, each.default if has_default else ...))

    def call(**values: Any) -> Any:
        for param in params:
            value = values[param.name]
            if _is(value, tuple) and (param.settings.get("multiple") or param.nargs == -1):
                values[param.name] = list(value) if value else param.settings["default"]
        return function(**values, **dict.fromkeys(contexts, get_current_context()))

    return kind(callback=call, params=params, **settings)


class Typer:
    def __init__(self, name: Any = None, callback: Any = None, **settings: Any) -> None:
        self._name = name
        self._callback = callback
        self._runs_alone = settings.get("invoke_without_command")
        self._commands: list[tuple[str, Any]] = []

    def command(self, name: Any = None, **settings: Any) -> Any:
        def decorate(function: Any) -> Any:
            if not is_unknown(function):
                own_name = function.__name__.lower().replace("_", "-")
                self._commands.append((name or own_name, function))
            return function

        return decorate

    def callback(self, **settings: Any) -> Any:
        def decorate(function: Any) -> Any:
            self._callback = function
            self._runs_alone = settings.get("invoke_without_command", self._runs_alone)
            return function

        return decorate

    def add_typer(self, other: Any, name: Any = None, **settings: Any) -> None:
        if not is_unknown(other):
            name = name or other._name
            self._commands += [(name, other)] if name else other._commands

    def _group(self) -> Any:
        group = _command(Group, self._callback, invoke_without_command=self._runs_alone)
        for name, each in self._commands:
            group.add_command(each._group() if _is(each, Typer) else _command(Command, each), name)
        return group

    def __call__(self, *args: Any, **options: Any) -> Any:
        group = self._group()
        if self._callback is None and [*map(type, group.commands.values())] == [Command]:
            return _command(Command, self._commands[0][1])(*args, **options)
        return group(*args, **options)


def run(function: Any) -> None:
    _command(Command, function)()


def echo(*args: Any, **options: Any) -> None:
    pass


secho = echo
