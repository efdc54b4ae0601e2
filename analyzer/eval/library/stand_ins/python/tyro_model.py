"""`tyro.cli`, for functions and nested dataclasses whose options are numbers, flags and text."""

import dataclasses
import inspect
import sys
from typing import Any, get_args, get_type_hints

from _host import as_input, assumed, is_definition, is_known, is_unknown, like, unknown


def _options(words: list[str]) -> dict[str, list[str]]:
    """Each option with the words that follow it. Those before any are under the empty name."""
    options: dict[str, list[str]] = {}
    name = ""
    for word in words:
        if word.startswith("--"):
            name, has_value, value = word[2:].partition("=")
            name = name.replace("_", "-")
            options[name] = [like(value, word)] if has_value else []
        else:
            options.setdefault(name, []).append(word)
    return options


def _value(prefix: str, name: str, hint: Any, default: Any, options: Any) -> Any:
    option = prefix + name.replace("_", "-")
    if is_unknown(hint) or is_unknown(default):
        return hint if is_unknown(hint) else default
    if dataclasses.is_dataclass(hint) or dataclasses.is_dataclass(default):
        given = None if default is inspect.Parameter.empty else default
        return _called(type(given) if given else hint, given, option + ".", options)
    if options.pop(prefix + "no-" + name.replace("_", "-"), None) is not None:
        return False
    kinds = get_args(hint) if type(None) in get_args(hint) else (hint,)
    words = options.pop(option, None)
    if words is None and default is not inspect.Parameter.empty:
        return as_input(default, "--" + option, kinds[0])
    if words is None:
        return assumed(option, option, kinds[0])
    if words == [] and hint is bool:
        return True
    if len(words) != 1 or kinds[0] not in (int, float, str) or len(kinds) > 2:
        return unknown(f"the value of `--{option}` is not known")[option]
    return None if words == ["None"] and len(kinds) == 2 else like(kinds[0](words[0]), words[0])


def _called(target: Any, given: Any, prefix: str, options: Any) -> Any:
    is_record = dataclasses.is_dataclass(target)
    is_plain_class = isinstance(target, type) and not is_record
    hints = get_type_hints(target.__init__ if is_plain_class else target)
    defaults = {name: each.default for name, each in inspect.signature(target).parameters.items()}
    for field in dataclasses.fields(target) if is_record else ():
        if field.name in defaults and given is not None:
            defaults[field.name] = getattr(given, field.name)
        elif field.name in defaults and field.default_factory is not dataclasses.MISSING:
            defaults[field.name] = field.default_factory()
    values = {
        name: _value(prefix, name, hints.get(name, type(default)), default, options)
        for name, default in defaults.items()
    }
    if options and not prefix:
        return unknown("this command line of tyro's is not modelled")
    return target(**values)


def cli(f: Any, *, args: Any = None, default: Any = None, **settings: Any) -> Any:
    if not is_definition(f) or settings.get("return_unknown_args"):
        return unknown("this form of `tyro.cli` is not modelled")
    words = sys.argv[1:] if args is None else args
    return _called(f, default, "", _options(words if is_known(words) else []))
