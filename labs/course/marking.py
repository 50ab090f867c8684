"""The part of grading that runs inside the student's kernel. Results travel back as JSON."""

import json
from dataclasses import asdict
from typing import Any

from labs.exercises.lesson import PREDICTED, Lesson


def exercise(lesson: str, name: str, namespace: dict[str, Any]) -> str:
    """The verdict of the course's own check on the student's definition."""
    return json.dumps(asdict(Lesson(lesson).assess(name, namespace)))


def prediction(lesson: str, name: str, namespace: dict[str, Any]) -> str:
    """What the student predicted, even if they removed the call of `lesson.predict`."""
    value = PREDICTED.get((lesson, name), namespace.get(f"guess_{name}"))
    return json.dumps(None if value is None or value is ... else str(value)[:200].strip() or None)
