"""What an exercise and a prediction are. Each lesson's module in `checks` lists its own."""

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
        text = str(value).strip()
        if not self.choices:
            try:
                return float(text)
            except ValueError:
                raise ValueError(f"This prediction is a number, and {value!r} is not.") from None
        if text.lower() not in self.choices:
            options = ", ".join(f'"{choice}"' for choice in self.choices)
            raise ValueError(f"{value!r} is not one of the choices: {options}.")
        return text.lower()

    def is_right(self, value: object) -> bool:
        given = self.understood(value)
        if isinstance(given, str) or isinstance(self.answer, str):
            return given == self.answer
        return abs(given - self.answer) <= self.tolerance + 1e-9
