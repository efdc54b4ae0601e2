"""Settings that are declared with attrs or Pydantic."""

import enum
from typing import ClassVar, Dict, List, Literal, Optional, Tuple

import attr
import attrs
from pydantic import BaseModel, ConfigDict, Field, model_validator


@attrs.define
class Layer:
    width: int
    _rate: float = attrs.field(default=1, converter=float)
    sizes: List[int] = attrs.Factory(list)
    twice: int = attrs.field()
    count: ClassVar[int] = 0

    @twice.default
    def _twice(self):
        return 2 * self.width


@attr.s(auto_attribs=True, kw_only=True)
class Gated(Layer):
    gate: bool = True

    def __attrs_post_init__(self):
        self.sizes.append(self.width)


@attr.s
class Old:
    first = attr.ib()
    second = attr.ib(factory=dict)


assert Layer(3).twice == 6 and type(Layer(3, rate=2)._rate) is float and Layer.count == 0
assert hasattr(Layer, "width") and not hasattr(Old, "first")
assert Gated(width=2, gate=False).sizes == [2] and not Gated(width=2, gate=False).gate
assert Old(1).second == {} and attrs.evolve(Old(1), second=2).first == 1 and attr.has(Old)
assert [each.name for each in attrs.fields(Old)] == ["first", "second"]
assert attr.asdict(Old(Old(1, 2), 3)) == {"first": {"first": 1, "second": 2}, "second": 3}


class Act(enum.Enum):
    RELU = "relu"


class Head(BaseModel):
    width: int = 4
    rate: float = 0


class Net(BaseModel):
    model_config = ConfigDict(extra="allow")
    head: Head = Head()
    heads: List[Head] = Field(default_factory=list)
    kernel: Tuple[int, ...] = (1,)
    scales: Dict[str, float] = {}
    norm: Optional[float] = None
    kind: Literal["a", "b"] = Field("a", alias="type")
    act: Act = Act.RELU
    depth: int | None = None

    @model_validator(mode="after")
    def fill(self):
        if self.depth is None:
            self.depth = len(self.heads)
        return self


net = Net(head={"rate": 1}, heads=[{"width": 8}], kernel=[3, 3], norm=1, type="b", act="relu", more=5)
assert type(net.head.rate) is float and type(Head().rate) is int and net.head.width == 4
assert net.heads[0].width == 8 and net.kernel == (3, 3) and type(net.norm) is float
assert net.kind == "b" and net.act is Act.RELU and net.depth == 1 and net.more == 5
assert type(Net.model_validate({"scales": {"a": 1}, "depth": 2}).scales["a"]) is float
assert Head(width=2, other=1).model_dump() == {"width": 2, "rate": 0} == dict(Head(width=2))
assert net.head.model_copy(update={"width": 1}).width == 1 and Head() == Head() != net.head
