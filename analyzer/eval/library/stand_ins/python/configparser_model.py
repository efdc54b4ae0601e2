"""`configparser`. Its dialect of INI is its own, so no general parser reads it rightly."""

import os
import re
from typing import Any

from _host import give_up, is_known, is_unknown, like, lines, read_text, unknown
from io_model import text_in

DEFAULTSECT = "DEFAULT"
_UNSET = object()


class Error(Exception):
    pass


class NoSectionError(Error):
    pass


class NoOptionError(Error):
    pass


class BasicInterpolation:
    _pattern = r"%(%)|%\(()([^)]+)\)s"


class ExtendedInterpolation:
    _pattern = r"\$(\$)|\$\{(?:([^:}]+):)?([^}]+)\}"


class SectionProxy:
    def __init__(self, parser: "RawConfigParser", name: str) -> None:
        self.parser = parser
        self.name = name

    def __getitem__(self, key: str) -> Any:
        if not self.parser.has_option(self.name, key):
            raise KeyError(key)
        return self.parser.get(self.name, key)

    def __setitem__(self, key: str, value: str) -> None:
        self.parser.set(self.name, key, value)

    def __contains__(self, key: str) -> Any:
        return self.parser.has_option(self.name, key)

    def keys(self) -> Any:
        return self.parser.options(self.name)

    def __iter__(self) -> Any:
        return iter(self.keys())

    def items(self) -> Any:
        return [(key, self[key]) for key in self.keys()]

    def get(self, option: str, fallback: Any = None) -> Any:
        return self.parser.get(self.name, option, fallback=fallback)

    def getint(self, option: str, fallback: Any = None) -> Any:
        return self.parser.getint(self.name, option, fallback=fallback)

    def getfloat(self, option: str, fallback: Any = None) -> Any:
        return self.parser.getfloat(self.name, option, fallback=fallback)

    def getboolean(self, option: str, fallback: Any = None) -> Any:
        return self.parser.getboolean(self.name, option, fallback=fallback)


def _to_boolean(text: str) -> bool:
    if text.lower() not in ("1", "yes", "true", "on", "0", "no", "false", "off"):
        raise ValueError("Not a boolean")
    return text.lower() in ("1", "yes", "true", "on")


class RawConfigParser:
    _interpolation: Any = None

    def __init__(
        self,
        defaults: Any = None,
        *,
        allow_no_value: bool = False,
        inline_comment_prefixes: Any = None,
        interpolation: Any = _UNSET,
        strict: bool = True,
        **options: Any,
    ) -> None:
        if options:
            give_up("these options of a `ConfigParser` are not modelled")
        self._sections: dict[str, Any] = {DEFAULTSECT: {}}
        self._allows_no_value = allow_no_value
        self._inline_comments = inline_comment_prefixes or ()
        # The contents of a file that was not read, which may have set anything.
        self._unread: list[Any] = []
        if interpolation is not _UNSET:
            self._interpolation = interpolation
        self.read_dict({DEFAULTSECT: defaults or {}})

    def optionxform(self, option: str) -> str:
        return option.lower()

    def read(self, filenames: Any, encoding: Any = None) -> Any:
        is_several = not is_unknown(filenames) and isinstance(filenames, (list, tuple))
        names = [os.fspath(name) for name in (filenames if is_several else [filenames])]
        for name in names:
            self.read_string(read_text(name))
        return names

    def read_file(self, f: Any, source: Any = None) -> None:
        self.read_string(text_in(f))

    def read_dict(self, dictionary: Any, source: Any = None) -> None:
        for name, options in dictionary.items():
            self._sections.setdefault(name, {})
            for key, value in options.items():
                self.set(name, key, str(value))

    def read_string(self, string: Any, source: Any = None) -> None:
        if not is_known(string):
            self._unread.append(string)
            return
        section: Any = None
        key, indent, blanks = "", 0, ""
        for line in lines(string):
            text = line.strip()
            if text.startswith(("#", ";")):
                continue
            for prefix in self._inline_comments:
                text = text.partition(" " + prefix)[0].partition("\t" + prefix)[0].strip()
            depth = len(line.removesuffix(line.lstrip()))
            if not text:
                blanks += "\n"
                continue
            header = text.startswith("[") and text.removeprefix("[").rpartition("]")[0]
            name = text.partition("=")[0].partition(":")[0]
            if key and depth > indent:
                section[key] = like(f"{section[key]}{blanks}\n{text}", section[key])
            elif header:
                section, key = self._sections.setdefault(header, {}), ""
            elif section is not None and (name != text or self._allows_no_value):
                key, indent = self.optionxform(name.rstrip()), depth
                sign = "=" if text.startswith(name + "=") else ":"
                section[key] = like(None if name == text else text.partition(sign)[2].strip(), line)
            else:
                self._unread.append(unknown("a line of this INI file is no section or option"))
                return
            blanks = ""

    def sections(self) -> Any:
        if self._unread:
            return self._unread[0]
        return [name for name in self._sections if name != DEFAULTSECT]

    def add_section(self, section: str) -> None:
        self._sections[section] = {}

    def has_section(self, section: str) -> Any:
        return section in self.sections()

    def __contains__(self, section: str) -> Any:
        return section == DEFAULTSECT or self.has_section(section)

    def __iter__(self) -> Any:
        return iter([DEFAULTSECT, *self.sections()])

    def __getitem__(self, section: str) -> Any:
        if self._unread:
            return self._unread[0][section]
        if section not in self._sections:
            raise KeyError(section)
        return SectionProxy(self, section)

    def __setitem__(self, section: str, options: Any) -> None:
        self.add_section(section)
        self.read_dict({section: options})

    def _options(self, section: str) -> Any:
        if self._unread:
            return self._unread[0][section]
        if section not in self._sections:
            raise NoSectionError(section)
        own = self._sections[section]
        return {**own, **self._sections[DEFAULTSECT], **own}

    def options(self, section: str) -> Any:
        return list(self._options(section))

    def has_option(self, section: str, option: str) -> Any:
        return section in self and self.optionxform(option) in self._options(section)

    def items(self, section: Any = None, raw: bool = False) -> Any:
        if section is None:
            return [(name, self[name]) for name in self]
        keys = {**self._sections[DEFAULTSECT], **self._options(section)}
        return [(key, self.get(section, key, raw=raw)) for key in keys]

    def set(self, section: str, option: str, value: Any = None) -> None:
        self._sections.setdefault(section, {})[self.optionxform(option)] = value

    def get(self, section: str, option: str, *, raw: bool = False, fallback: Any = _UNSET) -> Any:
        if self._unread:
            return self._unread[0][section][option]
        if not self.has_option(section, option):
            if fallback is _UNSET:
                raise (NoOptionError if section in self else NoSectionError)(option)
            return fallback
        value = self._options(section)[self.optionxform(option)]
        if (
            raw
            or value is None
            or self._interpolation is None
            or not ("%" in value or "$" in value)
        ):
            return value

        def referred(match: Any) -> Any:
            return match[1] or self.get(match[2] or section, match[3])

        return like(re.sub(self._interpolation._pattern, referred, value), value)

    def _converted(self, convert: Any, section: str, option: str, fallback: Any) -> Any:
        if not self._unread and fallback is not _UNSET and not self.has_option(section, option):
            return fallback
        text = self.get(section, option)
        return text if is_unknown(text) else like(convert(text), text)

    def getint(self, section: str, option: str, *, fallback: Any = _UNSET) -> Any:
        return self._converted(int, section, option, fallback)

    def getfloat(self, section: str, option: str, *, fallback: Any = _UNSET) -> Any:
        return self._converted(float, section, option, fallback)

    def getboolean(self, section: str, option: str, *, fallback: Any = _UNSET) -> Any:
        return self._converted(_to_boolean, section, option, fallback)


class ConfigParser(RawConfigParser):
    _interpolation = BasicInterpolation()
