"""The machinery under `course_utils`. You can follow every lesson without reading it.

`reading` turns a file into a table, and `inputs` turns a table, a formula and options into checked
numbers. `fitting` and `resampling` do the arithmetic quickly. `checking` runs a learner's answers,
and `writing` makes pictures and documents.

Nothing here imports `course_utils`. These modules may change in any release, so programs should use
only the names of `course_utils`.
"""
