"""The statistics, with one file for each idea. Read `ols` first.

Each file states its method and its source. It leaves the checks of the input and the fast
arithmetic to `course_engine`, and the printing to the folder `results`.
"""
