"""Gym's and Gymnasium's spaces, from which a policy takes its sizes.

Their own constructors test the bounds in more ways than can be tried.
"""

from typing import Any

import numpy
from _host import is_unknown, unknown


class Space:
    def __class_getitem__(cls, item: Any) -> Any:
        return cls

    def __init__(self, shape: Any = None, dtype: Any = None, seed: Any = None) -> None:
        self._shape = shape if is_unknown(shape) or shape is None else tuple(shape)
        self.dtype = None if dtype is None else numpy.dtype(dtype)

    @property
    def shape(self) -> Any:
        return self._shape

    def __eq__(self, other: object) -> Any:
        return self is other or unknown("whether these spaces are equal is not known")


class Box(Space):
    def __init__(
        self, low: Any, high: Any, shape: Any = None, dtype: Any = numpy.float32, seed: Any = None
    ) -> None:
        if not is_unknown(shape) and shape is None:
            arrays = [bound for bound in (low, high) if not isinstance(bound, (int, float))]
            shape = arrays[0].shape if arrays else (1,)
        super().__init__(shape, dtype)
        if not is_unknown(shape):
            self._shape = tuple(int(size) for size in shape)
        self.low, self.high = self.sample(), self.sample()

    def sample(self, mask: Any = None) -> Any:
        return numpy.empty(self._shape).astype(self.dtype)
