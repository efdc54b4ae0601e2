"""Nothing is ever collected here, so a weak reference is as good as any other."""

from typing import Any


class ref:
    def __init__(self, target: Any, callback: Any = None) -> None:
        self._target = target

    def __call__(self) -> Any:
        return self._target


class WeakKeyDictionary(dict[Any, Any]):
    pass


class WeakValueDictionary(dict[Any, Any]):
    pass


class WeakSet(set[Any]):
    pass
