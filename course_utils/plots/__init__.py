"""Draw a result on an Axes. Each function takes ``ax=`` and returns the Axes, to be adjusted."""

from course_utils.plots.drawing import literal
from course_utils.plots.fits import diagnostics, fit, leverage, qq, residuals
from course_utils.plots.resamples import bootstrap, intervals, null
from course_utils.plots.scores import criteria, predictions

__all__ = [
    "bootstrap",
    "criteria",
    "diagnostics",
    "fit",
    "intervals",
    "leverage",
    "literal",
    "null",
    "predictions",
    "qq",
    "residuals",
]
