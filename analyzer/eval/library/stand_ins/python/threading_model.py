"""The program has one thread here, so its locks are always free."""

from typing import Any

_UNSET: Any = object()


class local:
    pass


class RLock:
    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        return True

    def release(self) -> None:
        pass

    def __enter__(self) -> bool:
        return True

    def __exit__(self, kind: Any, exception: Any, traceback: Any) -> None:
        pass


class Lock(RLock):
    pass


class ContextVar:
    def __init__(self, name: str, *, default: Any = _UNSET) -> None:
        self.name = name
        self._default = default
        self._value = _UNSET

    def get(self, default: Any = _UNSET) -> Any:
        for value in (self._value, default, self._default):
            if value is not _UNSET:
                return value
        raise LookupError(self.name)

    def set(self, value: Any) -> Any:
        token, self._value = (self._value,), value
        return token

    def reset(self, token: Any) -> None:
        (self._value,) = token
