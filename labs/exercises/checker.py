"""Deciding whether a function passes, and working out what to tell its author if not."""

import inspect
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from types import CodeType
from typing import Literal

from labs.exercises.comparing import shown
from labs.exercises.exercise import Case, Exercise, Function
from labs.exercises.running import Outcome, TooSlow, run

Status = Literal["passed", "not attempted", "wrong"]


@dataclass
class Verdict:
    """The result of checking one exercise."""

    status: Status
    advice: str = ""
    details: dict[str, str] = field(default_factory=dict)  # the failing call, expected, actual
    substituted: list[str] = field(default_factory=list)  # earlier exercises that were replaced


def judge(exercise: Exercise, function: Function, may_borrow: bool = False) -> Verdict:
    """Try every case, and stop at the first that fails. `may_borrow` allows the course's code."""
    if not callable(function):
        return Verdict("wrong", f"`{exercise.name}` is not a function now. Run its cell again.")
    forbidden = set() if may_borrow else _codes(exercise.reference, *exercise.shortcuts)
    for case in exercise.cases:
        expected = run(exercise, exercise.reference, case)
        actual = run(exercise, function, case, forbidden)
        if isinstance(actual.error, NotImplementedError):
            return Verdict("not attempted")
        if actual.borrowed:
            return Verdict("wrong", "This calls the course's own answer in `labs`. Write your own.")
        if not _alike(exercise, expected, actual):
            advice = _advice(exercise, function, case, expected, actual)
            return Verdict("wrong", advice, _details(exercise, case, expected, actual))
    return Verdict("passed")


def _codes(*functions: Function) -> set[CodeType]:
    """The code of these functions, and of the methods of these classes."""
    found = [
        f for each in functions for f in (vars(each).values() if inspect.isclass(each) else [each])
    ]
    return {function.__code__ for function in found if hasattr(function, "__code__")}


def _alike(exercise: Exercise, model: Outcome, actual: Outcome) -> bool:
    if model.error or actual.error:
        return model.error is not None and isinstance(actual.error, type(model.error))
    try:
        agree = exercise.agree(model.value, actual.value)
    except Exception:  # a result so unlike ours that it cannot be compared
        return False
    return agree and model.changed_arguments == actual.changed_arguments


def _advice(
    exercise: Exercise, function: Function, case: Case, expected: Outcome, actual: Outcome
) -> str:
    if isinstance(actual.error, TooSlow):
        return (
            f"It was still running after {exercise.seconds:g} seconds, on a tiny input. "
            "Check that every path through your loop brings it closer to its end."
        )
    if actual.changed_arguments:
        return (
            "It changed an argument that its caller still needs. Build a new value and return that."
        )
    suspects = {
        advice: wrong
        for advice, wrong in exercise.mistakes
        if _alike(exercise, run(exercise, wrong, case), actual)
    }
    if suspects:
        outcomes = list(_outcomes(exercise, function))
        for advice, wrong in suspects.items():
            pairs = zip(_outcomes(exercise, wrong), outcomes, strict=False)
            if all(_alike(exercise, *pair) for pair in pairs):
                return advice
        if not actual.error:  # it matches on this input only, which could be chance
            return f"A likely cause: {next(iter(suspects))}"
    for advice, shows in exercise.symptoms:
        with suppress(Exception):  # a result of the wrong type has no such symptom
            if shows(expected.value, actual.error or actual.value):
                return advice
    return _general_advice(expected, actual)


def _outcomes(exercise: Exercise, function: Function) -> Iterator[Outcome]:
    for case in exercise.cases:
        yield (outcome := run(exercise, function, case))
        if isinstance(outcome.error, TooSlow):
            return


def _general_advice(expected: Outcome, actual: Outcome) -> str:
    if isinstance(actual.error, NameError):
        return "A name is not defined. Check its spelling, and run the cells above this one."
    if isinstance(actual.error, TypeError) and "positional argument" in str(actual.error):
        return "A call has the wrong number of arguments. Keep the `def` line as it was given."
    if expected.error:
        return f"It should refuse this input by raising {type(expected.error).__name__}."
    if actual.error:
        return "It raised an error. Call it in a new cell to see the whole traceback."
    if actual.value is None:
        return "It returned None. End it with `return`: printing a value does not return it."
    if isinstance(actual.value, Iterator):
        return "It returned an iterator. Collect its items with `list(...)`."
    kinds = [type(outcome.value) for outcome in (expected, actual)]
    if not any(
        all(issubclass(k, family) for k in kinds)
        for family in (list | tuple, dict, int | float, kinds[0])
    ):
        return (
            f"The result should be of type {kinds[0].__name__}, and yours is {kinds[1].__name__}."
        )
    return "Work this input through by hand, and compare each step with what your code does."


def _details(exercise: Exercise, case: Case, expected: Outcome, actual: Outcome) -> dict[str, str]:
    if exercise.describe:
        details = {"Input": exercise.describe(*case)}
    else:
        details = {"Input": f"{exercise.name}({', '.join(map(shown, case))})"}
    error = actual.error
    details["Expected"] = (
        f"a {type(expected.error).__name__}" if expected.error else shown(expected.value)
    )
    if isinstance(error, TooSlow):
        details["Yours"] = "no answer in time"
    elif error:
        details["Yours"] = f"{type(error).__name__}: {str(error).split('backtrace:')[0][:400]}"
    else:
        details["Yours"] = shown(actual.value)
    if unicodedata.normalize("NFC", details["Yours"]) == details["Expected"]:  # look-alikes
        details["Expected"], details["Yours"] = ascii(expected.value), ascii(actual.value)
    extras = {"At the line": actual.line, "It printed": actual.printed}
    return details | {name: text for name, text in extras.items() if text}
