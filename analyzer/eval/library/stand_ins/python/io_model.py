"""`open`, `io` and `tempfile`. What is written is kept for later reads, but not on a disk."""

import os
from typing import Any

from _host import is_known, is_trying, lines, may_raise, read_text, some_text, unread, write_text


class IOBase:
    pass


class TextIOBase(IOBase):
    pass


class _Bytes:
    """What a binary file gives: of use only as text."""

    def __init__(self, text: Any) -> None:
        self._text = text

    def decode(self, *encoding: Any, **options: Any) -> Any:
        return self._text


class _Stream(TextIOBase):
    def __init__(self, text: Any, is_binary: bool = False) -> None:
        self._text = text
        self._is_binary = is_binary
        # What is left of it, once some has been read.
        self._lines: Any = None
        self.closed = False

    def _whole(self) -> Any:
        return self._text

    def _rest(self) -> Any:
        text = self._whole() if self._lines is None else "".join(self._lines)
        if is_known(text):
            self._lines = []
        return text

    def _lines_left(self) -> Any:
        if self._is_binary:
            return _unread_part(self)
        if self._lines is None:
            found = lines(self._whole())
            if not is_known(found):
                return found
            self._lines = found
        return self._lines

    def read(self, size: Any = -1) -> Any:
        if size is not None and (not is_known(size) or size >= 0):
            self._text = _unread_part(self)
            self._lines = None
            return self._text
        return _Bytes(self._rest()) if self._is_binary else self._rest()

    def readline(self) -> Any:
        left = self._lines_left()
        if not is_known(left):
            return left
        return left.pop(0) if left else ""

    def readlines(self) -> Any:
        left = self._lines_left()
        if is_known(left):
            self._lines = []
        return left

    def __iter__(self) -> Any:
        return iter(self.readlines())

    def write(self, text: Any) -> Any:
        is_plain = is_known(text) and isinstance(text, str) and self._lines in (None, [])
        self._text = self._whole() + text if is_plain else some_text()
        self._lines = []
        return len(self._text)

    def writelines(self, texts: Any) -> None:
        self.write("".join(texts))

    def seek(self, position: Any, whence: Any = 0) -> None:
        if not is_known(position) or position != 0 or whence != 0:
            self._text = _unread_part(self)
        self._lines = None

    def flush(self) -> None:
        pass

    def close(self) -> None:
        pass

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *exception: Any) -> None:
        pass


def _unread_part(stream: _Stream) -> Any:
    name = stream.name if isinstance(stream, TextIOWrapper) else some_text()
    return unread(name, "is read in pieces, which is not followed")


class StringIO(_Stream):
    def __init__(self, initial_value: Any = "", newline: Any = "\n") -> None:
        super().__init__(initial_value)

    def getvalue(self) -> Any:
        return self._text

    def __getattr__(self, name: str) -> Any:
        if name == "name":
            raise AttributeError(name)
        return _unread_part(self)


class TextIOWrapper(_Stream):
    def __init__(self, name: Any, mode: Any = "r", **options: Any) -> None:
        if is_known(name) and isinstance(name, TextIOWrapper):
            name, mode = name.name, "r"
        is_plain = is_known(mode)
        super().__init__(None, is_plain and "b" in mode)
        self.name: Any = os.fspath(name)
        self.mode = mode
        if is_plain and ("w" in mode or "x" in mode):
            # Code that we do not follow may write to it, so only text that we saw is known.
            self._text = ""
            write_text(self.name, some_text())

    def _whole(self) -> Any:
        return read_text(self.name) if self._text is None else self._text

    def write(self, text: Any) -> Any:
        size = super().write(text)
        write_text(self.name, self._text)
        return size


def open(file: Any, mode: Any = "r", *more: Any, **options: Any) -> Any:
    if is_trying() and is_known(mode) and "r" in mode:
        exists = os.path.exists(file)
        if not is_known(exists):
            may_raise()
        elif not exists:
            raise FileNotFoundError(file)
    return TextIOWrapper(file, mode)


def text_in(source: Any) -> Any:
    """The text of a str, of bytes or of an open file."""
    if not is_known(source) or isinstance(source, str):
        return source
    if isinstance(source, _Stream):
        return source._rest()
    if isinstance(source, _Bytes):
        return source._text
    return text_in(source.read()) if hasattr(source, "read") else some_text(source)


_temporary_names: list[str] = []


def _temporary(suffix: Any = None, prefix: Any = None) -> str:
    name = f"{gettempdir()}/{prefix or 'tmp'}{len(_temporary_names)}{suffix or ''}"
    _temporary_names.append(name)
    return name


def gettempdir() -> str:
    return "/<temporary>"


def mkdtemp(suffix: Any = None, prefix: Any = None, dir: Any = None) -> str:
    return _temporary(suffix, prefix)


def NamedTemporaryFile(
    mode: str = "w+b", *more: Any, suffix: Any = None, prefix: Any = None, **options: Any
) -> Any:
    return TextIOWrapper(_temporary(suffix, prefix), mode)


class TemporaryDirectory:
    def __init__(self, suffix: Any = None, prefix: Any = None, **options: Any) -> None:
        self.name = _temporary(suffix, prefix)

    def cleanup(self) -> None:
        pass

    def __enter__(self) -> str:
        return self.name

    def __exit__(self, *exception: Any) -> None:
        pass
