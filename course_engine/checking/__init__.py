"""Tools for checking an exercise: read a function, run it safely, and compare its answers."""
