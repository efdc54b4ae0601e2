"""What the evaluator does for the stand-ins. Each is a handler named `_host.NAME`."""

def declared_parameters(callee: Any, follows_wrapped: bool) -> tuple[list[tuple[Any, ...]], Any]:
    """The name, kind and any default of each parameter, and what has the annotations."""

def enter_context(manager: Any) -> Any: ...
def exit_context(manager: Any, exception: Any) -> bool:
    """Whether the manager swallows the exception, which may be None."""

def define_operator(schema: str) -> None: ...
