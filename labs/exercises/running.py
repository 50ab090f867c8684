"""Running a student's function, whatever it does: raise, print without end, or never return.

The time limit works by tracing, because Windows has neither alarms nor fork.
"""

import copy
import io
import sys
import time
import traceback
import weakref
from collections.abc import Collection
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from types import CodeType, FrameType
from typing import Any

from labs.exercises.comparing import same
from labs.exercises.exercise import Case, Exercise, Function

MAX_PRINTED = 600
# Python 3.11 reports no new line in `while True: pass`, so there we watch every instruction.
STEP = "opcode" if sys.version_info < (3, 12) else "line"


class TooSlow(BaseException):
    """Not an Exception, so that a student's `except Exception` lets it through."""


@dataclass
class Outcome:
    """What happened in one call."""

    value: Any = None
    error: BaseException | None = None
    line: str = ""  # the student's line that raised the error
    printed: str = ""
    changed_arguments: bool = False
    borrowed: bool = False  # it called the course's own answer


class _Printed(io.StringIO):
    def write(self, text: str) -> int:
        super().write(text[: max(0, MAX_PRINTED - self.tell())])
        return len(text)


def _is_library(frame: FrameType) -> bool:
    """A notebook's code has no file of its own."""
    return "__file__" in frame.f_globals and frame.f_globals.get("__name__") != "__main__"


class _Tracer:
    """Watches the clock on every step of the student's code, and notes forbidden calls."""

    def __init__(self, seconds: float, forbidden: Collection[CodeType], home: object) -> None:
        self.forbidden, self.home = forbidden, home
        self.deadline = time.monotonic() + seconds
        self.active, self.borrowed = True, False
        self.importing = 0.0

    def on_call(self, frame: FrameType, event: str, arg: Any) -> Any:
        self.borrowed |= frame.f_code in self.forbidden
        if frame.f_code.co_name == "_find_and_load" and not self.importing:
            self.importing = time.monotonic()
            return self.on_import
        if _is_library(frame) and frame.f_globals is not self.home:
            return None
        frame.f_trace_opcodes = STEP == "opcode"
        return self.on_step

    def on_import(self, frame: FrameType, event: str, arg: Any) -> Any:
        """A first `import` can take seconds, and they are not the student's."""
        if event == "return":
            self.deadline += time.monotonic() - self.importing
            self.importing = 0.0
        return self.on_import

    def on_step(self, frame: FrameType, event: str, arg: Any) -> Any:
        if event == STEP and time.monotonic() > self.deadline:
            raise self._too_slow(frame)
        return self.on_step

    def _too_slow(self, frame: FrameType) -> TooSlow:
        """Raising ends the tracing. If a bare `except` discards the error, tracing starts again."""

        def resume() -> None:
            if self.active:
                frame.f_trace = self.on_step
                sys.settrace(self.on_call)

        error = TooSlow()
        weakref.finalize(error, resume)
        return error


def run(
    exercise: Exercise, function: Function, case: Case, forbidden: Collection[CodeType] = ()
) -> Outcome:
    """Try `function` on a copy of one case."""
    arguments = tuple(copy.deepcopy(a) if _is_data(a) else a for a in case)
    outcome, printed = Outcome(), _Printed()
    tracer = _Tracer(exercise.seconds, forbidden, getattr(function, "__globals__", None))
    previous = sys.gettrace()
    try:
        with redirect_stdout(printed), redirect_stderr(printed):
            sys.settrace(tracer.on_call)
            try:
                outcome.value = exercise.observe(function, *arguments)
            finally:
                tracer.active = False
                sys.settrace(previous)
    except (Exception, TooSlow, SystemExit) as error:
        outcome.error, outcome.line = error, _student_line(error)
    outcome.printed, outcome.borrowed = printed.getvalue(), tracer.borrowed
    outcome.changed_arguments = not all(
        before is after or same(before, after)
        for before, after in zip(case, arguments, strict=True)
    )
    return outcome


def alike(exercise: Exercise, model: Outcome, actual: Outcome) -> bool:
    """Whether two calls gave the same result, or the same kind of error."""
    if model.error or actual.error:
        return model.error is not None and isinstance(actual.error, type(model.error))
    try:
        agree = exercise.agree(model.value, actual.value)
    except Exception:  # a result so unlike ours that it cannot be compared
        return False
    return agree and model.changed_arguments == actual.changed_arguments


def _is_data(value: object) -> bool:
    return isinstance(value, list | tuple | dict | set) or hasattr(value, "shape")


def _student_line(error: BaseException) -> str:
    trace = error.__traceback__
    steps = zip(traceback.walk_tb(trace), traceback.extract_tb(trace), strict=False)
    lines = [summary.line for (frame, _), summary in steps if not _is_library(frame)]
    return (lines[-1] or "") if lines else ""
