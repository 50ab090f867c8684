"""What to tell a student whose function is wrong, from the surest diagnosis to the most general."""

import ast
import inspect
import textwrap
from collections.abc import Iterator
from contextlib import suppress

from labs.exercises.comparing import same
from labs.exercises.exercise import Case, Exercise, Function
from labs.exercises.running import Outcome, TooSlow, alike, run

# Python's errors that beginners meet in every lesson: the kind, words of its message, the advice.
ERRORS: list[tuple[type[BaseException], str, str]] = [
    (NameError, "", "A name is not defined. Check its spelling, and run the cells above this one."),
    (
        TypeError,
        "positional argument",
        "A call has the wrong number of arguments. Keep the `def` line as it was given.",
    ),
    (TypeError, "unhashable", "A list cannot be a dictionary key. Make it a `tuple(...)`."),
    (TypeError, "not callable", "You call something that is a value already. Leave out the `()`."),
    (TypeError, "bytes found", 'These are bytes, so join them with `b""`, and not with `""`.'),
    (IndexError, "", "An index goes past the end. The last item is at `len(...) - 1`."),
    (KeyError, "", "You look up a key that the dictionary does not have, or does not have yet."),
]


def advise(
    exercise: Exercise, function: Function, case: Case, expected: Outcome, actual: Outcome
) -> str:
    """The advice for a function that gave `actual` on `case`."""
    if isinstance(actual.error, TooSlow):
        return (
            f"It was still running after {exercise.seconds:g} seconds, on a tiny input. "
            "Check that every path through your loop brings it closer to its end."
        )
    if actual.changed_arguments:
        return (
            "It changed an argument that its caller still needs. Build a new value and return that."
        )
    if _returns_inside_a_loop(function):
        return (
            "Your `return` is inside the loop, so the loop ends after its first round. "
            "Indent it as far as the `for` or `while`, and no further."
        )
    matches = _matching_mistakes(exercise, function, case, actual)
    if certain := [advice for advice, exact in matches.items() if exact]:
        return certain[0]
    for advice, shows in exercise.symptoms:
        with suppress(Exception):  # a result of the wrong type has no such symptom
            if shows(expected.value, actual.error or actual.value):
                return advice
    if matches and not actual.error:
        return f"A likely cause: {next(iter(matches))}"
    return _general_advice(expected, actual)


def _returns_inside_a_loop(function: Function) -> bool:
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
    except (OSError, TypeError, SyntaxError):
        return False
    return any(
        isinstance(loop.body[-1], ast.Return)
        and not any(isinstance(node, ast.Continue) for node in ast.walk(loop))
        for loop in ast.walk(tree)
        if isinstance(loop, ast.For | ast.While)
    )


def _matching_mistakes(
    exercise: Exercise, function: Function, case: Case, actual: Outcome
) -> dict[str, bool]:
    """The known mistakes that explain most of the failures, and whether each fits every case.

    Two different mistakes often agree on one small input, so one match proves little.
    """
    suspects = [
        m for m in exercise.mistakes if alike(exercise, run(exercise, m.wrong, case), actual)
    ]
    if not suspects:
        return {}
    outcomes = list(_outcomes(exercise, function))

    def fits(model: Function) -> list[bool]:
        pairs = zip(_outcomes(exercise, model), outcomes, strict=False)
        return [alike(exercise, *pair) for pair in pairs]

    passes, matches = fits(exercise.reference), {}
    for advice, wrong in suspects:
        fitting = fits(wrong)
        explained = [fit for fit, passed in zip(fitting, passes, strict=False) if not passed]
        if 2 * sum(explained) > len(explained):
            matches[advice] = all(fitting)
    return matches


def _outcomes(exercise: Exercise, function: Function) -> Iterator[Outcome]:
    for case in exercise.cases:
        yield (outcome := run(exercise, function, case))
        if isinstance(outcome.error, TooSlow):
            return


def _general_advice(expected: Outcome, actual: Outcome) -> str:
    if expected.error and not isinstance(actual.error, NameError):
        return f"It should refuse this input by raising {type(expected.error).__name__}."
    for kind, words, advice in ERRORS:
        if isinstance(actual.error, kind) and words in str(actual.error):
            return advice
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
    with suppress(Exception):
        if same(actual.value, expected.value):  # this way round, an int may stand for a float
            return (
                "The value is right, but a count is an `int`. Divide with `//`, or use `int(...)`."
            )
    return "Work this input through by hand, and compare each step with what your code does."
