"""Making a function that passed safe for the cells that go on to use it.

A check accepts a tuple or a tensor where the reference returns a list, and it tries only small
inputs. Later cells need the reference's own types, and they bring long texts.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, get_args, get_origin

from labs.exercises.exercise import Function


def as_annotated(value: Any, annotation: Any) -> Any:
    """`value` with the lists, tuples and numbers that `annotation` names.

    >>> as_annotated(([1, 2], [3, 4]), list[tuple[int, float]])
    [(1, 2.0), (3, 4.0)]
    """
    container, items = get_origin(annotation), get_args(annotation)
    if annotation in (int, float):
        return annotation(value)
    if container is tuple and ... not in items:
        return tuple(map(as_annotated, value, items))
    if container is list and get_origin(items[0]):
        return [as_annotated(item, items[0]) for item in value]
    if container is list:
        return list(map(items[0], value) if items[0] in (int, float) else value)
    return value


def adapted(function: Function, reference: Function, too_deep: Callable[[], None]) -> Function:
    """`function`, giving the types of `reference`, which takes over if recursion runs too deep."""
    if inspect.isclass(function):
        return function
    annotation = inspect.signature(reference).return_annotation
    warn_once = functools.cache(too_deep)

    @functools.wraps(function)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        try:
            return as_annotated(function(*args, **kwargs), annotation)
        except RecursionError:
            warn_once()
            return reference(*args, **kwargs)

    return wrapper
