"""Every layer of torch: its constructor, its attributes, its methods, and what breaks it."""

from __future__ import annotations

import functools
import inspect
import itertools
from typing import Any

import torch
from torch import nn

from . import functions, recipes, samples, schemas
from .compiler import helper
from .isolation import isolated_map
from .names import names
from .recipes import Trial
from .samples import kind_of

# Methods that run before scripting or never, so what they read does not matter to it.
_NOT_COMPILED = ("__init__", "__repr__", "__setstate__", "extra_repr", "reset_parameters")
_CONTAINERS = ("Sequential", "ModuleList", "ModuleDict", "ParameterList", "ParameterDict")


def _functions_of(cls: type) -> dict[str, Any]:
    """The functions of a class, without those that it inherits from `nn.Module`."""
    owners = [cls] if cls is nn.Module else [c for c in cls.__mro__ if c not in nn.Module.__mro__]
    members = {name: member for owner in reversed(owners) for name, member in vars(owner).items()}
    return {name: member for name, member in members.items() if inspect.isfunction(member)}


@functools.lru_cache(maxsize=None)
def _names_read(cls: Any) -> set[str]:
    compiled = (f for name, f in _functions_of(cls).items() if name not in _NOT_COMPILED)
    return {name for f in compiled for name in inspect.unwrap(f).__code__.co_names}


def _constants(cls: type) -> list[str]:
    annotations = getattr(cls, "__annotations__", {})
    finals = [name for name, written in annotations.items() if "Final[" in str(written)]
    return sorted({*getattr(cls, "__constants__", ()), *finals})


def _script_type(trial: Trial) -> tuple[Any, ...]:
    """Equal for two instances that the compiler must judge alike, which saves asking twice."""
    read = set().union(*(_names_read(module.__class__) for module in trial.module.modules()))
    facts = []
    for path, (role, value) in trial.attributes.items():
        *parents, name = path.split(".")
        owner = functools.reduce(getattr, parents, trial.module)
        recipe = recipes.literal(value, is_exact=False)
        if name in read or role == "submodule":
            facts.append((path, recipe))
        elif name in _constants(type(owner)):
            facts.append((path, str("numpy" in recipe or "tensor" in recipe)))
        elif name in getattr(owner, "__annotations__", {}):
            facts.append((path, recipe))
    return tuple(facts)


def _script(module: Any) -> Any:
    if helper("create_script_module"):
        # Some releases share a type between instances whose constants are equal, as 0 and 0.0 are.
        helper("concrete_type_store").type_store.clear()
        helper("concrete_type_store").methods_compiled.clear()
        return torch.jit.script(module)
    holder = torch.jit.ScriptModule()  # Before `script` took instances, assignment compiled them.
    holder.layer = module
    return holder.layer


def _schemas_of(scripted: Any, cls: type, name: str) -> list[str]:
    """The facts of a method that is compiled. Overloads are compiled as `name__0` and so on."""
    numbered = (f"{name}__{index}" for index in itertools.count())
    overloads = list(itertools.takewhile(scripted._c._has_method, numbered))
    source = None if overloads else getattr(cls, name)
    has_self = helper("create_script_module") is not None
    return [
        functions.schema_fact(scripted._c._get_method(each).schema, source, is_method=has_self)
        for each in overloads or [name]
    ]


def _has_forward(cls: type) -> bool:
    return cls is not nn.Module and "forward" in _functions_of(cls)


def _forward(module: Any) -> list[str]:
    try:
        scripted = _script(module)
    except Exception as error:
        return functions.refusal(error)
    if not isinstance(scripted, torch.jit.ScriptModule) or not scripted._c._has_method("forward"):
        is_overloaded = isinstance(scripted, torch.jit.ScriptModule)
        if not is_overloaded or not scripted._c._has_method("forward__0"):
            return functions.UNKNOWN
    return _schemas_of(scripted, type(module), "forward")


def _other_method(module: Any, name: str) -> list[str]:
    """Compile a method as the compiler does when compiled code names it."""
    function = getattr(type(module), name)
    if helper("is_ignored_fn")(function):
        return functions.python_call(function, is_method=True)
    try:
        scripted = helper("create_script_module")(module, lambda _: [], share_types=False)
    except Exception:
        return functions.UNKNOWN
    try:
        scripted.define(f"def probe(self):\n  self.{name}\n")
    except Exception as error:
        return functions.refusal(error)
    if not any(scripted._c._has_method(each) for each in (name, f"{name}__0")):
        return functions.UNKNOWN
    return _schemas_of(scripted, type(module), name)


_METHODS_SEEN: dict[Any, list[str]] = {}


def _method_facts(cls: type, module: Any) -> list[str]:
    lines = []
    for name, function in sorted(_functions_of(cls).items()):
        if name.startswith("__") or name == "forward":
            continue
        facts = functions.UNKNOWN
        if module is not None and helper("create_script_module"):
            if function not in _METHODS_SEEN:
                _METHODS_SEEN[function] = _other_method(module, name)
            facts = _METHODS_SEEN[function]
        lines += [f"method {name} {fact}" for fact in facts]
    return lines


def _class_facts(cls: type) -> list[str]:
    bases = [names().of_class(base) for base in cls.__mro__[1:] if issubclass(base, nn.Module)]
    own = set(dir(nn.Module())) if cls is nn.Module else set(dir(cls)) - set(dir(nn.Module))
    lists = {"bases": bases, "constants": _constants(cls), "has": sorted(own)}
    lines = [f"{word} {' '.join(items)}" for word, items in lists.items() if items]
    annotated = [vars(c)["__annotations__"] for c in cls.__mro__ if _is_annotated(c)]
    nearest = annotated[0] if annotated else {}
    for name, written in nearest.items():
        if "..." in str(written):  # No release has a type for it, and some crash on it.
            continue
        try:
            jit_type = helper("try_ann_to_type")(written, functions.nowhere())
        except Exception:
            continue
        if jit_type is not None and name not in _constants(cls) and not name.startswith("__"):
            lines.append(f"annotation {name} {schemas.type_text(jit_type)}")
    return lines


def _is_annotated(cls: type) -> bool:
    return cls is not nn.Module and bool(vars(cls).get("__annotations__"))


class _Study:
    """The instances of one layer that were built, and the compiler's verdict on each."""

    def __init__(self, cls: type, typical: Trial) -> None:
        self.cls = cls
        self.trials = [typical]
        self._verdicts: dict[tuple[Any, ...], list[str]] = {}

    def forward(self, trial: Trial) -> list[str]:
        key = _script_type(trial)
        if key not in self._verdicts:
            self._verdicts[key] = _forward(trial.module)
        return self._verdicts[key]

    def is_refused(self, trial: Trial) -> bool:
        return self.forward(trial)[0].startswith("refusal")

    def vary(self, changes: dict[str, Any]) -> Trial | None:
        trial = recipes.build(self.cls, {**self.trials[0].arguments, **changes}, list(changes))
        self.trials += [trial] if trial else []
        return trial

    def vary_each_parameter(self) -> None:
        for name, usual in self.trials[0].arguments.items():
            values = [] if name in samples.IGNORED else samples.variants(self.cls, name, usual)
            for value in values:
                trial = self.vary({name: value})
                if trial and kind_of(value) == "tuple:int" and not self.is_refused(trial):
                    values += samples.sequence_variants(value)

    def vary_pairs_of_flags(self) -> None:
        """For attributes only: one flag may hide what another does."""
        flags = {k: not v for k, v in self.trials[0].arguments.items() if isinstance(v, bool)}
        for pair in itertools.combinations(flags.items(), 2):
            self.vary(dict(pair))

    def useful_trials(self) -> list[Trial]:
        """Those worth describing: nobody reads the attributes of a layer that is refused."""
        if self.is_refused(self.trials[0]):
            return self.trials
        return [t for t in self.trials if len(t.changed) > 1 or not self.is_refused(t)]

    def kind_facts(self, name: str) -> list[str]:
        """Which kinds of argument compile and which do not. The typical kind comes first."""
        is_refused: dict[str, bool] = {}
        for trial in self.trials:
            if trial.changed in ([], [name]):
                kind = kind_of(trial.arguments[name])
                if kind not in is_refused:
                    is_refused[kind] = self.is_refused(trial)
        groups = {"accepts": False, "breaks": True}
        kinds = {w: [k for k in is_refused if is_refused[k] == want] for w, want in groups.items()}
        if not kinds["breaks"] or not kinds["accepts"]:
            return [f"accepts {name} {' '.join(is_refused)}"]
        return [f"{word} {name} {' '.join(found)}" for word, found in kinds.items()]

    def forward_facts(self) -> list[str]:
        usual = self.forward(self.trials[0])
        if self.is_refused(self.trials[0]) and self.cls.__name__.startswith("_"):
            return ["method forward unknown"]  # It may need only what a subclass adds.
        lines = [f"method forward {fact}" for fact in usual]
        for trial in self.trials:
            is_flag = list(trial.condition.values()) == ["true"]
            if is_flag and not self.is_refused(trial) and self.forward(trial) != usual:
                variant = self.forward(trial)[0].split(" ", 1)[1]
                return [*lines, f"method forward variant {trial.changed[0]} {variant}"]
        return lines


def _study(cls: type, typical: Trial) -> _Study:
    study = _Study(cls, typical)
    study.vary_each_parameter()
    if study.is_refused(typical):
        # A default may be what breaks it. Then an instance that compiles serves as the typical one.
        for trial in study.trials:
            if not study.is_refused(trial):
                return _study(cls, Trial(trial.arguments, [], trial.module, trial.attributes))
    study.vary_pairs_of_flags()
    return study


def _parameter_fact(parameter: inspect.Parameter) -> str:
    word = "keyword" if parameter.kind == parameter.KEYWORD_ONLY else "parameter"
    default = (
        "absent" if parameter.default is parameter.empty else recipes.literal(parameter.default)
    )
    return f"{word} {parameter.name} {default}"


def _is_probed(cls: type) -> bool:
    """Whether a new instance shows how the layer scripts.

    A lazy layer must first be called, and a quantized one is made by converting another.
    """
    if "quantiz" in cls.__module__:
        return cls.__name__.endswith(("Stub", "Functional", "QuantWrapper"))
    is_lazy = any("Lazy" in base.__name__ for base in cls.__mro__)
    needs_cluster = "Distributed" in cls.__name__
    return not is_lazy and not needs_cluster and not issubclass(cls, torch.jit.ScriptModule)


def _describe(name: str) -> list[str]:
    cls = names().objects[name]
    lines = _class_facts(cls)
    if cls is nn.Module or cls.__name__ in _CONTAINERS:
        return lines + _method_facts(cls, cls())

    parameters = samples.parameters_of(cls)
    typical = None
    if _is_probed(cls):
        try:
            typical = recipes.build(cls, samples.typical(cls, parameters), [])
        except samples.NoSample:
            typical = None
    if typical is None:
        forward = ["method forward unknown"] * _has_forward(cls)
        return [*lines, "unprobed", *forward, *_method_facts(cls, None)]

    study = _study(cls, typical)
    for parameter in parameters:
        lines.append(_parameter_fact(parameter))
        lines += [] if parameter.name in samples.IGNORED else study.kind_facts(parameter.name)
    lines += ["variadic"] * samples.is_variadic(cls)
    lines += recipes.facts(study.useful_trials())
    lines += study.forward_facts() if _has_forward(cls) else []
    return lines + _method_facts(cls, study.trials[0].module)


def _cache_parsing() -> None:
    """Most of the time of scripting a small layer goes on reading its source again."""
    inspect.getsourcelines = functools.lru_cache(maxsize=None)(inspect.getsourcelines)  # type: ignore
    checker = helper("AttributeTypeIsSupportedChecker")
    if checker:
        checker.check = lambda self, module: None  # It only warns.


def probe() -> dict[str, list[str]]:
    _cache_parsing()
    listed = sorted(
        path
        for path, found in names().objects.items()
        if inspect.isclass(found) and issubclass(found, nn.Module) and names().public(found) == path
    )
    answers = isolated_map(_describe, listed, lambda name, facts: False)
    return {
        name: answers[index] or [*_class_facts(names().objects[name]), "unprobed"]
        for index, name in enumerate(listed)
    }
