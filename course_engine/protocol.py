"""The names that a running notebook shares with the tools that run it and read its outputs."""

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"
METADATA_KEY = "course_figure"  # `cu.show` and `cu.explore` mark their outputs with this.
# In this environment variable a tool can name a function, as "module:function". It then makes the
# output of each figure, so that the tool can add a fingerprint or save a file.
HOOK_VARIABLE = "COURSE_FIGURE_HOOK"

PROGRESS_VARIABLE = "COURSE_PROGRESS"
# A tool runs a notebook in this environment, so that every run gives the same outputs.
REPEATABLE = {
    "TQDM_DISABLE": "1",  # Whether a progress bar shows depends on the machine.
    PROGRESS_VARIABLE: "off",  # A learner's saved answers would change the tally.
}
