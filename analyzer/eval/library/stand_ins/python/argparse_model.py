"""`argparse`. With no words to parse, an option has its default, or is assumed if required."""

import re
import sys
from argparse import Namespace
from typing import Any, NoReturn

from _host import (
    as_input,
    assumed,
    attempt,
    choose,
    give_up,
    is_known,
    is_unknown,
    known_words,
    like,
    some_text,
    unknown,
)

SUPPRESS = "==SUPPRESS=="
OPTIONAL = "?"
ZERO_OR_MORE = "*"
ONE_OR_MORE = "+"
PARSER = "A..."
REMAINDER = "..."
_ANY_NUMBER = 1 << 30


class ArgumentError(Exception):
    pass


class ArgumentTypeError(Exception):
    pass


class HelpFormatter:
    pass


RawDescriptionHelpFormatter = RawTextHelpFormatter = HelpFormatter


class ArgumentDefaultsHelpFormatter:
    pass


class FileType:
    def __init__(self, mode: str = "r", *more: Any, **options: Any) -> None:
        self._mode = mode

    def __call__(self, path: str) -> Any:
        return open(path, self._mode)


def _is(value: Any, text: str) -> bool:
    """Whether it is this text, without taking a side on what is not known."""
    return is_known(value) and isinstance(value, str) and value == text


class Action:
    def __init__(
        self,
        option_strings: list[str],
        dest: str,
        nargs: Any = None,
        const: Any = None,
        default: Any = None,
        type: Any = None,
        choices: Any = None,
        required: bool = False,
        help: Any = None,
        metavar: Any = None,
        **more: Any,
    ) -> None:
        self.option_strings = option_strings
        self.dest = dest
        self.nargs = nargs
        self.const = const
        self.default = default
        self.type = type
        self.choices = choices
        self.required = required
        self.help = help
        self.metavar = metavar


class _StoreAction(Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, values)


class _StoreConstAction(Action):
    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        super().__init__(option_strings, dest, nargs=0, **options)

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, self.const)


class _StoreTrueAction(_StoreConstAction):
    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        super().__init__(option_strings, dest, **{"const": True, "default": False, **options})


class _StoreFalseAction(_StoreConstAction):
    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        super().__init__(option_strings, dest, **{"const": False, "default": True, **options})


class _ExtendAction(Action):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest, None) or ()), *values])


class _AppendAction(_ExtendAction):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        super().__call__(parser, namespace, [values])


class _AppendConstAction(_StoreConstAction):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, [*(getattr(namespace, self.dest, None) or ()), self.const])


class _CountAction(_StoreConstAction):
    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, (getattr(namespace, self.dest, None) or 0) + 1)


class _HelpAction(_StoreConstAction):
    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        super().__init__(option_strings, dest, default=SUPPRESS)

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        parser.exit()


class BooleanOptionalAction(_StoreConstAction):
    def __init__(self, option_strings: list[str], dest: str, **options: Any) -> None:
        negations = ["--no-" + name[2:] for name in option_strings if name.startswith("--")]
        super().__init__(option_strings + negations, dest, **options)

    def __call__(self, parser: Any, namespace: Any, values: Any, option: Any = None) -> None:
        setattr(namespace, self.dest, not option.startswith("--no-"))


class _SubParsersAction(Action):
    def __init__(self, parser_class: Any, dest: str = SUPPRESS, **options: Any) -> None:
        super().__init__([], dest, PARSER, choices={}, required=options.get("required", False))
        self._parser_class = parser_class

    def add_parser(self, name: str, aliases: Any = (), help: Any = None, **options: Any) -> Any:
        parser = self._parser_class(**options)
        for each in (name, *aliases):
            self.choices[each] = parser
        return parser

    def _run(self, namespace: Any, name: str, words: list[Any], are_all: bool) -> Any:
        if self.dest != SUPPRESS:
            setattr(namespace, self.dest, name)
        options, others = self.choices[name]._parse(words, Namespace(), are_all)
        for key, value in vars(options).items():
            setattr(namespace, key, value)
        return others


_ACTIONS = {
    "store": _StoreAction,
    "store_const": _StoreConstAction,
    "store_true": _StoreTrueAction,
    "store_false": _StoreFalseAction,
    "append": _AppendAction,
    "append_const": _AppendConstAction,
    "extend": _ExtendAction,
    "count": _CountAction,
    "help": _HelpAction,
    "version": _HelpAction,
}


def _counts(action: Action) -> tuple[int, int]:
    """The least and the most words that it takes."""
    if action.nargs is None:
        return 1, 1
    if isinstance(action.nargs, int):
        return action.nargs, action.nargs
    least = 1 if action.nargs in (ONE_OR_MORE, PARSER) else 0
    return least, 1 if action.nargs == OPTIONAL else _ANY_NUMBER


class _ArgumentGroup:
    """Adds to its parser. A parser is a group of its own."""

    def __init__(self, parser: "ArgumentParser", title: Any = None, default: Any = None) -> None:
        self._parser = parser
        self._group_actions: list[Action] = []
        self.title = title
        self.argument_default = default

    def add_argument(self, *names: Any, **options: Any) -> Any:
        parser = self._parser
        if is_unknown(parser) or is_unknown(parser._gap):
            return parser if is_unknown(parser) else parser._gap
        if not is_known(names) or not is_known(options) or not all(map(is_known, names)):
            parser._gap = unknown("the name or the settings of this option are not known")
            return parser._gap
        if names and names[0][:1] in parser.prefix_chars:
            long_names = [name for name in names if name[1:2] == name[:1]]
            name = (long_names or names)[0].lstrip(parser.prefix_chars).replace("-", "_")
            dest = options.pop("dest", None) or name
        else:
            dest, names = names[0] if names else options.pop("dest"), ()
            nargs = options.get("nargs")
            options["required"] = nargs not in (OPTIONAL, ZERO_OR_MORE, REMAINDER)
        if "default" not in options and dest in parser._defaults:
            options["default"] = parser._defaults[dest]
        elif "default" not in options and self.argument_default is not None:
            options["default"] = self.argument_default
        kind = options.pop("action", None) or "store"
        action = parser._registered.get(kind, kind)(
            option_strings=list(names), dest=dest, **options
        )
        if is_unknown(action):
            parser._gap = action
            return action
        self._group_actions.append(action)
        return parser._add_action(action)

    def add_argument_group(self, title: Any = None, *more: Any, **options: Any) -> Any:
        default = options.get("argument_default", self.argument_default)
        group = _ArgumentGroup(self._parser, title, default)
        self._parser._action_groups.append(group)
        return group

    def add_mutually_exclusive_group(self, **options: Any) -> Any:
        return self

    def set_defaults(self, **defaults: Any) -> None:
        if is_unknown(self._parser) or is_unknown(self._parser._gap):
            return
        if not is_known(defaults):
            self._parser._gap = defaults["<others>"]
            return
        self._parser._defaults.update(defaults)
        for action in self._parser._actions:
            if action.dest in self._parser._defaults and action.dest in defaults:
                action.default = defaults[action.dest]

    def get_default(self, dest: str) -> Any:
        for action in self._parser._actions:
            if action.dest == dest and action.default is not None:
                return action.default
        return self._parser._defaults.get(dest)

    def register(self, registry_name: str, value: Any, object: Any) -> None:
        self._parser._registered = {**self._parser._registered, value: object}


class ArgumentParser(_ArgumentGroup):
    def __init__(
        self,
        prog: Any = None,
        usage: Any = None,
        description: Any = None,
        epilog: Any = None,
        parents: Any = (),
        formatter_class: Any = None,
        prefix_chars: str = "-",
        fromfile_prefix_chars: Any = None,
        argument_default: Any = None,
        conflict_handler: str = "error",
        add_help: bool = True,
        allow_abbrev: bool = True,
        exit_on_error: bool = True,
    ) -> None:
        super().__init__(self, default=argument_default)
        self.prog = some_text() if prog is None else prog
        self.description = description
        self.prefix_chars = prefix_chars
        self.fromfile_prefix_chars = fromfile_prefix_chars
        self.conflict_handler = conflict_handler
        self.allow_abbrev = allow_abbrev
        self._actions: list[Action] = []
        self._action_groups: list[_ArgumentGroup] = []
        self._option_string_actions: dict[str, Action] = {}
        self._defaults: dict[str, Any] = {}
        self._registered: dict[Any, Any] = _ACTIONS
        # An unknown, if it has options or defaults that we did not see.
        self._gap: Any = None
        if add_help:
            self.add_argument(prefix_chars[0] + "h", prefix_chars[0] * 2 + "help", action="help")
        for parent in parents:
            if is_unknown(parent):
                self._gap = parent
                continue
            for action in parent._actions:
                self._add_action(action)
            self._defaults.update(parent._defaults)
            if is_unknown(parent._gap):
                self._gap = parent._gap

    def _add_action(self, action: Action) -> Action:
        for name in action.option_strings:
            earlier = self._option_string_actions.get(name)
            if earlier is not None and self.conflict_handler == "error":
                raise ArgumentError(f"conflicting option string: {name}")
            if earlier is not None:
                earlier.option_strings.remove(name)
                if not earlier.option_strings:
                    self._actions.remove(earlier)
            self._option_string_actions[name] = action
        self._actions.append(action)
        return action

    def add_subparsers(self, parser_class: Any = None, **options: Any) -> Any:
        return self._add_action(_SubParsersAction(parser_class or type(self), **options))

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        options, others = self.parse_known_args(args, namespace)
        if is_known(others) and others:
            self.error("unrecognized arguments: " + " ".join(others))
        return options

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        words: Any = sys.argv[1:] if args is None else list(args)
        are_all = is_known(words)
        namespace = Namespace() if namespace is None else namespace
        words = words if are_all else known_words(words)
        if is_unknown(words):
            return words(namespace), words
        return self._parse(words, namespace, are_all)

    parse_intermixed_args = parse_args
    parse_known_intermixed_args = parse_known_args

    def _parse(self, words: list[Any], namespace: Any, are_all: bool) -> Any:
        """Without `are_all`, the program's user may give more words than these."""
        if is_unknown(self._gap):
            return self._gap(namespace), self._gap
        fresh = [a for a in self._actions if not _is(a.default, SUPPRESS) and a.dest != SUPPRESS]
        for action in fresh:
            if not hasattr(namespace, action.dest):
                setattr(namespace, action.dest, action.default)
        for key, value in self._defaults.items():
            if not hasattr(namespace, key):
                setattr(namespace, key, value)
        parsing = _Parsing(self, namespace, are_all)
        others = parsing.take_all(words)
        for action in self._actions:
            if id(action) not in parsing.seen:
                parsing.leave_out(action)
        # What is left over is parsed again, with the same freedom.
        return namespace, others if are_all else others + sys.argv[1:]

    def _get_value(self, action: Action, word: Any) -> Any:
        convert = action.type
        if is_known(convert) and isinstance(convert, str):
            convert = self._registered[convert]
        if not is_unknown(convert) and convert is None:
            return word
        return like(attempt(word, convert, word), word)

    def error(self, message: str) -> NoReturn:
        raise SystemExit(message)

    def exit(self, status: int = 0, message: Any = None) -> NoReturn:
        raise SystemExit(status)

    def print_help(self, file: Any = None) -> None:
        pass

    def format_help(self) -> str:
        return some_text()

    print_usage = print_help
    format_usage = format_help


class _Parsing:
    """One pass over the words of a command line."""

    def __init__(self, parser: ArgumentParser, namespace: Any, are_all: bool) -> None:
        self.parser = parser
        self.namespace = namespace
        self.are_all = are_all
        self.waiting = [action for action in parser._actions if not action.option_strings]
        self.seen: set[int] = set()
        self.others: list[Any] = []

    def is_option(self, word: Any) -> bool:
        if not is_known(word) or len(word) < 2 or word[0] not in self.parser.prefix_chars:
            return False
        if word.partition("=")[0] in self.parser._option_string_actions:
            return True
        return " " not in word and not re.fullmatch(r"-\d+|-\d*\.\d+", word)

    def count_values(self, words: list[Any]) -> int:
        for index, word in enumerate(words):
            if self.is_option(word):
                return index
        return len(words)

    def take_all(self, words: list[Any]) -> list[Any]:
        file_signs = self.parser.fromfile_prefix_chars or ""
        if any(is_known(word) and word and word[0] in file_signs for word in words):
            give_up("arguments that come from a file are not modelled")
        while words:
            if _is(words[0], "--"):
                words = self.take_positionals(words[1:], len(words) - 1)
                self.others += words
                break
            count = self.count_values(words)
            words = self.take_positionals(words, count) if count else self.take_option(words)
        if self.are_all:
            self.take_positionals([], 0)
        return self.others

    def take_positionals(self, words: list[Any], count: int) -> list[Any]:
        """Shares the first `count` words among as many positionals as they will do for."""
        taking: list[Action] = []
        needed = 0
        for action in self.waiting:
            if needed + _counts(action)[0] > count:
                break
            taking.append(action)
            needed += _counts(action)[0]
        for action in taking:
            least, most = _counts(action)
            needed -= least
            size = len(words) if action.nargs in (PARSER, REMAINDER) else min(most, count - needed)
            if action.nargs == REMAINDER and action is not self.waiting[-1]:
                give_up("a positional argument after the remainder is not modelled")
            if size == 0 and needed == 0 and len(words) > count:
                break  # Since Python 3.12.7, it may get words after the next option.
            self.waiting.remove(action)
            self.apply(action, words[:size], None)
            words, count = words[size:], max(count - size, 0)
        self.others += words[:count]
        return words[count:]

    def take_option(self, words: list[Any]) -> list[Any]:
        known = self.parser._option_string_actions
        word, rest = words[0], words[1:]
        name, has_value, value = word.partition("=")
        if name not in known and word[1] != word[0] and word[:2] in known:
            name, has_value, value = word[:2], True, word[2:]
            if _counts(known[name])[1] == 0:  # As in `-vvv`.
                has_value, rest = False, [word[0] + value, *rest]
        elif name not in known:
            longer = [each for each in known if self.parser.allow_abbrev and each.startswith(name)]
            if len({id(known[each]) for each in longer}) > 1:
                self.parser.error(f"ambiguous option: {name}")
            if not longer:
                self.others.append(word)
                return rest
            name = longer[0]
        action = known[name]
        if has_value:
            self.apply(action, [like(value, word)], name)
            return rest
        least, most = _counts(action)
        size = len(rest) if action.nargs == REMAINDER else min(most, self.count_values(rest))
        if size < least:
            self.parser.error(f"argument {name}: expected more arguments")
        self.apply(action, rest[:size], name)
        return rest[size:]

    def apply(self, action: Any, words: list[Any], option: Any) -> None:
        self.seen.add(id(action))
        if isinstance(action, _SubParsersAction):
            if words[0] not in action.choices:
                self.parser.error(f"invalid choice: {words[0]}")
            self.others += action._run(self.namespace, words[0], words[1:], self.are_all)
            return
        values: Any = [self.parser._get_value(action, word) for word in words]
        for value in values if action.choices is not None else ():
            is_allowed = value in action.choices
            if is_known(is_allowed) and not is_allowed:
                self.parser.error(f"argument {action.dest}: invalid choice")
        if action.nargs == OPTIONAL and not words:
            values = action.const if option else action.default
            if _is(values, SUPPRESS):
                return
            if is_known(values) and isinstance(values, str):
                values = self.parser._get_value(action, values)
        elif action.nargs in (None, OPTIONAL):
            values = values[0]
        elif action.nargs == ZERO_OR_MORE and not (words or option) and action.default is not None:
            values = action.default
        action(self.parser, self.namespace, values, option)

    def leave_out(self, action: Any) -> None:
        name = action.option_strings[-1] if action.option_strings else action.dest
        if action.required and self.are_all:
            self.parser.error(f"the following arguments are required: {name}")
        if isinstance(action, _SubParsersAction):
            if not self.are_all:
                self.choose_subcommand(action)
            return
        kind = None if action.nargs is not None else action.type or str
        if action.required:
            setattr(self.namespace, action.dest, assumed(action.dest, action, kind))
            return
        value = action.default
        if _is(value, SUPPRESS) or getattr(self.namespace, action.dest, None) is not value:
            return
        if is_known(value) and isinstance(value, str):
            value = self.parser._get_value(action, value)
        elif not action.option_strings and value is None and action.nargs != OPTIONAL:
            value = []
        setattr(self.namespace, action.dest, as_input(value, name, kind))

    def choose_subcommand(self, action: _SubParsersAction) -> None:
        names = list(action.choices)
        for name in names:
            if name == names[-1] or choose(f"the subcommand is `{name}`"):
                action._run(self.namespace, name, [], are_all=False)
                return
