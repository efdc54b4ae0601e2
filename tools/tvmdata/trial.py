"""Builds one small graph, and gives it to the importer."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import tensorflow as tf
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2
from tvm.relay.frontend import tensorflow as importer

from .samples import Input

v1 = tf.compat.v1
LONGEST_MESSAGE = 90


class Operand(NamedTuple):
    """Numbers that the graph computes from constants or from an input, or that are an input."""

    kind: str
    value: Any


class Built(NamedTuple):
    graph: Any
    has_variables: bool
    # What `shape=` would say of each input.
    shapes: dict[str, tuple[int, ...]]


class Result(NamedTuple):
    operators: tuple[str, ...]
    # The operator whose converter raised, and what it said.
    refused: str = ""
    message: str = ""
    # The attribute of the node that the converter does not know, if that is the cause.
    attribute: str = ""


class Importer(importer.GraphProto):  # type: ignore[misc]
    converting = ""
    attributes: tuple[str, ...] = ()

    def _convert_operator(self, operator: str, name: str, inputs: Any, attributes: Any) -> Any:
        self.converting, self.attributes = operator, tuple(attributes)
        return super()._convert_operator(operator, name, inputs, attributes)


# Only tensor arrays need the prelude, and checking its types would take most of the time.
importer.Prelude = lambda module: None


@functools.cache
def has_converter(operator: str) -> bool:
    graph = v1.GraphDef(node=[v1.NodeDef(op=operator)])
    return not Importer()._parse_import_prerequisites(graph)


def shape_of(sample: Input, is_open: bool) -> tuple[int | None, ...]:
    return (None, *sample.shape[1:]) if is_open and sample.shape else sample.shape


def build_call(function: Callable[..., Any], arguments: dict[str, Any], is_open: bool) -> Built:
    shapes = {}

    def make(sample: Any) -> Any:
        if isinstance(sample, Input):
            made = v1.placeholder(sample.dtype, shape_of(sample, is_open))
            shapes[made.op.name] = sample.shape
            return made
        if isinstance(sample, Operand):
            made = tf.constant(sample.value)
            if sample.kind != "computed":
                made = v1.placeholder(made.dtype, np.shape(sample.value))
            return made if sample.kind == "input" else made + 0
        if isinstance(sample, list) and any(isinstance(each, Input) for each in sample):
            return [make(each) for each in sample]
        return sample

    with tf.Graph().as_default() as graph:
        given = {name: make(sample) for name, sample in arguments.items()}
        spread = given.pop("*", [])
        first = [given.pop(name) for name in list(given) if spread]
        results = tf.nest.flatten(function(*first, *spread, **given))
        written = graph.as_graph_def(add_shapes=True)
        variables = v1.global_variables()
        if variables:
            names = [each.op.name for each in results]
            with v1.Session() as session:
                session.run(v1.global_variables_initializer())
                written = v1.graph_util.convert_variables_to_constants(session, written, names)
    return Built(written, bool(variables), shapes)


def build_layer(make: Callable[..., Any], arguments: dict[str, Any], is_open: bool) -> Built:
    """A name that starts with a dot is for the call of the layer, not its constructor."""
    layer = make(**{name: value for name, value in arguments.items() if name[0] != "."})
    given = {name[1:]: value for name, value in arguments.items() if name[0] == "."}
    inputs = given.pop("inputs")
    samples = [inputs] if isinstance(inputs, Input) else inputs

    def run(*tensors: Any) -> Any:
        if "value" in layer._call_spec.arg_names:
            return layer(*tensors, **given)
        return layer(list(tensors) if len(tensors) > 1 else tensors[0], **given)

    specs = [tf.TensorSpec(shape_of(each, is_open), each.dtype) for each in samples]
    traced = tf.function(run, autograph=False).get_concrete_function(*specs)
    frozen = convert_variables_to_constants_v2(traced)
    shapes = {made.op.name: each.shape for made, each in zip(frozen.inputs, samples, strict=False)}
    return Built(frozen.graph.as_graph_def(add_shapes=True), bool(layer.weights), shapes)


def run_importer(built: Built, gives_shapes: bool = False) -> Result:
    operators = {node.op for node in built.graph.node} - {"Const", "Placeholder", "Identity"}
    listed = tuple(sorted(operators | ({"VarHandleOp"} if built.has_variables else set())))
    running = Importer()
    if running._parse_import_prerequisites(built.graph) or not built.graph.node:
        return Result(listed)
    try:
        running.from_tensorflow(built.graph, shape=built.shapes if gives_shapes else None)
    except Exception as error:
        last_line = (str(error).strip().splitlines() or [""])[-1]
        words = re.sub(r" at 0x\w+|\s+(?=\s)", "", last_line)[:LONGEST_MESSAGE].strip()
        # A KeyError names a node of the sample.
        message = type(error).__name__ + ("" if isinstance(error, KeyError) else f": {words}")
        unknown = [name for name in running.attributes if f"argument '{name}'" in last_line]
        return Result(listed, running.converting, message, "".join(unknown))
    return Result(listed)
