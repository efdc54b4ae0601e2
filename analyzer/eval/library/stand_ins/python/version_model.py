"""Versions: `packaging`, `distutils.version` and `importlib.metadata`."""

import re
from typing import Any

import torch
from _host import installed_version, is_known, is_unknown, may_raise, some_text

_PATTERN = r"v?(\d+(?:\.\d+)*)(?:[-_.]?(a|b|rc|post|dev)[-_.]?(\d*))?(?:\+([\w.]+))?"
_STAGES = ["dev", "a", "b", "rc", None, "post"]


class InvalidVersion(ValueError):
    pass


class Version:
    def __init__(self, version: Any) -> None:
        self._text: Any = str(version)
        match = re.fullmatch(_PATTERN, self._text) if is_known(self._text) else None
        if not is_known(match) or match is None:
            # Its other attributes are then unknown.
            self._key: Any = some_text(self._text)
            return
        self.release = tuple(int(part) for part in match[1].split("."))
        self.major, self.minor, self.micro = (*self.release, 0, 0)[:3]
        self.base_version = match[1]
        self.public = self._text.partition("+")[0]
        self.local = match[4]
        self.is_devrelease = match[2] == "dev"
        self.is_postrelease = match[2] == "post"
        self.is_prerelease = match[2] not in (None, "post")
        padded = (*self.release, 0, 0, 0, 0, 0)[:6]
        self._key = (padded, _STAGES.index(match[2]), int(match[3] or 0), match[4] or "")

    def _keys(self, other: Any) -> Any:
        if is_unknown(other):
            return other, self._key
        theirs = (other if isinstance(other, Version) else type(self)(other))._key
        return self._key, theirs

    def __str__(self) -> Any:
        return self._text

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: Any) -> Any:
        mine, theirs = self._keys(other)
        return mine == theirs if is_known(mine) and is_known(theirs) else self._open("==", other)

    def __lt__(self, other: Any) -> Any:
        mine, theirs = self._keys(other)
        return mine < theirs if is_known(mine) and is_known(theirs) else self._open("<", other)

    def _open(self, relation: str, other: Any) -> Any:
        return some_text((self._text, relation, str(other))) == ""

    def __gt__(self, other: Any) -> Any:
        return not self <= other

    def __le__(self, other: Any) -> Any:
        return self < other or self == other

    def __ge__(self, other: Any) -> Any:
        return not self < other


class LooseVersion(Version):
    """Compares the runs of digits and of other characters in turn, so "1.8" is before "1.8.0"."""

    def __init__(self, vstring: Any) -> None:
        self._text = self.vstring = vstring
        parts = re.findall(r"\d+|[a-z]+|[^\da-z.]+", vstring)
        self.version = [int(p) if p.isdigit() else p for p in parts] if is_known(parts) else parts
        self._key = self.version


def parse(version: Any) -> Version:
    return Version(version)


parse_version = parse
StrictVersion = Version


class SpecifierSet:
    def __init__(self, specifiers: str = "") -> None:
        self._clauses = [part.strip() for part in specifiers.split(",") if part.strip()]

    def __len__(self) -> int:
        return len(self._clauses)

    def __contains__(self, item: Any) -> Any:
        return self.contains(item)

    def contains(self, item: Any, prereleases: Any = None) -> Any:
        return all(_satisfies(str(item), clause) for clause in self._clauses)


def _satisfies(given: str, clause: str) -> Any:
    match = re.fullmatch(r"(==|!=|<=|>=|<|>) *([\d.]+)", clause)
    # Pre-releases and wildcards have rules of their own.
    plain = re.fullmatch(r"([\d.]+)(\+.*)?", given) if is_known(given) else None
    if match is None or plain is None:
        return some_text((given, clause)) == ""
    mine, theirs = Version(plain[1]), Version(match[2])
    if mine == theirs:
        return match[1] in ("==", "<=", ">=")
    return match[1] in (("<", "<=", "!=") if mine < theirs else (">", ">=", "!="))


class Requirement:
    def __init__(self, text: str) -> None:
        match = re.fullmatch(r" *([\w.-]+) *([<>=!~][^;@]*)?", text) if is_known(text) else None
        # With extras or markers, its attributes are unknown.
        if match is not None:
            self.name = match[1]
            self.specifier = SpecifierSet(match[2] or "")
            self.extras: set[str] = set()


class PackageNotFoundError(ModuleNotFoundError):
    pass


def version(distribution_name: str) -> Any:
    if is_known(distribution_name) and distribution_name == "torch":
        return torch.__version__
    if is_known(distribution_name):
        found = installed_version(re.sub(r"[-.]", "_", distribution_name))
        if found:
            return found
    may_raise()
    return some_text(distribution_name)
