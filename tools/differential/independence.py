"""Tells whether one fault could hide or cause another, by following names."""

from __future__ import annotations

import ast

from .program import Program

# A name with its function, or with None for what all can reach: an attribute, function or class.
Variable = tuple[ast.FunctionDef | None, str]


def _header(statement: ast.stmt) -> list[ast.AST]:
    """The statement's own nodes, without those of the statements inside it."""
    parts = [part for part in ast.iter_child_nodes(statement) if not isinstance(part, ast.stmt)]
    return [node for part in parts for node in ast.walk(part)]


def _variables(program: Program, statement: ast.stmt) -> tuple[set[Variable], set[Variable]]:
    """What a statement reads, and what it may give a type to."""
    function = program.function_of(statement)
    read: set[Variable] = set()
    written: set[Variable] = set()
    for node in _header(statement):
        if isinstance(node, ast.Name):
            read |= {(function, node.id), (None, node.id)}
            # A test may refine any name in it.
            if isinstance(node.ctx, ast.Store) or isinstance(statement, (ast.If, ast.Assert)):
                written.add((function, node.id))
        elif isinstance(node, ast.Attribute):
            read.add((None, node.attr))
            if isinstance(node.ctx, ast.Store):
                written.add((None, node.attr))
    if isinstance(statement, ast.Return) and function and not function.returns:
        classes = [a.name for a in program.ancestors(function) if isinstance(a, ast.ClassDef)]
        written |= {(None, name) for name in [function.name, *classes]}
    return read, written


def reach(program: Program, line: int) -> set[int]:
    """The lines whose meaning may change with a fault on `line`, itself included."""
    statements = [*program.nodes(ast.stmt), *program.nodes(ast.stmt, in_constructor=True)]
    effects = {statement: _variables(program, statement) for statement in statements}
    holders = [s for s in statements if s.lineno <= line <= (s.end_lineno or s.lineno)]
    if not holders:
        return set(range(1, program.line_at(len(program.source)) + 1))

    reached = {max(holders, key=lambda statement: statement.lineno)}
    while True:
        changed = {variable for statement in reached for variable in effects[statement][1]}
        readers = {statement for statement in statements if effects[statement][0] & changed}
        if readers <= reached:
            return {n for s in reached for n in range(s.lineno, (s.end_lineno or s.lineno) + 1)}
        reached |= readers
