"""`pathlib` on POSIX, and `os.walk`. A path that is not known gives answers that are not."""

import fnmatch
import glob
import os
from typing import Any

from _host import is_known, is_unknown, read_text, tidy_path, write_text
from io_model import open as open_file


class PathLike:
    pass


class PurePath(PathLike):
    def __init__(self, *parts: Any) -> None:
        self._text: Any = tidy_path(os.path.join("", *parts))

    def __fspath__(self) -> Any:
        return self._text

    def __str__(self) -> Any:
        return self._text

    def as_posix(self) -> Any:
        return self._text

    def __eq__(self, other: Any) -> Any:
        if is_unknown(other):
            return other == self._text
        return isinstance(other, PurePath) and self._text == other._text

    def __lt__(self, other: "PurePath") -> Any:
        return self._text.split("/") < other._text.split("/")

    def __hash__(self) -> int:
        return hash(self._text)

    def joinpath(self, *parts: Any) -> Any:
        return type(self)(self._text, *parts)

    def __truediv__(self, part: Any) -> Any:
        return type(self)(self._text, part)

    def __rtruediv__(self, start: Any) -> Any:
        return type(self)(start, self._text)

    @property
    def name(self) -> Any:
        return "" if is_known(self._text) and self._text == "." else os.path.basename(self._text)

    @property
    def stem(self) -> Any:
        return os.path.splitext(self.name)[0]

    @property
    def suffix(self) -> Any:
        return os.path.splitext(self.name)[1]

    @property
    def suffixes(self) -> Any:
        return ["." + part for part in self.name.lstrip(".").split(".")[1:]]

    @property
    def parent(self) -> Any:
        return type(self)(os.path.dirname(self._text))

    @property
    def parents(self) -> Any:
        if not is_known(self._text):
            return [self.parent for _ in self._text]
        return () if self.name == "" else (self.parent, *self.parent.parents)

    @property
    def parts(self) -> Any:
        if not is_known(self._text):
            return self._text.split("/")
        names = tuple(part for part in self._text.split("/") if part not in ("", "."))
        return ("/", *names) if self.is_absolute() else names

    def is_absolute(self) -> bool:
        return os.path.isabs(self._text)

    def with_name(self, name: str) -> Any:
        return self.parent / name

    def with_stem(self, stem: str) -> Any:
        return self.with_name(stem + self.suffix)

    def with_suffix(self, suffix: str) -> Any:
        return self.with_name(self.stem + suffix)

    def is_relative_to(self, other: Any) -> Any:
        return (self._text + "/").startswith(os.path.join(tidy_path(other), ""))

    def relative_to(self, other: Any) -> Any:
        inside = self.is_relative_to(other)
        if is_known(inside) and not inside and tidy_path(other) != ".":
            raise ValueError("the path is not in the other")
        return type(self)(os.path.relpath(self._text, other))

    def match(self, pattern: str) -> Any:
        count = pattern.count("/") + 1
        return fnmatch.fnmatch("/".join(self._text.split("/")[-count:]), pattern)


class PurePosixPath(PurePath):
    pass


class Path(PurePath):
    @classmethod
    def cwd(cls) -> Any:
        return cls(os.getcwd())

    @classmethod
    def home(cls) -> Any:
        return cls("~").expanduser()

    def absolute(self) -> Any:
        return type(self)(os.path.abspath(self._text))

    def resolve(self, strict: bool = False) -> Any:
        return type(self)(os.path.realpath(self._text))

    def expanduser(self) -> Any:
        return type(self)(os.path.expanduser(self._text))

    def exists(self) -> bool:
        return os.path.exists(self._text)

    def is_file(self) -> bool:
        return os.path.isfile(self._text)

    def is_dir(self) -> bool:
        return os.path.isdir(self._text)

    def open(self, mode: str = "r", *more: Any, **options: Any) -> Any:
        return open_file(self._text, mode)

    def read_text(self, *encoding: Any, **options: Any) -> Any:
        self.open()
        return read_text(self._text)

    def read_bytes(self) -> Any:
        return self.open("rb").read()

    def write_text(self, data: str, *encoding: Any, **options: Any) -> int:
        write_text(self._text, data)
        return len(data)

    def iterdir(self) -> Any:
        return (self / name for name in os.listdir(self._text))

    def glob(self, pattern: str) -> Any:
        found = glob.glob(os.path.join(self._text, pattern), recursive=True, include_hidden=True)
        return (type(self)(path) for path in found)

    def rglob(self, pattern: str) -> Any:
        return self.glob("**/" + pattern)

    def mkdir(self, *args: Any, **options: Any) -> None:
        pass

    touch = unlink = rmdir = mkdir


PosixPath = Path


class DirEntry(Path):
    @property
    def path(self) -> Any:
        return self._text


class _Entries(list[DirEntry]):
    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        pass


def scandir(path: Any = ".") -> Any:
    return _Entries(DirEntry(path).iterdir())


def walk(top: Any, topdown: bool = True, *more: Any, **options: Any) -> Any:
    top = os.fspath(top)
    names = os.listdir(top)
    if not is_known(names):
        yield from ((top, names, names) for _ in names)
        return
    folders = [name for name in names if os.path.isdir(os.path.join(top, name))]
    here = (top, folders, [name for name in names if name not in folders])
    if topdown:
        yield here
    for name in folders:
        inner = os.path.join(top, name)
        # Links are not followed.
        if os.path.realpath(inner) == os.path.join(os.path.realpath(top), name):
            yield from walk(inner, topdown)
    if not topdown:
        yield here
