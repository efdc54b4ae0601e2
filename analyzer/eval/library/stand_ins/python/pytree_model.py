"""torch's pytrees, for the containers that are built in."""

import collections
from collections.abc import Callable, Iterator
from typing import Any

from _host import give_up, is_pytree_node, is_unknown

_Test = Callable[[Any], bool] | None


class _Spec:
    def __init__(self, rebuild: Callable[[list[Any]], Any] | None, parts: list["_Spec"]) -> None:
        self._rebuild, self._parts = rebuild, parts

    def _build(self, leaves: Iterator[Any]) -> Any:
        if self._rebuild is None:
            return next(leaves)
        return self._rebuild([part._build(leaves) for part in self._parts])

    def __getattr__(self, name: str) -> Any:
        give_up("the parts of a `TreeSpec` are not modelled")

    def __eq__(self, other: object) -> Any:
        give_up("comparing two `TreeSpec`s is not modelled")


def _flatten(tree: Any, leaves: list[Any], is_leaf: _Test) -> _Spec:
    kind = type(tree)
    if is_unknown(tree) or is_pytree_node(kind):
        give_up("what this tree holds is not known")
    if is_leaf is None or not is_leaf(tree):
        if kind in (list, tuple):
            return _Spec(kind, [_flatten(part, leaves, is_leaf) for part in tree])
        if isinstance(tree, tuple) and hasattr(kind, "_fields"):
            return _Spec(kind._make, [_flatten(part, leaves, is_leaf) for part in tree])
        if kind in (dict, collections.OrderedDict):
            keys = list(tree)
            parts = [_flatten(tree[key], leaves, is_leaf) for key in keys]
            return _Spec(lambda values: kind(zip(keys, values, strict=True)), parts)
        if kind in (collections.defaultdict, collections.deque):
            give_up("this kind of tree is not modelled")
    leaves.append(tree)
    return _Spec(None, [])


def tree_flatten(tree: Any, is_leaf: _Test = None) -> tuple[list[Any], _Spec]:
    leaves: list[Any] = []
    return leaves, _flatten(tree, leaves, is_leaf)


def tree_unflatten(leaves: Any, treespec: _Spec) -> Any:
    return treespec._build(iter(leaves))


def tree_leaves(tree: Any, is_leaf: _Test = None) -> list[Any]:
    return tree_flatten(tree, is_leaf)[0]


def tree_map(func: Callable[..., Any], tree: Any, *rests: Any, is_leaf: _Test = None) -> Any:
    if rests:
        give_up("mapping over several trees is not modelled")
    leaves, spec = tree_flatten(tree, is_leaf)
    return tree_unflatten([func(leaf) for leaf in leaves], spec)
