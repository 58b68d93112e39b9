"""The packages depend on each other in one direction, and every public name explains itself."""

import ast
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import course_utils as cu

ROOT = Path(__file__).parents[1]
# A module may import from its own layer, and from those before it.
LAYERS = [
    ["course_engine"],
    ["course_utils.folders", "course_utils.style", "course_utils.data", "course_utils.stats"],
    ["course_utils.plots"],
    ["course_utils.figures", "course_utils.teaching", "course_utils.auditing"],
    ["course_tools"],
]


def layer(module):
    return next((i for i, names in enumerate(LAYERS) if module.startswith(tuple(names))), None)


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    top = len(LAYERS) - 1
    for path in set(ROOT.glob("course_*/**/*.py")) - {ROOT / "course_utils/__init__.py"}:
        own = layer(".".join(path.relative_to(ROOT).parts))
        for name in (name for name in imports(path) if name.startswith("course_")):
            # The public names of course_utils can lead to any layer, so only the tools use them.
            assert (top if layer(name) is None else layer(name)) <= own, (path, name)


def public_functions():
    fit = cu.ols("y ~ x1", cu.load("cement"))
    model = cu.fit_model([1, 2, 3], [1, 2, 4], fit=lambda x, y: 1, predict=lambda b, x: b * x)
    audit = cu.audit("y ~ x1", cu.load("cement"), n_resamples=99)
    results = [fit, model, audit, audit.table, audit.bootstrap, cu.cross_validate(fit)]
    results += [cu.permutation_test(fit), cu.exercise("00-residuals"), cu.quiz("00-p-value")]
    yield from (getattr(cu, name) for name in cu.__all__)
    yield from (getattr(cu.plots, name) for name in cu.plots.__all__)
    yield cu.style.styled
    for kind in map(type, results):
        yield kind
        yield from (member for name, member in inspect.getmembers(kind) if name[0] != "_")


def test_every_public_name_has_a_docstring_that_explains_each_parameter():
    functions = 0
    for member in public_functions():
        docstring = inspect.getdoc(member)
        assert docstring or member is None, member
        if inspect.isfunction(member):
            functions += 1
            section = docstring.partition("Parameters\n----------\n")[2].partition("\n---")[0]
            listed = re.findall(r"\w+", " ".join(re.findall(r"(?m)^\S[^:\n]*", section)))
            names = list(inspect.signature(member).parameters)
            is_method = names[0] == "self" or member.__name__ == "prediction_interval"
            assert set(names[is_method:]) <= set(listed), member
    assert functions > 40


@pytest.mark.parametrize("package", ["course_utils", "course_engine"])
def test_importing_changes_nothing_for_the_rest_of_the_program(package):
    code = f"""
import importlib, logging, os, pkgutil, warnings
import formulaic, ipywidgets, matplotlib.pyplot as plt, numpy as np, pandas as pd, scipy.linalg
import scipy.special, threadpoolctl

def state():
    threads = [library["num_threads"] for library in threadpoolctl.threadpool_info()]
    fonts = logging.getLogger("matplotlib.font_manager").filters
    return repr([os.environ, warnings.filters, plt.rcParams, np.geterr(), threads, fonts])

before = state()
for module in pkgutil.walk_packages(importlib.import_module("{package}").__path__, "{package}."):
    importlib.import_module(module.name)
assert state() == before
"""
    subprocess.run([sys.executable, "-c", code], check=True)
