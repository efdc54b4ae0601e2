"""click, Typer, tyro and Abseil's flags."""

import dataclasses
import enum
import pathlib
from typing import Annotated, List, Optional

import click
import typer
import tyro
from absl import flags


def run(command, line):
    return command(line.split(), standalone_mode=False)


@click.command()
@click.option("--width", "-w", default=4)
@click.option("--rate", type=float, default="1e-3")
@click.option("--name", "title")
@click.option("--jit/--no-jit", default=True)
@click.option("--half", is_flag=True)
@click.option("--size", "sizes", type=int, multiple=True)
@click.option("--shape", nargs=2, default=(1, 2))
@click.option("--norm", type=click.Choice(["batch", "layer"]), default="batch")
@click.option("-v", "verbosity", count=True)
@click.option("--twice", default=1, callback=lambda context, param, value: value * 2)
@click.argument("out-file", type=click.Path(path_type=pathlib.Path))
def export(**options):
    return options


plain = run(export, "a.pt")
assert plain["width"] == 4 and plain["rate"] == 0.001 and plain["title"] is None and plain["jit"] is True
assert plain["half"] is False and plain["sizes"] == () and plain["shape"] == (1, 2) and plain["twice"] == 2
assert plain["verbosity"] == 0 and plain["out_file"] == pathlib.Path("a.pt") and len(plain) == 11
given = run(export, "-w 8 --name=n --no-jit --half --size 1 --size 2 --shape 3 4 --norm layer -vv b.pt")
assert given["width"] == 8 and given["title"] == "n" and given["jit"] is False and given["half"] is True
assert given["sizes"] == (1, 2) and given["shape"] == (3, 4) and given["norm"] == "layer"
assert given["verbosity"] == 2


@click.group()
@click.option("--depth", default=2)
@click.pass_context
def tool(context, depth):
    context.ensure_object(dict)["depth"] = depth


@tool.command()
@click.option("--fast", "mode", flag_value="fast", default=True)
@click.option("--slow", "mode", flag_value="slow")
@click.argument("inputs", nargs=-1)
@click.pass_obj
def to_script(settings, mode, inputs):
    return settings["depth"], mode, inputs


@tool.command("again")
@click.pass_context
def repeat(context):
    return context.invoke(export, width=9, out_file="c")["rate"]


assert run(tool, "to-script") == (2, "fast", ())
assert run(tool, "--depth 3 to-script --slow a b") == (3, "slow", ("a", "b"))
assert run(tool, "again") == 0.001


class Norm(str, enum.Enum):
    batch = "batch"
    layer = "layer"


app = typer.Typer()


@app.command()
def build(
    path: pathlib.Path,
    width: int = typer.Option(4, "--wide", "-w"),
    depth: Annotated[int, typer.Option("--deep")] = 2,
    drop_rate: Optional[float] = None,
    norm: Norm = "batch",
    use_bias: bool = True,
    sizes: List[int] = typer.Option([1]),
):
    return path.name, width, depth, drop_rate, norm, use_bias, sizes


assert run(app, "a/b") == ("b", 4, 2, None, Norm.batch, True, [1]) and run(app, "a")[4] is Norm.batch
line = "a -w 5 --deep 3 --drop-rate 1 --norm layer --no-use-bias --sizes 2 --sizes 3"
assert run(app, line) == ("a", 5, 3, 1.0, Norm.layer, False, [2, 3])


@app.command()
def count_layers(context: typer.Context, kind: str = typer.Argument("all"), least: int = typer.Option(...)):
    return context.obj, kind, least


@app.callback()
def start(context: typer.Context, seed: int = 1):
    context.obj = seed


assert run(app, "--seed 7 count-layers --least 2") == (7, "all", 2) and run(app, "build a")[1] == 4


@dataclasses.dataclass
class Head:
    drop_rate: float = 0.5
    bias: bool = True


@dataclasses.dataclass
class Settings:
    width: int
    title: Optional[str] = None
    half: bool = False
    head: Head = dataclasses.field(default_factory=lambda: Head(bias=False))


def scale(factor: int = 2):
    return factor * 3


assert tyro.cli(Settings, args=["--width", "3"]) == Settings(3, None, False, Head(0.5, False))
line = "--width=4 --title t --half --head.drop-rate 1 --head.bias"
assert tyro.cli(Settings, args=line.split()) == Settings(4, "t", True, Head(1.0, True))
assert tyro.cli(Head, args=["--no-bias"], default=Head(0.1)) == Head(0.1, False)
assert tyro.cli(scale, args=[]) == 6 and tyro.cli(scale, args=["--factor", "1"]) == 3

FLAGS = flags.FLAGS
width = flags.DEFINE_integer("width", "4", "")
flags.DEFINE_float("rate", 1, "")
flags.DEFINE_string("title", None, "")
flags.DEFINE_bool("jit", True, "")
flags.DEFINE_list("names", "a, b", "")
flags.DEFINE_multi_integer("size", 1, "")
flags.DEFINE_enum("norm", "batch", ["batch", "layer"], "")
FLAGS(["tool"])
assert width.value == 4 and type(FLAGS.rate) is float and FLAGS.title is None and FLAGS.jit is True
assert FLAGS.names == ["a", "b"] and FLAGS.size == [1] and FLAGS["norm"].value == "batch"
FLAGS("tool --width 8 -title=t --nojit --size=2 --size 3 --norm layer".split())
assert (FLAGS.width, FLAGS.title, FLAGS.jit, FLAGS.size, FLAGS.norm) == (8, "t", False, [2, 3], "layer")
FLAGS.width = 2
assert width.value == 2
