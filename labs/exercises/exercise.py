"""What an exercise and a prediction are. Each lesson's module in `checks` lists its own."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from labs.exercises.comparing import same

Function = Callable[..., Any]
Case = tuple[Any, ...]


def call(function: Function, *arguments: Any) -> Any:
    """The usual way to try a function: call it."""
    return function(*arguments)


class Mistake(NamedTuple):
    """A known wrong answer. A function that behaves like `wrong` earns the `advice`."""

    advice: str
    wrong: Any  # a function, or a class


class Symptom(NamedTuple):
    """For a mistake that has no single wrong answer: a test of the two results.

    If the student's function raised an error, that error is its result.
    """

    advice: str
    shows: Callable[[Any, Any], bool]


@dataclass(frozen=True)
class Exercise:
    """A function to write. It passes when it behaves like `reference` on every case."""

    name: str
    reference: Function
    # Argument lists, smallest first, because the student is shown the first that fails.
    cases: Sequence[Case]
    mistakes: Sequence[Mistake]
    symptoms: Sequence[Symptom] = ()
    # Turns a function and a case into the value to compare, when that is not just its result.
    observe: Function = call
    # How a case is shown, when that is not the plain call.
    describe: Callable[..., str] | None = None
    agree: Callable[[Any, Any], bool] = same
    # Functions of labs, besides the reference, that would do the student's work for them.
    shortcuts: Sequence[Function] = ()
    seconds: float = 3.0


@dataclass(frozen=True)
class Prediction:
    """A question with a number or one of `choices` as its answer, asked before the code runs."""

    name: str
    answer: float | str
    explanation: str
    choices: Sequence[str] = ()
    tolerance: float = 0.0

    def understood(self, value: object) -> float | str:
        """`value` in the form of the answer, or a ValueError that says what form that is."""
        if not self.choices:
            try:
                return _number(str(value).strip())
            except (ValueError, ArithmeticError):
                raise ValueError(f"This prediction is a number, and {value!r} is not.") from None
        for choice in self.choices:
            if _gist(choice) == _gist(str(value)):
                return choice
        options = ", ".join(f'"{choice}"' for choice in self.choices)
        raise ValueError(f"{value!r} is not one of the choices: {options}.")

    def is_right(self, value: object) -> bool:
        given = self.understood(value)
        if isinstance(given, str) or isinstance(self.answer, str):
            return given == self.answer
        return abs(given - self.answer) <= self.tolerance + 1e-9


def _number(text: str) -> float:
    """A number as people write it.

    >>> [_number(text) for text in ("8,192", "0,33", "36%", "1/4")]
    [8192.0, 0.33, 0.36, 0.25]
    """
    if text.endswith("%"):
        return _number(text[:-1].strip()) / 100
    thousands = re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", text)
    text = text.replace(",", "" if thousands else ".")
    top, slash, bottom = text.partition("/")
    return float(top) / float(bottom) if slash else float(text)


def _gist(choice: str) -> str:
    return "".join(choice.lower().strip().removeprefix("the ").split())
