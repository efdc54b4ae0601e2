"""Pydantic's models, whose validation is native code. What it may convert otherwise is unknown."""

from copy import copy, deepcopy
from enum import Enum
from typing import Annotated, Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

from _host import give_up, is_known, is_unknown, unknown


class FieldInfo:
    def __init__(self, default: Any, default_factory: Any, alias: Any) -> None:
        self.default = default
        self.default_factory = default_factory
        self.alias = alias


def Field(  # noqa: N802
    default: Any = ..., *, default_factory: Any = None, alias: Any = None, **options: Any
) -> FieldInfo:
    if options.get("validate_default") or options.get("validation_alias"):
        give_up("these options of `pydantic.Field` are not modelled")
    return FieldInfo(default, default_factory, alias)


def ConfigDict(**options: Any) -> dict[str, Any]:  # noqa: N802
    return options


class _Validator:
    """Without `fields`, it is the whole model's."""

    def __init__(self, fields: Any, mode: Any) -> None:
        self.fields = fields
        self.mode = mode

    def __call__(self, function: Any) -> Any:
        self.function = getattr(function, "__func__", function)
        return self


def field_validator(*fields: str, **options: Any) -> _Validator:
    return _Validator(fields, None)


def model_validator(*, mode: str) -> _Validator:
    return _Validator(None, mode)


validator = field_validator


def _converted(value: Any, hint: Any) -> Any:
    origin, parts = get_origin(hint), get_args(hint)
    if is_unknown(value) or hint is Any or origin is Literal or type(value) is hint:
        return value
    if origin is Annotated or is_unknown(hint):
        return unknown("what Pydantic makes of this value is not known")
    if origin is Union or type(hint).__name__ == "UnionType":
        others = [part for part in parts if part is not type(None)]
        if type(value) in parts:
            return value
        if len(others) == 1:
            return _converted(value, others[0])
    elif origin is list and parts and isinstance(value, (list, tuple)):
        return [_converted(item, parts[0]) for item in value]
    elif origin is tuple and parts and isinstance(value, (list, tuple)):
        hints = [parts[0]] * len(value) if parts[-1] is ... else parts
        return tuple(_converted(item, each) for item, each in zip(value, hints, strict=True))
    elif origin is dict and parts and isinstance(value, dict):
        return {_converted(key, parts[0]): _converted(value[key], parts[1]) for key in value}
    elif hint is float and type(value) is int:
        return float(value)
    elif origin is None and isinstance(hint, type):
        if issubclass(hint, BaseModel) and isinstance(value, dict):
            return hint(**value)
        if issubclass(hint, Enum):
            return hint(value)
        if hint not in (int, str) and isinstance(value, hint):
            return value
    return unknown("what Pydantic makes of this value is not known")


def _dumped(value: Any) -> Any:
    if isinstance(value, BaseModel):
        return value.model_dump()
    if isinstance(value, dict):
        return {key: _dumped(item) for key, item in value.items()}
    return type(value)(map(_dumped, value)) if type(value) in (list, tuple) else value


def _own_classes(cls: Any) -> list[Any]:
    return [base for base in reversed(cls.__mro__[:-1]) if base is not BaseModel]


def _settings(cls: Any) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for base in _own_classes(cls):
        members = vars(base)
        settings.update(vars(members["Config"]) if "Config" in members else {})
        settings.update(members.get("model_config", {}))
    # These change no value.
    inert = "extra frozen arbitrary_types_allowed populate_by_name protected_namespaces".split()
    for name in settings:
        if name not in inert and not name.startswith("__"):
            give_up(f"Pydantic's setting `{name}` is not modelled")
    return settings


class BaseModel:
    def __init_subclass__(cls, **options: Any) -> None:
        if options:
            cls.model_config = options  # type: ignore[attr-defined]

    def __init__(self, /, **given: Any) -> None:
        cls = type(self)
        settings = _settings(cls)
        members = {name: value for base in _own_classes(cls) for name, value in vars(base).items()}
        validators = [value for value in members.values() if isinstance(value, _Validator)]
        if any(each.mode not in (None, "after") for each in validators):
            give_up("a validator that runs before Pydantic's is not modelled")
        validated = [name for each in validators for name in each.fields or ()]
        for name, hint in get_type_hints(cls).items():
            if name.startswith("_") or name == "model_config" or get_origin(hint) is ClassVar:
                continue
            field = members.get(name, ...)
            if not is_unknown(field) and not isinstance(field, FieldInfo):
                field = Field(field)
            by_name = field.alias is None or (settings.get("populate_by_name") and name in given)
            key = name if by_name else field.alias
            if name in validated or "*" in validated:
                given.pop(key, None)
                value = unknown(f"what the validator of `{name}` gives is not known")
            elif not is_known(given):
                value = unknown(f"whether `{name}` is given a value is not known")
            elif key in given:
                value = _converted(given.pop(key), hint)
            elif field.default_factory is not None:
                value = field.default_factory()
            elif field.default is ...:
                value = unknown(f"`{name}` is given no value")
            else:
                value = deepcopy(field.default)
            setattr(self, name, value)
        if settings.get("extra") == "allow":
            vars(self).update(given)
        self.model_post_init(None)
        for each in validators:
            if each.mode == "after":
                each.function(self)

    def model_post_init(self, context: Any, /) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("model_", "_")) or name in ("copy", "json", "schema", "construct"):
            return unknown(f"Pydantic's `{name}` is not modelled")
        raise AttributeError(name)

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and vars(self) == vars(other)

    def __iter__(self) -> Any:
        return iter(self._values().items())

    def _values(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    @classmethod
    def model_validate(cls, value: Any) -> Any:
        return _converted(value, cls)

    def model_dump(self, *, exclude: Any = ()) -> Any:
        return {
            name: _dumped(value) for name, value in self._values().items() if name not in exclude
        }

    def model_copy(self, *, update: Any = None, deep: bool = False) -> Any:
        result = deepcopy(self) if deep else copy(self)
        vars(result).update(update or {})
        return result

    parse_obj = model_validate
    dict = model_dump
