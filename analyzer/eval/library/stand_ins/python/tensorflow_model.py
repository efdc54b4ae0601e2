"""The parts of TensorFlow and Keras that run the user's code. The rest is only written down.

`_tf` is such a record too. Its names that start with an underscore mark, for the `tvm` target, what
TensorFlow does out of sight.
"""

from typing import Any

from _host import graph_library, is_unknown, unknown

_tf = graph_library()


def _traced_input(sample: Any) -> Any:
    if is_unknown(sample) or type(sample).__name__ == "ndarray":
        return _tf._input(sample)
    if isinstance(sample, dict):
        return {key: _traced_input(each) for key, each in sample.items()}
    return [_traced_input(each) for each in sample] if _is_several(sample) else sample


def _is_several(tensors: Any) -> bool:
    return not is_unknown(tensors) and isinstance(tensors, list | tuple)


class function:
    def __init__(self, func: Any = None, input_signature: Any = None, **options: Any) -> None:
        self.python_function = func
        self.input_signature = input_signature

    def __get__(self, instance: Any, owner: Any = None) -> Any:
        def method(*args: Any, **kwargs: Any) -> Any:
            return self.python_function(instance, *args, **kwargs)

        return self if instance is None else function(method, self.input_signature)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.python_function is None:
            return function(args[0], self.input_signature)
        return self.python_function(*args, **kwargs)

    def get_concrete_function(self, *args: Any, **kwargs: Any) -> Any:
        samples = args if args or kwargs else self.input_signature or ()
        graph = _tf.Graph()
        with graph.as_default():
            results = self.python_function(*_traced_input(samples), **_traced_input(kwargs))
        return _tf._concrete_function(graph, results)


class Module:
    def __init__(self, *args: Any, **options: Any) -> None:
        pass


class Layer(Module):
    built = False

    def build(self, input_shape: Any) -> None:
        pass

    def add_weight(self, *args: Any, **options: Any) -> Any:
        return _tf.Variable()

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        with _tf._layer(**kwargs):
            if not self.built:
                shapes = [each.shape for each in inputs] if _is_several(inputs) else inputs.shape
                with _tf.init_scope():
                    self.build(shapes)
                self.built = True
            if "training" in kwargs and "training" not in self.call.__code__.co_varnames:
                del kwargs["training"]
            return self.call(inputs, *args, **kwargs)

    def call(self, inputs: Any) -> Any:
        return inputs


class Model(Layer):
    def __init__(self, inputs: Any = None, outputs: Any = None, **options: Any) -> None:
        self.input, self.output = inputs, outputs
        self.inputs = inputs if _is_several(inputs) else [inputs]
        self.outputs = outputs if _is_several(outputs) else [outputs]

    def _run_eagerly(self, *args: Any, **options: Any) -> Any:
        return unknown("Keras is not run")

    compile = summary = fit = evaluate = predict = save = _run_eagerly
    load_weights = save_weights = get_weights = set_weights = _run_eagerly

    def call(self, inputs: Any) -> Any:
        return _tf._model(self.output, inputs)


class Sequential(Model):
    def __init__(self, layers: Any = (), name: Any = None) -> None:
        self.layers = list(layers)

    def add(self, layer: Any) -> None:
        self.layers.append(layer)

    def call(self, inputs: Any) -> Any:
        for layer in self.layers:
            inputs = layer(inputs)
        return inputs


class Lambda(Layer):
    def __init__(self, function: Any, *args: Any, arguments: Any = None, **options: Any) -> None:
        self.function = function
        self.arguments = arguments or {}

    def call(self, inputs: Any) -> Any:
        return self.function(inputs, **self.arguments)


class Wrapper(Layer):
    """What these add to their layer's nodes, the importer takes."""

    def __init__(self, layer: Any, *args: Any, **options: Any) -> None:
        self.layer = layer

    def __call__(self, inputs: Any, *args: Any, **kwargs: Any) -> Any:
        return self.layer(inputs, *args, **kwargs)


Bidirectional = TimeDistributed = Wrapper
