"""Read a formula, and refuse what formula algebra would silently take for something else."""

import ast
import re
from itertools import count
from typing import Any

import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError

from course_engine.inputs.validation import header
from course_engine.names import fold

INSIDE = r"(?:`[^`]*`|[^()`]|\(" * 9 + r"\))*" * 9  # Brackets, nested up to nine deep.
CALL = rf"\{{[^}}]*\}}|[\w.]+\({INSIDE}\)"
NAME = r"`[^`]*`|(?<![%\w])[^\W\d][\w.]*"
QUOTED = r"""`[^`]*`|"[^"]*"|'[^']*'"""
CODINGS = {"Treatment", "Sum", "Helmert", "Diff", "Poly"}
BACKTICKS = "A name with spaces or signs goes between backticks, as in `body mass (g)`."


def parse(formula: str, data: pd.DataFrame) -> tuple[Any, Any]:
    """The terms on the left and on the right of the ~."""
    formula = re.sub(r"""\bQ\((["'])(.*?)\1\)""", r"`\2`", formula)  # statsmodels' way to quote.
    fresh = (f"v{number}" for number in count())
    bare = re.sub(f"{CALL}|`[^`]*`", lambda _: next(fresh), formula)  # Only the algebra is left.
    if bare.count("~") != 1 or not bare.split("~")[0].strip():
        raise ValueError(f'{formula!r} must have the form "response ~ predictors".')
    if re.search(r"[-+*/:^]", bare.split("~")[0]):
        raise ValueError(
            f"In {formula!r}, put arithmetic on the response inside I(), as in I(after - before). "
            f"{BACKTICKS}"
        )
    # x**2 and x*x mean x crossed with itself, which is plain x.
    if re.search(r"(\w|\([\w\s]*\))\s*(\^|\*\*)|\b(\w+)\s*[*:]\s*\3\b(?!\.)", bare):
        raise ValueError(f"In {formula!r}, write a power as I(x**2), or it would be read as x.")
    dot = re.search(r"(?<![\w.])\.(?![\w.])", bare) is not None
    headers = list(map(str, data.columns))
    try:
        context = {"__formulaic_variables_available__": headers}  # This tells what the dot means.
        parsed: Any = Formula.from_spec(_one_spelling(formula, data, dot), context=context)
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).splitlines()[0]
        raise ValueError(f"Cannot read the formula {formula!r}: {reason} {BACKTICKS}") from None
    lhs, rhs = parsed.lhs, parsed.rhs
    if not (isinstance(lhs, SimpleFormula) and isinstance(rhs, SimpleFormula) and len(lhs) == 1):
        raise ValueError(f'{formula!r} must have the form "response ~ predictors".')
    if dot:  # The dot leaves out whatever the response is made of.
        taken = {str(find_column(name, data)) for name in variables_in(lhs)}
        rhs = SimpleFormula([term for term in rhs if not taken & {f.expr for f in term.factors}])
    used = {*variables_in(lhs), *variables_in(rhs)}
    if "1" in headers and (dot or "`1`" in formula):  # formulaic has merged it with the intercept.
        used.add("1")
    if clash := used & {"1", "Intercept"}:
        raise ValueError(f"A column called {min(clash)!r} would pass for the intercept. Rename it.")
    if lhs[0] in list(rhs):
        raise ValueError(f"In {formula!r} the response is also a predictor. Remove it there.")
    return lhs, rhs


def _one_spelling(formula: str, data: pd.DataFrame, dot: bool) -> str:
    """Spell each column one way, so that in ``y ~ . - ID`` the minus finds the column ``id``."""
    spellings = {column: f"`{column}`" for column in data.columns} if dot else {}

    def quote_dotted(match: re.Match[str]) -> str:
        # Inside a function, Python would read Sepal.Length as an attribute of Sepal.
        return f"`{match[0]}`" if fold(match[0]) in map(fold, data.columns) else match[0]

    def respell(match: re.Match[str]) -> str:
        if match["name"] is None:
            return re.sub(rf"{QUOTED}|[^\W\d]\w*(?:\.\w*)+", quote_dotted, match[0])
        return spellings.setdefault(find_column(match[0].strip("`"), data), match[0])

    return re.sub(f"{CALL}|(?P<name>{NAME})", respell, formula)


def find_column(name: str, data: pd.DataFrame) -> Any:
    """The header that `name` means, with a word on backticks where they may be the trouble."""
    try:
        return header(name, data)
    except ValueError as error:
        plain = all(str(column).strip().isidentifier() for column in data.columns)
        raise ValueError(str(error) if plain else f"{error} {BACKTICKS}") from None


def variables_in(terms: Any) -> list[str]:
    """The names of the data columns that these terms read."""
    names = []
    for factor in (factor for term in terms for factor in term.factors):
        if factor.eval_method.value == "lookup":
            names.append(factor.expr)
        elif factor.eval_method.value == "python":
            names += sorted(_variables_in_code(factor.expr))
    return list(dict.fromkeys(names))


def _variables_in_code(code: str) -> set[str]:
    """The names in Python code that are neither functions, nor modules, nor options."""
    quoted: dict[str, str] = {}

    def stand_in(match: re.Match[str]) -> str:
        if not match[0].startswith("`"):
            return match[0]
        quoted[name := f"_quoted_{len(quoted)}"] = match[0].strip("`")
        return name

    nodes = list(ast.walk(ast.parse(re.sub(QUOTED, stand_in, code).strip(), mode="eval")))
    not_columns: list[ast.AST] = []
    for node in nodes:
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("np", "contr"):
            not_columns.append(node.value)
        elif isinstance(node, ast.Call):
            not_columns.append(node.func)
            if ast.unparse(node.func) == "C":
                not_columns += [arg for arg in node.args[1:] if ast.unparse(arg) in CODINGS]
            elif ast.unparse(node.func).endswith(".astype"):
                not_columns += node.args
    variables = (node for node in nodes if isinstance(node, ast.Name) and node not in not_columns)
    return {quoted.get(node.id, node.id) for node in variables}
