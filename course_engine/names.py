"""Match a name that someone typed against the names that exist, and word messages."""

from collections.abc import Callable, Iterable
from difflib import get_close_matches
from functools import wraps
from inspect import signature
from typing import ParamSpec, TypeVar
from unicodedata import normalize

P = ParamSpec("P")
T = TypeVar("T")


def fold(name: object) -> str:
    """Reduce a name to what a reader sees, whatever its letter case and spacing.

    >>> fold("  Body  Mass ")
    'body mass'
    """
    return " ".join(normalize("NFKC", str(name)).casefold().split())


def unknown(kind: str, name: object, known: Iterable[object]) -> ValueError:
    """The error for a name that is not among `known`, with its near matches.

    >>> unknown("scheme", "pair", ["pairs", "wild"])
    ValueError("There is no scheme 'pair'. Did you mean 'pairs'?")
    """
    by_fold = {fold(option): option for option in known}
    near = get_close_matches(fold(name), by_fold)
    if near:
        advice = f"Did you mean {' or '.join(repr(by_fold[key]) for key in near)}?"
    else:
        advice = f"Choose from {listing(repr(option) for option in by_fold.values())}."
    return ValueError(f"There is no {kind} {name!r}. {advice}")


def choose(kind: str, name: object, known: Iterable[str]) -> None:
    """Refuse a `name` that is not one of the `known` ones."""
    options = list(known)
    if name not in options:
        raise unknown(kind, name, options)


def spelling_checked(function: Callable[P, T]) -> Callable[P, T]:
    """Make a function answer a misspelt option with its near matches."""
    options = list(signature(function).parameters)

    @wraps(function)
    def checked(*args: P.args, **kwargs: P.kwargs) -> T:
        for name in kwargs:
            choose("option", name, options)
        return function(*args, **kwargs)

    return checked


def listing(items: Iterable[object], most: int = 12) -> str:
    """Join items for a message, cutting a long list short.

    >>> listing(range(5), most=3)
    '0, 1, 2 and 2 more'
    """
    every = list(items)
    shown = ", ".join(map(str, every[:most]))
    return shown if len(every) <= most else f"{shown} and {len(every) - most} more"
