"""attrs, which writes its methods as text and so cannot be followed in its source."""

from typing import Any, ClassVar, get_origin

from _host import give_up


class _Nothing:
    pass


NOTHING = _Nothing()


class Factory:
    def __init__(self, factory: Any, takes_self: bool = False) -> None:
        self.factory = factory
        self.takes_self = takes_self


class Attribute:
    def __init__(
        self,
        default: Any = NOTHING,
        validator: Any = None,
        *,
        factory: Any = None,
        converter: Any = None,
        init: bool = True,
        kw_only: bool = False,
        alias: Any = None,
        **options: Any,
    ) -> None:
        self.name = ""
        self.alias = alias
        self.init = init
        self.kw_only = kw_only
        self.converter = converter
        self._default = default if factory is None else Factory(factory)

    def default(self, method: Any) -> Any:
        self._default = Factory(method, takes_self=True)
        return method

    def validator(self, method: Any) -> Any:
        """A validator only raises."""
        return method


class _Slot:
    """What a class with slots has under the name of each attribute."""

    def __get__(self, instance: Any, owner: Any) -> Any:
        if instance is not None:
            raise AttributeError("this slot is not set")
        return self


def _initialize(self: Any, /, *args: Any, **kwargs: Any) -> None:
    attributes = self.__attrs_attrs__
    positional = [each.alias for each in attributes if each.init and not each.kw_only]
    given = {**dict(zip(positional, args, strict=False)), **kwargs}
    if hasattr(self, "__attrs_pre_init__"):
        self.__attrs_pre_init__()
    for each in attributes:
        if each.init and each.alias in given:
            value = given[each.alias]
        elif isinstance(each._default, Factory):
            make = each._default.factory
            value = make(self) if each._default.takes_self else make()
        elif each._default is not NOTHING:
            value = each._default
        elif each.init:
            raise TypeError(f"`{each.alias}` is missing")
        else:
            continue
        setattr(self, each.name, value if each.converter is None else each.converter(value))
    if hasattr(self, "__attrs_post_init__"):
        self.__attrs_post_init__()


def _make(cls: Any, auto_attribs: Any, kw_only: bool, init: bool, slots: bool) -> Any:
    members = dict(vars(cls))
    marked = [name for name, value in members.items() if isinstance(value, Attribute)]
    hints = members.get("__annotations__", {})
    annotated = [
        name
        for name, hint in hints.items()
        if hint is not ClassVar
        and get_origin(hint) is not ClassVar
        and not (isinstance(hint, str) and "ClassVar" in hint)
    ]
    if auto_attribs is None:
        auto_attribs = all(name in annotated for name in marked)
    own = []
    for name in annotated if auto_attribs else marked:
        each = members[name] if name in marked else Attribute(members.get(name, NOTHING))
        each.name = name
        each.alias = each.alias or name.lstrip("_")
        each.kw_only = each.kw_only or kw_only
        own.append(each)
        if slots:
            setattr(cls, name, _Slot())
        elif name in members:
            delattr(cls, name)
    inherited = {
        each.name: each
        for base in reversed(cls.__mro__[1:-1])
        for each in vars(base).get("__attrs_attrs__", ())
    }
    names = [each.name for each in own]
    cls.__attrs_attrs__ = (*[each for each in inherited.values() if each.name not in names], *own)
    setattr(cls, "__init__" if init else "__attrs_init__", _initialize)
    return cls


def s(
    cls: Any = None,
    *,
    auto_attribs: Any = False,
    kw_only: bool = False,
    init: Any = True,
    slots: bool = False,
    **options: Any,
) -> Any:
    if "these" in options or "field_transformer" in options:
        give_up("these options of attrs are not modelled")

    def decorate(cls: Any) -> Any:
        makes_init = "__init__" not in vars(cls) if init is None else init
        return _make(cls, auto_attribs, kw_only, makes_init, slots)

    return decorate if cls is None else decorate(cls)


def define(cls: Any = None, **options: Any) -> Any:
    options = {"auto_attribs": None, "init": None, "slots": True, **options}
    return s(cls, **options)


def dataclass(cls: Any = None, **options: Any) -> Any:
    return s(cls, auto_attribs=True, **options)


attrs = s
frozen = mutable = define
attrib = field = ib = Attribute


def fields(cls: Any) -> Any:
    return cls.__attrs_attrs__


def has(cls: Any) -> bool:
    return hasattr(cls, "__attrs_attrs__")


def asdict(instance: Any, recurse: bool = True) -> dict[str, Any]:
    values = {each.name: getattr(instance, each.name) for each in fields(instance)}
    if recurse and any(isinstance(value, (list, tuple, set, dict)) for value in values.values()):
        give_up("`attrs.asdict` of containers is not modelled")
    return {
        name: asdict(value) if recurse and has(type(value)) else value
        for name, value in values.items()
    }


def evolve(instance: Any, /, **changes: Any) -> Any:
    kept = {each.alias: getattr(instance, each.name) for each in fields(instance) if each.init}
    return type(instance)(**{**kept, **changes})
