"""Abseil's `flags`, `app` and `logging`. A flag gets its value as it is read."""

import runpy
import sys
from typing import Any, NoReturn

from _host import as_input, assumed, is_known, is_unknown, like, run_imports_naming, unknown


class FlagHolder:
    def __init__(self, name: str, default: Any, convert: Any, is_multiple: bool) -> None:
        self.name = name
        self.default = default
        self._convert = convert
        self._is_multiple = is_multiple
        self._is_required = False
        # Its value, once that has been read or assigned.
        self._kept: list[Any] = []

    def _words(self) -> list[Any]:
        """What the command line gives it."""
        found, words = [], FLAGS._words
        for index, word in enumerate(words):
            key, has_value, value = word.lstrip("-").partition("=")
            if not word.startswith("-"):
                continue
            if key == self.name and (has_value or self._convert is _boolean):
                found.append(like(value, word) if has_value else "true")
            elif key == self.name:
                found.append(words[index + 1])
            elif key == "no" + self.name and self._convert is _boolean:
                found.append("false")
        return found

    def _parsed(self, value: Any) -> Any:
        if is_known(value):
            return like(self._convert(value), value)
        return value if self._convert in (int, float, str) else unknown("this flag is not known")

    @property
    def value(self) -> Any:
        if not self._kept:
            self._kept = [self._first_value()]
        return self._kept[0]

    def _first_value(self) -> Any:
        if is_unknown(FLAGS._words):
            return unknown(f"the value of `--{self.name}` is not known")
        words = self._words()
        if words:
            return [*map(self._parsed, words)] if self._is_multiple else self._parsed(words[-1])
        value, kind = self.default, None if self._is_multiple else self._convert
        if is_known(value) and value is None:
            if self._is_required:
                return assumed(self.name, self, kind)
        elif not self._is_multiple:
            value = self._parsed(value)
        elif is_known(value):
            value = [*map(self._parsed, value if isinstance(value, (list, tuple)) else [value])]
        return as_input(value, "--" + self.name, kind)


class FlagValues:
    _flags: dict[str, FlagHolder]
    _words: Any

    def __init__(self) -> None:
        vars(self).update(_flags={}, _words=[])

    def __call__(self, argv: Any, known_only: bool = False) -> Any:
        words = argv[1:] if is_known(argv) else []
        if not all(is_known(word) and "-flagfile" not in word for word in words):
            words = unknown("these flags are not known")
        vars(self)["_words"] = words
        for flag in self._flags.values():
            if is_unknown(words) or flag._words():
                flag._kept = []
        return unknown("the words that are no flags are not known")

    def __getitem__(self, name: str) -> Any:
        if name not in self._flags:
            run_imports_naming(name)
        return self._flags.get(name) or unknown(f"where `--{name}` is defined is not known")

    def __getattr__(self, name: str) -> Any:
        return self[name].value

    def __setattr__(self, name: str, value: Any) -> None:
        self[name]._kept = [value]

    def set_default(self, name: str, value: Any) -> None:
        self[name].default = value

    def mark_as_parsed(self) -> None:
        pass


FLAGS = FlagValues()


def _boolean(value: Any) -> bool:
    return value.lower() in ("true", "t", "1") if isinstance(value, str) else bool(value)


def _list(value: Any) -> list[Any]:
    if isinstance(value, str):
        return [word.strip() for word in value.split(",")] if value else []
    return list(value)


def _definer(convert: Any, is_multiple: bool = False) -> Any:
    def define(name: str, default: Any, *more: Any, required: bool = False, **options: Any) -> Any:
        flag = FLAGS._flags[name] = FlagHolder(name, default, convert, is_multiple)
        flag._is_required = required
        return flag

    return define


DEFINE_string = DEFINE_enum = _definer(str)
DEFINE_integer = _definer(int)
DEFINE_float = _definer(float)
DEFINE_bool = DEFINE_boolean = _definer(_boolean)
DEFINE_list = _definer(_list)
DEFINE_multi_string = DEFINE_multi_enum = _definer(str, is_multiple=True)
DEFINE_multi_integer = _definer(int, is_multiple=True)
DEFINE_multi_float = _definer(float, is_multiple=True)


def mark_flag_as_required(flag: Any) -> None:
    (FLAGS[flag] if isinstance(flag, str) else flag)._is_required = True


def mark_flags_as_required(flags: Any) -> None:
    for flag in flags:
        mark_flag_as_required(flag)


class UsageError(Exception):
    pass


def run(main: Any, argv: Any = None, flags_parser: Any = FLAGS) -> NoReturn:
    raise SystemExit(main(flags_parser(sys.argv if argv is None else argv)))


def info(*args: Any, **options: Any) -> None:
    pass


debug = warning = warn = error = exception = log = set_verbosity = info


def _configuration(text: str) -> Any:
    if any(word.partition("=")[0].count(".") for word in FLAGS._words if word.startswith("--")):
        return unknown("overrides of a configuration on the command line are not modelled")
    path, has_argument, argument = text.partition(":")
    return runpy.run_path(path)["get_config"](*([argument] if has_argument else []))


def DEFINE_config_file(name: str, default: Any = None, *more: Any, **options: Any) -> Any:
    """ml_collections's."""
    return _definer(_configuration)(name, default)
