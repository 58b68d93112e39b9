"""Read a function's code, to show it to a learner or to see what they have done with it."""

import ast
import dis
import inspect
from collections.abc import Callable, Iterator
from textwrap import dedent
from types import CodeType
from typing import Any


def for_learner(function: Callable[..., Any], name: str) -> str:
    """The function's source under `name`, with its comments but without type annotations."""
    code = dedent(inspect.getsource(function))
    lines = code.splitlines()
    outer = _definition(code)
    outer.name = name
    definitions = [node for node in ast.walk(outer) if isinstance(node, ast.FunctionDef)]
    # From the bottom up, so that shortening one signature moves none that is still to come.
    for node in sorted(definitions, key=lambda node: -node.lineno):
        if node.returns is None:
            continue
        for argument in ast.walk(node.args):
            if isinstance(argument, ast.arg):
                argument.annotation = None
        signature = f"{' ' * node.col_offset}def {node.name}({ast.unparse(node.args)}):"
        lines[node.lineno - 1 : node.returns.end_lineno] = [signature]
    return "\n".join(lines)


def heading(code: str) -> str:
    """The `def` line and the docstring."""
    node = _definition(code)
    last = node.body[0].end_lineno if ast.get_docstring(node) else 1
    return "\n".join(code.splitlines()[:last])


def untouched(function: Callable[..., Any], stub: str) -> bool:
    """Whether the function does nothing yet, or is the stub but for layout and comments."""
    try:
        steps = _steps(dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError, StopIteration):
        return False  # A lambda, a built-in or the like: its answers will tell.
    return not steps or steps == _steps(stub)


def outside_variables(function: Callable[..., Any]) -> list[str]:
    """The notebook's variables that a function reads, itself or through the notebook's functions.

    Modules and functions, such as `np` and `sqrt`, don't count as variables.
    """
    notebook = getattr(function, "__globals__", {})
    found, to_read = {}, [function] if inspect.isfunction(function) else []
    while to_read:
        for name in _global_names(to_read.pop().__code__):
            if name in notebook and name not in found:
                value = found[name] = notebook[name]
                if inspect.isfunction(value) and value.__globals__ is notebook:
                    to_read.append(value)
    return [name for name in found if not (callable(found[name]) or inspect.ismodule(found[name]))]


def _global_names(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        if instruction.opname == "LOAD_GLOBAL":
            yield instruction.argval
        elif isinstance(instruction.argval, CodeType):  # An inner function or a comprehension.
            yield from _global_names(instruction.argval)


def _definition(code: str) -> ast.FunctionDef:
    return next(node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef))


def _steps(code: str) -> list[str]:
    """The statements that do something: not the docstring, `...` or `pass`."""
    return [
        ast.dump(node)
        for node in _definition(code).body
        if not isinstance(node, ast.Pass)
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
    ]
