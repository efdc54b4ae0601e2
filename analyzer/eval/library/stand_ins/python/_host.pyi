"""What the evaluator does for the stand-ins. Each is a handler named `_host.NAME`."""
