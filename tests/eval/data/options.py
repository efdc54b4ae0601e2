"""`argparse`, given its words."""

import argparse
import shlex


def exits(parser, words):
    try:
        parser.parse_args(words)
    except SystemExit:
        return True
    return False


class Doubled(argparse.Action):
    def __call__(self, parser, namespace, values, option_string=None):
        setattr(namespace, self.dest, 2 * values)


common = argparse.ArgumentParser(add_help=False)
common.add_argument("-v", "--verbose", action="count", default=0)
parser = argparse.ArgumentParser(parents=[common], formatter_class=argparse.RawTextHelpFormatter)
group = parser.add_argument_group("model")
group.add_argument("--hidden-size", "-s", type=int, default="8")
group.add_argument("--rate", type=float, default=0)
group.add_argument("--sizes", type=int, nargs="+", default=[1])
group.add_argument("--norm", nargs="?", const="batch", choices=["batch", "layer"])
group.add_argument("--no-bias", dest="bias", action="store_false")
group.add_argument("--fuse", action=argparse.BooleanOptionalAction, default=True)
group.add_argument("--tag", action="append")
group.add_argument("--twice", action=Doubled, type=int)
group.add_argument("--absent", default=argparse.SUPPRESS)
parser.set_defaults(extra="x")

plain = parser.parse_args([])
assert vars(plain) == dict(
    verbose=0, hidden_size=8, rate=0, sizes=[1], norm=None, bias=True, fuse=True, tag=None, twice=None, extra="x"
)
assert type(plain.rate) is int and not hasattr(plain, "absent")
given = parser.parse_args("-vv -s16 --rate=-1 --sizes 1 -2 --norm --no-bias --no-fuse --tag a --tag b --tw 3".split())
assert (given.verbose, given.hidden_size, given.sizes, given.norm) == (2, 16, [1, -2], "batch")
assert type(given.rate) is float and not given.bias and not given.fuse
assert given.tag == ["a", "b"] and given.twice == 6
assert exits(parser, ["--norm", "group"]) and exits(parser, ["--other"]) and exits(parser, ["--rate"])
assert exits(parser, ["--no"]) and exits(parser, ["-h"])
assert parser.parse_known_args(["--other", "1", "-v"])[1] == ["--other", "1"]
assert parser.parse_args([], argparse.Namespace(rate=0.5)).rate == 0.5
assert parser.get_default("sizes") == [1]

tool = argparse.ArgumentParser()
tool.add_argument("config")
tool.add_argument("--seed", type=int, required=True)
commands = tool.add_subparsers(dest="command")
export = commands.add_parser("export", aliases=["e"])
export.add_argument("inputs", nargs="*")
export.add_argument("output")
export.add_argument("--jit", action="store_true")
export.set_defaults(run=len)
train = commands.add_parser("train")
train.add_argument("--lr", default=1)
train.add_argument("opts", nargs=argparse.REMAINDER)
chosen = tool.parse_args("a.yaml --seed 1 e x y z --jit".split())
assert vars(chosen) == dict(config="a.yaml", seed=1, command="e", inputs=["x", "y"], output="z", jit=True, run=len)
assert tool.parse_args("--seed 1 a.yaml train A 1 --b".split()).opts == ["A", "1", "--b"]
assert tool.parse_args("--seed 1 a.yaml train".split()).opts == []
assert tool.parse_args("--seed 1 -- -a".split()).config == "-a" and exits(tool, ["a.yaml"])

copier = argparse.ArgumentParser()
copier.add_argument("source", nargs="?")
copier.add_argument("target")
copier.add_argument("--force", action="store_true")
assert vars(copier.parse_args(["a", "--force"])) == dict(source=None, target="a", force=True)
assert "rate" in plain and "absent" not in plain
assert shlex.split(""" --name 'a b' -x"c d"e "" """) == ["--name", "a b", "-xc de", ""]
