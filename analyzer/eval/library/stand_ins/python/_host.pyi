"""What the evaluator does for the stand-ins. Each is a handler named `_host.NAME`."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, NoReturn, TypeVar

_T = TypeVar("_T")

def unknown(reason: str) -> Any: ...
def give_up(reason: str) -> NoReturn:
    """For a gap in a stand-in. Unlike an exception, the user's code cannot catch it."""

def is_unknown(value: object) -> bool:
    """Not even its type is known."""

def is_known(value: object) -> bool:
    """The value of a scalar, or the length of a list, tuple or dict, is known."""

def some_text(cause: object = ...) -> str:
    """A str that is not known."""

def like(value: _T, source: object) -> _T:
    """Gives a value that was just made the origin of the one that it was made from."""

def attempt(place: object, function: Any, /, *args: Any, **kwargs: Any) -> Any:
    """Calls it at the origin of `place`. If that fails, only the result is unknown."""

def is_definition(value: Any) -> bool:
    """Whether it is a function that we have the source of, or a class."""

def is_pytree_node(cls: type) -> bool:
    """Whether the program has registered it with torch's pytree."""

def once(function: Callable[..., _T], /, *args: str | int | Callable[..., Any]) -> _T:
    """Calls a function that only computes, and keeps its result for later calls and paths.

    One for a function or a class is kept until the program changes any of those.
    """

def choose(description: str) -> bool:
    """True on one path and false on another."""

def assumed(name: str, place: object, kind: object) -> Any:
    """An argument that nothing supplies, declared at the origin of `place`."""

def as_input(value: _T, name: str, kind: object) -> _T:
    """A default that the user of the program may replace."""

def is_trying() -> bool:
    """Whether the caller may catch an exception."""

def may_raise() -> None:
    """Raises on one path, if the caller has a handler that would make that matter."""

def graph_library() -> Any:
    """TensorFlow, whose calls are only written down."""

def known_words(words: object) -> Any:
    """Those of a list of unknown length. Unknown if the others are not the program's user's."""

def python_minor() -> tuple[int, int]:
    """The least that it can be, and the number itself."""

def installed_version(distribution: str) -> str:
    """Empty if it is not found."""

def read_text(path: object) -> Any: ...
def write_text(path: object, text: object) -> None: ...
def unread(path: object, problem: str) -> Any: ...
def lines(text: str) -> list[str]: ...
def tidy_path(path: object) -> str: ...
def parse(text: object, format: str, as_nodes: bool = False) -> Any:
    """A list of documents: as `yaml.Node`s if asked or if they have tags, and else as values.

    None if Python certainly refuses text that is no file's.
    """

def is_expression(text: str) -> bool: ...
def scalar(tag: str, text: str) -> Any: ...
def locate(dotted_name: object) -> Any:
    """As `pydoc.locate`, but what is in a missing package is unknown."""

def run_imports_naming(word: str) -> None:
    """Runs those of the project's skipped imports that have the word at their top level."""

def module_folder(module: object) -> str: ...
def modules_defining(folder: str, name: str) -> list[str]:
    """Those under the folder that have a class or function of this name at their top."""

def run_file(module: object, path: object, /, **converters: Any) -> Any:
    """Runs a file in the module, and gives that, or an unknown if the file was not read.

    What the file assigns to the name of a converter is replaced by what that makes of it.
    """

def calling_file() -> str:
    """The path of the user's file from which the stand-in was called."""

def initializer_arguments(cls: type) -> Any:
    """The parameters of the `__init__` calls that are building an instance of the class."""

def declared_parameters(callee: Any, follows_wrapped: bool) -> Any:
    """Its `__signature__`, or else a pair: the name, kind and any default of each parameter, and
    what has the annotations.
    """

def enter_context(manager: Any) -> Any: ...
def exit_context(manager: Any, exception: Any) -> bool:
    """Whether the manager swallows the exception, which may be None."""

def define_operator(schema: str) -> None: ...
def end_run() -> NoReturn: ...
def expect_exception(types: Any) -> AbstractContextManager[Any]: ...
def import_if_found(name: str) -> Any: ...
