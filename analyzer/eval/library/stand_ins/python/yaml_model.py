"""PyYAML. libyaml parses the text, and this file applies the tags and constructors."""

from typing import Any

from _host import attempt, is_unknown, like, locate, parse, scalar, some_text, unknown
from io_model import text_in

_CORE = "tag:yaml.org,2002:"
_SCALAR_TAGS = [_CORE + name for name in ("null", "bool", "int", "float", "str", "timestamp")]


class YAMLError(Exception):
    pass


class ConstructorError(YAMLError):
    pass


class Node:
    id: str
    _is_plain = False

    def __init__(self, tag: str, value: Any, *marks: Any, **style: Any) -> None:
        self.tag = tag
        self.value = value


class ScalarNode(Node):
    id = "scalar"


class SequenceNode(Node):
    id = "sequence"


class MappingNode(Node):
    id = "mapping"


class BaseResolver:
    DEFAULT_SCALAR_TAG = _CORE + "str"
    DEFAULT_SEQUENCE_TAG = _CORE + "seq"
    DEFAULT_MAPPING_TAG = _CORE + "map"


class SafeLoader(BaseResolver):
    # Each holds only what the program has added.
    yaml_constructors: Any = ()
    yaml_multi_constructors: Any = ()
    yaml_implicit_resolvers: Any = ()
    _rules = "pyyaml"

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._made: dict[int, Any] = {}
        self.name = getattr(stream, "name", "<string>")

    @classmethod
    def add_constructor(cls, tag: str, constructor: Any) -> None:
        cls.yaml_constructors = {**dict(cls.yaml_constructors), tag: constructor}

    @classmethod
    def add_multi_constructor(cls, tag_prefix: str, multi_constructor: Any) -> None:
        added = {tag_prefix: multi_constructor}
        cls.yaml_multi_constructors = {**dict(cls.yaml_multi_constructors), **added}

    @classmethod
    def add_implicit_resolver(cls, tag: str, regexp: Any, first: Any) -> None:
        cls.yaml_implicit_resolvers = (*cls.yaml_implicit_resolvers, (tag, regexp, first))

    def _documents(self) -> Any:
        is_changed = (
            self.yaml_constructors
            or self.yaml_implicit_resolvers
            or type(self).construct_mapping is not SafeLoader.construct_mapping
            or type(self).construct_object is not SafeLoader.construct_object
            or isinstance(self, BaseLoader)
        )
        found = parse(text_in(self._stream), self._rules, as_nodes=bool(is_changed))
        if is_unknown(found):
            return found
        if found is None:
            raise ConstructorError("the text is not YAML")
        has_nodes = found and not is_unknown(found[0]) and isinstance(found[0], Node)
        return [self.construct_object(root) for root in found] if has_nodes else found

    def get_single_data(self) -> Any:
        documents = self._documents()
        if is_unknown(documents):
            return documents
        if len(documents) > 1:
            raise YAMLError("expected a single document in the stream")
        return documents[0] if documents else None

    def dispose(self) -> None:
        pass

    def _tag(self, node: Node) -> str:
        if node._is_plain and node.tag == self.DEFAULT_SCALAR_TAG:
            for tag, pattern, first in self.yaml_implicit_resolvers:
                if (first is None or node.value[:1] in first) and pattern.match(node.value):
                    return str(tag)
        return node.tag

    def construct_object(self, node: Node, deep: bool = False) -> Any:
        if id(node) not in self._made:
            self._made[id(node)] = self._construct(self._tag(node), node)
        return self._made[id(node)]

    def _construct(self, tag: str, node: Node) -> Any:
        if tag in self.yaml_constructors:
            return self.yaml_constructors[tag](self, node)
        if tag in _SCALAR_TAGS:
            return scalar(tag, node.value)
        if tag == self.DEFAULT_SEQUENCE_TAG:
            return like(self.construct_sequence(node), node)
        if tag == self.DEFAULT_MAPPING_TAG:
            return self.construct_mapping(node)
        for prefix in self.yaml_multi_constructors:
            if tag.startswith(prefix or ""):
                return self.yaml_multi_constructors[prefix](self, tag[len(prefix or "") :], node)
        if tag == _CORE + "set":
            return set(self.construct_mapping(node))
        if tag in (_CORE + "omap", _CORE + "pairs"):
            return [self.construct_pairs(item)[0] for item in node.value]
        if tag.startswith(_CORE + "python/"):
            kind, _, name = tag.removeprefix(_CORE + "python/").partition(":")
            return self._construct_python(kind, name, node)
        # An import that we have not run may be what gives it a meaning.
        return attempt(node, unknown, f"the YAML tag `{tag}` has no constructor that we know")

    def _construct_python(self, kind: str, name: str, node: Node) -> Any:
        raise ConstructorError(f"could not determine a constructor for the tag {node.tag}")

    def construct_scalar(self, node: Node) -> Any:
        return node.value

    def construct_sequence(self, node: Node, deep: bool = False) -> Any:
        return [self.construct_object(item) for item in node.value]

    def construct_pairs(self, node: Node, deep: bool = False) -> Any:
        return [(self.construct_object(k), self.construct_object(v)) for k, v in node.value]

    def construct_mapping(self, node: Node, deep: bool = False) -> Any:
        return dict(self.construct_pairs(node))

    def flatten_mapping(self, node: Node) -> None:
        """Merge keys were applied as the text was parsed."""


class BaseLoader(SafeLoader):
    def _tag(self, node: Node) -> str:
        if node.tag in self.yaml_constructors:
            return node.tag
        return _CORE + {"scalar": "str", "sequence": "seq", "mapping": "map"}[node.id]


class FullLoader(SafeLoader):
    # In PyYAML it is no subclass of the safe loader, and shares nothing with it.
    yaml_constructors = yaml_multi_constructors = yaml_implicit_resolvers = ()

    def _construct_python(self, kind: str, name: str, node: Node) -> Any:
        if kind == "tuple":
            return like(tuple(self.construct_sequence(node)), node)
        if kind == "name":
            return locate(name)
        if kind in ("str", "unicode", "bool", "int", "float", "none"):
            return scalar(_CORE + {"unicode": "str", "none": "null"}.get(kind, kind), node.value)
        # What it allows of the rest differs between releases.
        return unknown(f"the YAML tag `{node.tag}` is not modelled")


class UnsafeLoader(FullLoader):
    yaml_constructors = yaml_multi_constructors = yaml_implicit_resolvers = ()

    def _construct_python(self, kind: str, name: str, node: Node) -> Any:
        if kind == "module":
            return locate(name)
        if kind == "object":
            made = object.__new__(locate(name))
            made.__dict__.update(self.construct_mapping(node))
            return made
        if kind != "object/apply":
            return super()._construct_python(kind, name, node)
        if isinstance(node, SequenceNode):
            return attempt(node, locate(name), *self.construct_sequence(node))
        parts = self.construct_mapping(node)
        if any(key not in ("args", "kwds") for key in parts):
            return unknown("the state of an object in YAML is not modelled")
        return attempt(node, locate(name), *parts.get("args", ()), **parts.get("kwds", {}))


Loader = CLoader = CUnsafeLoader = UnsafeLoader
CSafeLoader = SafeLoader
CFullLoader = FullLoader


class YAMLObject:
    yaml_tag: Any = None
    yaml_loader: Any = None

    def __init_subclass__(cls) -> None:
        if cls.yaml_tag is not None:
            add_constructor(cls.yaml_tag, cls.from_yaml, cls.yaml_loader)

    @classmethod
    def from_yaml(cls, loader: SafeLoader, node: Node) -> Any:
        made = object.__new__(cls)
        made.__dict__.update(loader.construct_mapping(node))
        return made


def _loaders(given: Any) -> Any:
    if given is None:
        return [FullLoader, UnsafeLoader]
    return given if isinstance(given, list) else [given]


def add_constructor(tag: str, constructor: Any, Loader: Any = None) -> None:
    for loader in _loaders(Loader):
        loader.add_constructor(tag, constructor)


def add_multi_constructor(tag_prefix: str, multi_constructor: Any, Loader: Any = None) -> None:
    for loader in _loaders(Loader):
        loader.add_multi_constructor(tag_prefix, multi_constructor)


def add_implicit_resolver(
    tag: str, regexp: Any, first: Any = None, Loader: Any = None, Dumper: Any = None
) -> None:
    for loader in _loaders(Loader):
        loader.add_implicit_resolver(tag, regexp, first)


def add_representer(*args: Any, **options: Any) -> None:
    pass


def load(stream: Any, Loader: Any = FullLoader) -> Any:
    return stream if is_unknown(stream) else Loader(stream).get_single_data()


def load_all(stream: Any, Loader: Any = FullLoader) -> Any:
    return stream if is_unknown(stream) else iter(Loader(stream)._documents())


def safe_load(stream: Any) -> Any:
    return load(stream, SafeLoader)


def safe_load_all(stream: Any) -> Any:
    return load_all(stream, SafeLoader)


def full_load(stream: Any) -> Any:
    return load(stream, FullLoader)


def unsafe_load(stream: Any) -> Any:
    return load(stream, UnsafeLoader)


def dump(data: Any, stream: Any = None, *more: Any, **options: Any) -> Any:
    if stream is None:
        return some_text()
    stream.write(some_text())
    return None


safe_dump = dump_all = dump
