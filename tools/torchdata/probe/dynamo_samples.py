"""Uses of libraries, to learn which of them Dynamo follows.

A key is a package, or a name whose answer may differ from that of its package. `x` is a tensor.
"""

from __future__ import annotations

PRELUDE = """
import abc, argparse, collections, contextlib, copy, dataclasses, enum, functools, inspect
import itertools, keyword, math, operator, os, platform, random, re, string, sys, types, typing
import warnings, weakref
import numpy, packaging.version, torch, torch.nn.attention, torch.utils._pytree

@dataclasses.dataclass
class Record:
    a: int = 1

class Mode(enum.Enum):
    A = 1

def helper(a=1): pass
"""

SAMPLES = {
    "abc": "isinstance(x, abc.ABC)",
    "argparse.Namespace": "argparse.Namespace(a=1).a",
    "builtins": "len([x])",
    "builtins.eval": "eval('1 + 1')",
    "builtins.exec": "exec('y = 1')",
    "builtins.globals": "globals()['helper']",
    "builtins.hash": "hash('a')",
    "builtins.locals": "len(locals())",
    "builtins.vars": "len(vars(Record()))",
    "collections": "collections.Counter('ab'), collections.deque([x]), collections.OrderedDict()",
    "contextlib": "with contextlib.nullcontext(): pass",
    "contextlib.ExitStack": "with contextlib.ExitStack(): pass",
    "contextlib.suppress": "with contextlib.suppress(KeyError): pass",
    "copy.copy": "copy.copy([x])",
    "dataclasses": "dataclasses.replace(Record(), a=2), dataclasses.is_dataclass(x)",
    "dataclasses.fields": "dataclasses.fields(Record)",
    "enum": "Mode(1).value",
    "functools": "functools.partial(helper, 1)(), functools.reduce(max, [1, 2])",
    "inspect": "inspect.signature(helper).parameters, inspect.isfunction(helper)",
    "inspect.stack": "inspect.stack()",
    "itertools": "list(itertools.chain(itertools.product([1], [2]), itertools.accumulate([1])))",
    "keyword": "keyword.iskeyword('a')",
    "math": "math.sqrt(2)",
    "numpy": "numpy.sqrt(2)",
    "operator": "operator.itemgetter(0)([x])",
    "os._Environ": "os.environ.get('A')",
    "os.getenv": "os.getenv('A')",
    "os.path.join": "os.path.join('a', 'b')",
    "packaging": "packaging.version.parse('2.1') > packaging.version.parse('2.0')",
    "platform": "platform.system()",
    "random": "random.randint(1, 2)",
    "re": "re.sub('a', 'b', 'a'), re.compile('a').findall('a')",
    "string": "string.ascii_letters[0]",
    "sys.modules": "'torch' in sys.modules",
    "torch": "torch.relu(x)",
    "torch.backends.cuda.sdp_kernel": "with torch.backends.cuda.sdp_kernel(): pass",
    "torch.backends.cudnn.flags": "with torch.backends.cudnn.flags(): pass",
    "torch.cuda.device_count": "torch.cuda.device_count()",
    "torch.get_num_threads": "torch.get_num_threads()",
    "torch.jit.optimized_execution": "with torch.jit.optimized_execution(False): pass",
    "torch.random.fork_rng": "with torch.random.fork_rng(): pass",
    "torch.result_type": "x.to(torch.result_type(x, 1.0))",
    "torch.testing": "torch.testing.assert_close(x, x)",
    "types.SimpleNamespace": "types.SimpleNamespace(a=x).a",
    "typing": "typing.cast(int, x), typing.get_args(typing.List[int])",
    "warnings.catch_warnings": "with warnings.catch_warnings(): pass",
    "weakref": "weakref.ref(x)()",
}
