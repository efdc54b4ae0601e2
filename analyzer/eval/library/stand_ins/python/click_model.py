"""click 8: commands, groups and their options. `argparse` splits the words."""

import functools
import sys
from pathlib import Path as _Path
from typing import Any, NoReturn

from _host import as_input, assumed, attempt, choose, is_known, is_unknown, like, unknown
from argparse_model import REMAINDER, ArgumentParser


class ClickException(Exception):
    pass


class UsageError(ClickException):
    pass


class BadParameter(UsageError):
    pass


class Abort(RuntimeError):
    pass


class ParamType:
    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        return value


class Choice(ParamType):
    def __init__(self, choices: Any, case_sensitive: bool = True) -> None:
        self.choices = choices

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        if value in self.choices:
            return value
        spelt = {str(getattr(each, "name", each)).lower(): each for each in self.choices}
        return spelt[str(value).lower()]


class Path(ParamType):
    def __init__(self, *args: Any, path_type: Any = None, **options: Any) -> None:
        self.type = path_type
        self.is_resolved = options.get("resolve_path")

    def convert(self, value: Any, param: Any, ctx: Any) -> Any:
        value = str(_Path(value).resolve()) if self.is_resolved else value
        return self.type(value) if self.type else value


def File(mode: str = "r", *args: Any, **options: Any) -> Any:
    return lambda path: open(path, mode)


def IntRange(*args: Any, **options: Any) -> Any:
    return unknown("clamping is not modelled") if options.get("clamp") else int


def FloatRange(*args: Any, **options: Any) -> Any:
    return unknown("clamping is not modelled") if options.get("clamp") else float


def BOOL(value: Any) -> bool:
    return str(value).lower() in ("1", "true", "t", "yes", "y", "on")


INT, FLOAT, STRING = int, float, str


class Parameter:
    """`words` are its names on the command line. An argument has none."""

    def __init__(self, name: str, words: list[str], settings: dict[str, Any]) -> None:
        self.name = name
        self.settings = settings
        self.words = [word.partition("/")[0].strip() for word in words if not word.startswith(" /")]
        self.negations = [word.partition("/")[2].strip() for word in words if "/" in word]
        self.is_flag = bool(self.negations or settings.get("is_flag") or "flag_value" in settings)
        self.nargs = settings.get("nargs", 1)
        self.type = settings.get("type")
        if not is_unknown(self.type) and isinstance(self.type, tuple):
            self.nargs = len(self.type)

    def add_to(self, parser: Any, key: str) -> None:
        if not self.words:
            parser.add_argument(key, nargs="?" if self.nargs == 1 else "*")
        elif self.is_flag or self.settings.get("count"):
            on = self.settings.get("flag_value", bool(self.negations) or not self.default())
            parser.add_argument(*self.words, dest=key, action="append_const", const=on)
        else:
            nargs = None if self.nargs == 1 else self.nargs
            parser.add_argument(*self.words, dest=key, action="append", nargs=nargs)
        if self.negations:
            parser.add_argument(*self.negations, dest=key, action="append_const", const=False)

    def default(self) -> Any:
        value = self.settings.get("default")
        return value() if not is_unknown(value) and callable(value) else value

    def converter(self) -> Any:
        if is_unknown(self.type) or self.type not in (None, bool):
            return self.type
        sample = self.default()
        while is_known(sample) and isinstance(sample, (list, tuple)) and sample:
            sample = sample[0]
        if is_unknown(sample):
            return sample
        if self.type is bool or isinstance(sample, bool):
            return BOOL
        return type(sample) if isinstance(sample, (int, float)) else str

    def convert(self, value: Any, context: Any, kind: Any) -> Any:
        if is_unknown(value) or is_unknown(kind):
            return kind(value) if is_unknown(kind) else value
        if isinstance(value, (list, tuple)):
            is_mixed = isinstance(kind, tuple) and not isinstance(value[0], (list, tuple))
            kinds = kind if is_mixed else [kind] * len(value)
            return tuple(map(lambda item, each: self.convert(item, context, each), value, kinds))
        if isinstance(kind, ParamType):
            return like(attempt(value, kind.convert, value, self, context), value)
        return like(attempt(value, kind, value), value)

    def value(self, given: Any, context: Any) -> Any:
        settings, kind = self.settings, self.converter()
        is_many = settings.get("multiple") or self.nargs == -1
        if given and settings.get("count"):
            return len(given)
        if given and self.is_flag:
            return tuple(given) if is_many else given[-1]
        if given:
            return self.convert(given[-1] if self.words and not is_many else given, context, kind)
        value = self.default()
        kind_of_whole = None if is_many or self.nargs != 1 else kind
        if "flag_value" in settings:
            value = settings["flag_value"] if value else None
        elif is_unknown(value) or value is not None:
            value = self.convert(value, context, kind)
        elif settings.get("required", not self.words and not is_many) or settings.get("prompt"):
            return assumed(self.name, self, kind_of_whole)
        elif is_many or settings.get("count"):
            value = () if is_many else 0
        elif self.is_flag and "default" not in settings:
            value = False
        return as_input(value, self.words[-1] if self.words else self.name, kind_of_whole)


class Context:
    def __init__(self, command: Any, parent: Any = None, obj: Any = None, **more: Any) -> None:
        self.command = command
        self.parent = parent
        self.obj = parent.obj if parent else obj
        self.params: dict[str, Any] = {}
        self.args: list[str] = []
        self.invoked_subcommand: Any = None
        self.resilient_parsing = False

    def ensure_object(self, kind: Any) -> Any:
        if not isinstance(self.obj, kind):
            self.obj = kind()
        return self.obj

    def invoke(self, command: Any, /, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(command, Command):
            return command(*args, **kwargs)
        left_out = [param for param in command.params if param.name not in kwargs]
        return command.callback(**{p.name: p.value(None, self) for p in left_out}, **kwargs)

    def exit(self, code: int = 0) -> NoReturn:
        raise SystemExit(code)


_contexts: list[Context] = []


def get_current_context(silent: bool = False) -> Any:
    return _contexts[-1] if _contexts else unknown("no command of click's is running")


class Command:
    def __init__(self, name: Any = None, callback: Any = None, params: Any = (), **more: Any):
        self.name = name
        self.callback = callback
        self.params = list(params or ())
        self.context_settings = more.get("context_settings") or {}
        self._group: Any = None

    def __call__(self, args: Any = None, *more: Any, **options: Any) -> Any:
        words = sys.argv[1:] if args is None else list(args)
        # Where it was not run through its groups, they still come first.
        groups, group = [], None if args is not None else self._group
        while group is not None:
            groups.append(group)
            group = group._group
        context = None
        for group in reversed(groups):
            context = group._enter([], context, options)[0]
            group._run_callback(context)
        result = self._run(words if is_known(words) else None, context, options)
        if options.get("standalone_mode", True):
            raise SystemExit(0)
        return result

    main = __call__

    def _enter(self, words: Any, parent: Any, options: Any) -> tuple[Context, Any]:
        """Gives its context, and the words for a subcommand."""
        context = Context(self, parent, options.get("obj", self.context_settings.get("obj")))
        given: dict[str, Any] = {}
        if words:
            parser = ArgumentParser(add_help=False, allow_abbrev=False, conflict_handler="resolve")
            for index, param in enumerate(self.params):
                param.add_to(parser, f"p{index}")
            if isinstance(self, Group):
                parser.add_argument("rest", nargs=REMAINDER)
            found, context.args = parser.parse_known_args(words)
            given = vars(found)
        values: dict[str, Any] = {}
        for index, param in enumerate(self.params):
            written = given.get(f"p{index}")
            # Several flags may set one name.
            if written or values.get(param.name) is None:
                values[param.name] = param.value(written, context)
            if "default_map" in options or "default_map" in self.context_settings:
                values[param.name] = unknown("click's `default_map` is not modelled")
            if callback := param.settings.get("callback"):
                values[param.name] = callback(context, param, values[param.name])
            if param.settings.get("expose_value", True):
                context.params[param.name] = values[param.name]
        return context, given.get("rest") if words else words

    def _run_callback(self, context: Context) -> Any:
        _contexts.append(context)
        return self.callback(**context.params) if self.callback else None

    def _run(self, words: Any, parent: Any, options: Any) -> Any:
        """`words` is None if the program's user may give any."""
        return self._run_callback(self._enter(words, parent, options)[0])


class Group(Command):
    def __init__(self, name: Any = None, commands: Any = None, **more: Any) -> None:
        super().__init__(name, **more)
        self.commands = dict(commands or {})
        self.invoke_without_command = more.get("invoke_without_command")

    def add_command(self, command: Any, name: Any = None) -> None:
        if not is_unknown(command):
            self.commands[name or command.name] = command
            command._group = self

    def command(self, name: Any = None, **settings: Any) -> Any:
        def decorate(function: Any, name: Any = name) -> Any:
            made = command(name, **settings)(function)
            self.add_command(made)
            return made

        return decorate(name, None) if callable(name) else decorate

    def group(self, name: Any = None, **settings: Any) -> Any:
        return self.command(name, **{"cls": Group, **settings})

    def _chosen(self, words: Any) -> Any:
        if words is not None:
            return words[0] if words else None
        names = [*self.commands, *([None] if self.invoke_without_command else [])]
        for name in names[:-1]:
            if choose(f"the subcommand is `{name}`"):
                return name
        return names[-1] if names else None

    def _run(self, words: Any, parent: Any, options: Any) -> Any:
        context, rest = self._enter(words, parent, options)
        name = context.invoked_subcommand = self._chosen(rest)
        result = self._run_callback(context)
        if name is None:
            return result
        found = self.commands.get(name) or self.commands[name.replace("_", "-")]
        return found._run(rest and rest[1:], context, {})


def command(name: Any = None, cls: Any = None, **settings: Any) -> Any:
    def decorate(function: Any, name: Any = name) -> Any:
        if is_unknown(function):
            return function
        params = getattr(function, "__click_params__", [])[::-1]
        name = name or function.__name__.lower().replace("_", "-")
        return (cls or Command)(name=name, callback=function, params=params, **settings)

    return decorate(name, None) if callable(name) else decorate


def group(name: Any = None, cls: Any = None, **settings: Any) -> Any:
    return command(name, cls or Group, **settings)


def _adding(param: Any) -> Any:
    def decorate(function: Any) -> Any:
        if is_unknown(param) or is_unknown(function):
            return param if is_unknown(param) else function
        if isinstance(function, Command):
            function.params.append(param)
        else:
            function.__click_params__ = [*getattr(function, "__click_params__", []), param]
        return function

    return decorate


def option(*declarations: str, **settings: Any) -> Any:
    if "cls" in settings:
        return _adding(unknown("an option of a class of its own is not modelled"))
    words = [word for word in declarations if not word.isidentifier()]
    names = [word for word in declarations if word.isidentifier()]
    longest = next((word for word in words if word.startswith("--")), words[0])
    name = names[0] if names else longest.partition("/")[0].strip("- ").replace("-", "_").lower()
    return _adding(Parameter(name, words, settings))


def argument(name: str, **settings: Any) -> Any:
    return _adding(Parameter(name.replace("-", "_").lower(), [], settings))


def version_option(*args: Any, **settings: Any) -> Any:
    return lambda function: function


def _passing(part_of_context: Any) -> Any:
    def decorate(function: Any) -> Any:
        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            return function(part_of_context(get_current_context()), *args, **kwargs)

        call.__click_params__ = getattr(function, "__click_params__", [])  # type: ignore[attr-defined]
        return call

    return decorate


def echo(*args: Any, **options: Any) -> None:
    pass


help_option = version_option
pass_context = _passing(lambda context: context)
pass_obj = _passing(lambda context: context.obj)
secho = echo
