"""The figure test: does each figure still show what was approved?

`fingerprint` describes a figure in text, `baseline` keeps the approved descriptions, and
`pytest_plugin` compares the two. `hooks` runs inside the notebook, where the figures are drawn.
"""

from course_engine.protocol import HOOK_VARIABLE


def hook(name: str) -> dict[str, str]:
    """The environment in which a notebook shows its figures through this function of `hooks`."""
    return {HOOK_VARIABLE: f"{__name__}.hooks:{name}"}
