"""Grading one notebook: run it statement by statement, then check what it defined."""

import ast
import json
import re
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from labs.course import notebooks
from labs.course.build import WRITTEN_STUB, student_version
from labs.course.student_kernel import START_SECONDS, Stopped, StudentKernel
from labs.course.submissions import Cell, read_submission
from labs.exercises import Lesson
from labs.exercises.checker import Verdict

STEPS_PER_NOTEBOOK = 5  # a student's own statements may take this many time limits, together
DEFINITIONS = (ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
MARKING = "__import__('importlib').import_module('labs.course.marking')"


@dataclass
class Grade:
    """All that is known about one submitted file."""

    path: Path
    lesson: str = ""
    exercises: dict[str, Verdict] = field(default_factory=dict)
    predictions: dict[str, str | None] = field(default_factory=dict)
    answers: list[tuple[str, str]] = field(default_factory=list)  # question, written answer
    problems: list[str] = field(default_factory=list)

    @property
    def points(self) -> dict[str, int]:
        """A point for each exercise passed and each prediction made, right or not."""
        passed = {name: int(v.status == "passed") for name, v in self.exercises.items()}
        made = {f"predict_{name}": int(v is not None) for name, v in self.predictions.items()}
        return passed | made


@cache
def _handout(lesson: str) -> list[tuple[Cell, list[str]]]:
    """The cells that the student was given, with their tags."""
    notebook = student_version(notebooks.read(notebooks.find_lessons([lesson])[0]), lesson)
    return [(Cell(c.cell_type, c.source, c.id), notebooks.tags(c)) for c in notebook.cells]


def _statements(source: str) -> Iterator[tuple[ast.stmt, str]]:
    for node in ast.parse(TransformerManager().transform_cell(source)).body:
        yield node, ast.unparse(node)


def _course_statements(lesson: str) -> dict[str, bool]:
    """The statements that the course wrote, and whether the checks could depend on each."""
    needed: dict[str, bool] = {}
    for cell, tags in _handout(lesson):
        for node, code in _statements(cell.source) if cell.kind == "code" else ():
            only_shows = isinstance(node, ast.Expr | ast.Assert) and "lesson.predict" not in code
            skip = only_shows or ("slow" in tags and not isinstance(node, DEFINITIONS))
            needed[code] = needed.get(code, False) or not skip
    return needed


def grade_notebook(path: Path, seconds: float) -> Grade:
    """Whatever is wrong with the file goes into `problems`. `seconds` limits each statement."""
    grade = Grade(path)
    try:
        submission = read_submission(path)
        grade.lesson, lesson = submission.lesson, Lesson(submission.lesson)
        grade.exercises = {name: Verdict("not attempted") for name in lesson.exercises}
        grade.predictions = dict.fromkeys(lesson.predictions)
        grade.answers = _written_answers(grade.lesson, submission.cells)
        if submission.damaged:
            grade.problems.append("The file is damaged. The cells that could be read were graded.")
        with (
            tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
            closing(StudentKernel(Path(scratch))) as kernel,
        ):
            if grade.points:
                _run_cells(kernel, submission.cells, grade, seconds)
                _mark(kernel, lesson, grade, seconds)
    except (ValueError, OSError, Stopped) as error:
        grade.problems.append(str(error))
    return grade


def _run_cells(kernel: StudentKernel, cells: list[Cell], grade: Grade, seconds: float) -> None:
    course, allowance = _course_statements(grade.lesson), STEPS_PER_NOTEBOOK * seconds
    for number, cell in enumerate(cells, start=1):
        try:
            statements = list(_statements(cell.source)) if cell.kind == "code" else []
        except (SyntaxError, ValueError, RecursionError) as error:
            grade.problems.append(f"Cell {number} is not valid Python: {error}")
            continue
        for node, code in statements:
            essential = isinstance(node, DEFINITIONS) or re.match(r"guess_|lesson\.predict", code)
            if not course.get(code, allowance > 0 or essential):
                continue
            started = time.monotonic()
            try:
                kernel.run(code, max(seconds, START_SECONDS) if code in course else seconds)
            except Stopped as error:
                # The course's own statements miss the results of the slow ones that we skip.
                if code not in course:
                    grade.problems.append(f"Cell {number}, `{code.splitlines()[0][:60]}`: {error}")
            if code in course or allowance <= 0:
                continue
            allowance -= time.monotonic() - started
            if allowance <= 0:
                grade.problems.append(
                    f"Time ran out at cell {number}. From there on, only definitions ran."
                )


def _mark(kernel: StudentKernel, lesson: Lesson, grade: Grade, seconds: float) -> None:
    def ask(function: str, name: str, limit: float) -> str:
        return kernel.value(f"{MARKING}.{function}({lesson.name!r}, {name!r}, globals())", limit)

    kernel.run(f"{MARKING}.Lesson({lesson.name!r})", START_SECONDS)  # imports, on our own time
    for name in lesson.predictions:
        try:
            grade.predictions[name] = json.loads(ask("prediction", name, seconds))
        except Stopped as error:
            grade.problems.append(f"The prediction {name} could not be read. {error}")

    for name, exercise in lesson.exercises.items():
        try:
            limit = seconds + exercise.seconds * len(lesson.exercises)
            grade.exercises[name] = Verdict(**json.loads(ask("exercise", name, limit)))
        except Stopped as error:
            grade.exercises[name] = Verdict("wrong", str(error))
            # Later exercises that call it must get the reference, not another crash.
            kernel.run(f"globals().pop({name!r}, None)", seconds)


def _written_answers(lesson: str, cells: list[Cell]) -> list[tuple[str, str]]:
    """Each question with its answer, and then any other Markdown that the student wrote."""
    given = _handout(lesson)
    untouched = {cell.source.strip() for cell, _ in given}
    written = [
        c for c in cells if c.kind == "markdown" and c.source.strip() not in {"", *untouched}
    ]
    answers = []
    for (question, _), (cell, _) in zip(given, given[1:], strict=False):
        if WRITTEN_STUB in cell.source:
            own = [c for c in written if c.id == cell.id]
            written = [c for c in written if c not in own]
            text = "\n".join(c.source.replace(WRITTEN_STUB, "") for c in own).strip()
            answers.append((question.source.split("<details>")[0].strip(), text))
    return answers + [("Other notes", cell.source) for cell in written]
