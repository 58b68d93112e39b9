"""The machinery under `course_utils`. You can follow every lesson without reading it.

`reading` turns a file into a table, and `inputs` turns a table, a formula and options into checked
numbers. `fitting` and `resampling` do the arithmetic quickly. `writing` makes documents.

Nothing here imports `course_utils`, and no name here is public.
"""
