"""The names by which `cu.show`, inside a notebook, and the tools outside it find each other."""

METADATA_KEY = "course_figure"  # `cu.show` and `cu.explore` mark their outputs with this.
# In this environment variable a tool can name a function, as "module:function". It then makes the
# output of each figure, so that the tool can add a fingerprint or save a file.
HOOK_VARIABLE = "COURSE_FIGURE_HOOK"
