"""Deciding whether a function passes, and on which input it fails if not."""

import inspect
import unicodedata
from dataclasses import dataclass, field
from types import CodeType
from typing import Literal

from labs.exercises.advice import advise
from labs.exercises.comparing import shown
from labs.exercises.exercise import Case, Exercise, Function
from labs.exercises.running import Outcome, TooSlow, alike, run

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
        if not alike(exercise, expected, actual):
            advice = advise(exercise, function, case, expected, actual)
            return Verdict("wrong", advice, _details(exercise, case, expected, actual))
    return Verdict("passed")


def _codes(*functions: Function) -> set[CodeType]:
    """The code of these functions, and of the methods of these classes."""
    found = [
        f for each in functions for f in (vars(each).values() if inspect.isclass(each) else [each])
    ]
    return {function.__code__ for function in found if hasattr(function, "__code__")}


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
