"""Reading annotations."""

import inspect
import types
import typing
from typing import Any


def _is_subscripted(annotation: Any) -> bool:
    return not isinstance(annotation, type) and hasattr(annotation, "__args__")


def get_origin(annotation: Any) -> Any:
    if type(annotation) is types.UnionType:
        return types.UnionType
    return None if isinstance(annotation, type) else getattr(annotation, "__origin__", None)


def get_args(annotation: Any) -> tuple[Any, ...]:
    return annotation.__args__ if _is_subscripted(annotation) else ()


class ForwardRef:
    def __init__(self, arg: str, *args: Any, **kwargs: Any) -> None:
        self.__forward_arg__ = arg


def _eval_type(annotation: Any, globalns: Any, localns: Any, *args: Any, **kwargs: Any) -> Any:
    if type(annotation) is not ForwardRef:
        return annotation
    return _evaluated(annotation.__forward_arg__, globalns, localns)


def _evaluated(annotation: Any, names: Any, local_names: Any, keeps_extras: bool = False) -> Any:
    while isinstance(annotation, str):
        annotation = eval(annotation, names, local_names)
    if annotation is None:
        return type(None)
    is_stripped = not keeps_extras and get_origin(annotation) is typing.Annotated
    return annotation.__args__[0] if is_stripped else annotation


def get_type_hints(
    obj: Any, globalns: Any = None, localns: Any = None, include_extras: bool = False
) -> dict[str, Any]:
    hints = {}
    for owner in reversed(obj.__mro__) if isinstance(obj, type) else [obj]:
        for name, annotation in owner.__annotations__.items():
            names = vars(inspect.getmodule(owner)) if globalns is None else globalns
            hints[name] = _evaluated(annotation, names, localns, include_extras)
    return hints
