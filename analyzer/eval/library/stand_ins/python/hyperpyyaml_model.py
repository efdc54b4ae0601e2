"""HyperPyYAML, which reads YAML 1.2."""

import copy
import functools
import os
import re
from typing import Any

from _host import attempt, is_known, is_unknown, like, locate, parse, unknown
from io_model import TextIOWrapper, text_in
from yaml_model import MappingNode, Node, SequenceNode, UnsafeLoader, safe_load

_REFERENCE = r"<[^>]*>"


class _Given(Node):
    """A value that is no longer text: an override, or what could not be read."""


def _root_of(source: Any) -> Any:
    documents = parse(text_in(source), "ruamel", as_nodes=True)
    if is_unknown(documents) or not documents:
        return _Given("", documents if is_unknown(documents) else unknown("this YAML is empty"))
    return documents[0]


def _node_of(value: Any) -> Node:
    if not is_unknown(value) and isinstance(value, dict):
        pairs = [(_Given("", key), _node_of(item)) for key, item in value.items()]
        return MappingNode(UnsafeLoader.DEFAULT_MAPPING_TAG, pairs)
    return _Given("", value)


def _override(node: Node, overrides: Node, must_match: bool) -> None:
    for key, new in overrides.value:
        places = [at for at, pair in enumerate(node.value) if pair[0].value == key.value]
        if not places:
            if must_match:
                raise KeyError(f"Override '{key.value}' not found")
            node.value.append((key, new))
        elif isinstance(new, MappingNode) and isinstance(node.value[places[-1]][1], MappingNode):
            _override(node.value[places[-1]][1], new, must_match=False)
        else:
            node.value[places[-1]] = (key, new)


def _arithmetic(text: Any) -> Any:
    """Numbers and the binary operators are computed, and any other text stays."""
    if not re.fullmatch(r"[\d.(][\d\s.e+\-*/%()]*", text):
        return text
    if re.search(r"[-+*/%(]\s*[-+]|(?<![\d.])e", text):
        return text
    try:
        return eval(text)
    except SyntaxError:
        return text


class _HyperLoader(UnsafeLoader):
    def __init__(self, stream: Any, overrides: Node, must_match: bool) -> None:
        super().__init__(stream)
        self.folder = os.path.dirname(stream.name) if isinstance(stream, TextIOWrapper) else ""
        self.root = _root_of(stream)
        self.included: dict[int, _HyperLoader] = {}
        if isinstance(overrides, _Given):
            self.root = overrides
        elif isinstance(self.root, MappingNode):
            _override(self.root, overrides, must_match)

    def _construct(self, tag: str, node: Node) -> Any:
        if isinstance(node, _Given):
            return node.value
        if tag == "!PLACEHOLDER":
            return attempt(node, unknown, "this `!PLACEHOLDER` is given no value")
        if tag in ("!ref", "!copy"):
            value = attempt(node, self.resolve, node.value)
            return copy.deepcopy(value) if tag == "!copy" else value
        is_bracketed = node._is_plain and node.value.startswith("(") and node.value.endswith(")")
        if tag == "!tuple" or is_bracketed:
            return like(tuple(safe_load(f"[{node.value[1:-1]}]")), node)
        kind, _, name = tag.partition(":")
        if kind == "!include":
            inner = self.include(node)
            return inner.construct_object(inner.root)
        if kind in ("!new", "!name", "!module", "!apply", "!applyref"):
            return self.construct_call(kind, name, node)
        return super()._construct(tag, node)

    def construct_call(self, kind: str, name: str, node: Node) -> Any:
        target = attempt(node, locate, name)
        args = self.construct_sequence(node) if isinstance(node, SequenceNode) else []
        kwargs = self.construct_mapping(node) if isinstance(node, MappingNode) else {}
        if kind == "!applyref" and sorted(kwargs) == ["_args", "_kwargs"]:
            args, kwargs = kwargs["_args"], kwargs["_kwargs"]
        if kind in ("!name", "!module"):
            return functools.partial(target, *args, **kwargs) if args or kwargs else target
        # A file builds much that has no bearing on its models, so one failure must not cost all.
        return attempt(node, target, *args, **kwargs)

    def include(self, node: Node) -> "_HyperLoader":
        if id(node) not in self.included:
            path = os.path.join(self.folder, node.tag.partition(":")[2])
            overrides = self.construct_mapping(node) if isinstance(node, MappingNode) else {}
            self.included[id(node)] = _HyperLoader(TextIOWrapper(path), _node_of(overrides), False)
        return self.included[id(node)]

    def follow(self, keys: list[str], node: Node) -> Any:
        if not keys:
            return self.construct_object(node)
        if node.tag.startswith("!include:"):
            inner = self.include(node)
            return inner.follow(keys, inner.root)
        if not isinstance(node, MappingNode):
            value = self.construct_object(node)
            for key in keys:
                value = value[key]
            return value
        found = [item for key, item in node.value if key.value == keys[0]]
        if not found:
            raise ValueError(f"The reference {keys[0]} is not valid")
        return self.follow(keys[1:], found[-1])

    def referred(self, reference: str) -> Any:
        path, _, attribute = reference.strip("<>").partition(".")
        value = self.follow([key.strip("]") for key in path.split("[")], self.root)
        return getattr(value, attribute) if attribute else value

    def resolve(self, text: str) -> Any:
        if re.fullmatch(_REFERENCE, text):
            return self.referred(text)
        if not re.search(_REFERENCE, text):
            return text
        filled = re.sub(_REFERENCE, lambda match: str(self.referred(match[0])), text)
        if not is_known(filled):
            return unknown("not every value that this refers to is known")
        return like(_arithmetic(filled), text)


def load_hyperpyyaml(
    yaml_stream: Any, overrides: Any = None, overrides_must_match: bool = True, loader: Any = None
) -> Any:
    if is_unknown(yaml_stream):
        return yaml_stream
    if not is_known(overrides):
        return overrides if is_unknown(overrides) else unknown("these overrides are not known")
    given = _root_of(overrides) if overrides and isinstance(overrides, str) else None
    reader = _HyperLoader(yaml_stream, given or _node_of(overrides or {}), overrides_must_match)
    settings = reader.construct_object(reader.root)
    if is_unknown(settings):
        return settings
    return {key: value for key, value in settings.items() if not key.startswith("__")}
