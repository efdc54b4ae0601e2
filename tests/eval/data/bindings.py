"""gin."""

import enum
import importlib.util  # gin uses it, and does not import it.
import os
import sys

import gin

FOLDER = os.path.join(os.path.dirname(__file__), "files", "gin")
gin.add_config_file_search_path(FOLDER)


@gin.configurable
class Block:
    def __init__(self, width=1, name=None, rates=()):
        self.width, self.name, self.rates = width, name, rates


class Child(Block):
    pass


@gin.configurable(module="layers")
def stack(first=gin.REQUIRED, maker=None, depth=3):
    return first, maker, depth


class Plain:
    def __init__(self, size=1):
        self.size = size


@gin.register
class Listed(Plain):
    pass


@gin.constants_from_enum
class Mode(enum.Enum):
    FAST = 1


External = gin.external_configurable(Plain, module="outside")
assert Block().width == 1

gin.parse_config_file("wide.gin")
assert Block().width == 16 and Child().width == 16 and Block(4).width == 4 and Block(width=5).width == 5
assert Block(gin.REQUIRED).width == 16 and Block(width=gin.REQUIRED).width == 16
assert Block().rates == [0.001, 0.5] and Block().name == "a # is no comment here, nor is @this"
assert Block().rates is not Block().rates
first, maker, depth = stack()
assert type(first) is Block and first.width == 16 and depth == 3
assert maker().width == 2 and maker().rates == [0.001, 0.5] and maker(width=7).width == 7
with gin.config_scope("narrow"):
    inside = Block().width
assert inside == 2 and Block().width == 16
assert gin.get_configurable("narrow/Block")().width == 2 and gin.query_parameter("%WIDTH") == 16

gin.parse_config(["outside.Plain.size = 3", "Listed.size = %Mode.FAST", "layers.stack.maker = @Listed"])
assert External().size == 3 and type(External()) is Plain and Plain().size == 1
assert Listed().size == 1 and stack()[1]().size is Mode.FAST and issubclass(External, Plain)

try:
    found = gin.get_configurable("outside.Other")
except ValueError:
    found = None
assert found is None

gin.constant("limits.DEEP", 9)
gin.parse_config_files_and_bindings([], ["stack.depth = {'a': (%DEEP, None)}"], finalize_config=False)
assert stack()[2] == {"a": (9, None)}
gin.bind_parameter("stack.depth", 6)
assert stack()[2] == 6 and gin.query_parameter("layers.stack.depth") == 6

gin.parse_config("stack.first = @one/gin.singleton()\none/gin.singleton.constructor = @Block")
assert stack()[0] is stack()[0]

gin.clear_config()
assert Block().width == 1
sys.path.insert(0, FOLDER)
gin.parse_config("""
from __gin__ import dynamic_registration
import parts as known

known.Part.size = 12
known.build.part = @known.Part()
""")
import parts

assert parts.build().size == 12 and parts.Part().size == 1
