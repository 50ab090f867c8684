"""Reading what students hand in, including as much as possible of a damaged file."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from labs.corpus import read_text
from labs.course import notebooks


@dataclass(frozen=True)
class Cell:
    kind: str
    source: str
    id: str


@dataclass(frozen=True)
class Submission:
    lesson: str
    cells: list[Cell]
    damaged: bool


def find_submissions(sources: Iterable[Path]) -> list[Path]:
    """The files named, and the notebooks in and below the folders named, each once."""
    found: dict[Path, Path] = {}
    for source in sources:
        if not source.exists():
            raise ValueError(f"{source} does not exist. Check the spelling and the current folder.")
        inside = [
            path
            for path in sorted(source.rglob("*"))
            if ".ipynb" in path.name.lower()  # a browser may add .json or .txt
            and not path.is_dir()
            and not any(p.startswith((".", "__MACOSX")) for p in path.relative_to(source).parts)
        ]
        for path in inside if source.is_dir() else [source]:
            found.setdefault(path.resolve(), path)
    if not found:
        raise ValueError("There are no notebooks (.ipynb) there. Unpack any .zip file first.")
    return list(found.values())


def read_submission(path: Path) -> Submission:
    """The cells of a notebook, and which lesson it is. Stored outputs are never looked at."""
    text = read_text(path)
    try:
        entries, damaged = list(json.loads(text)["cells"]), False
    except (ValueError, KeyError, TypeError, RecursionError):
        entries, damaged = _salvaged(text), True
    cells = [cell for entry in entries if (cell := _cell(entry))]
    if not cells:
        raise ValueError(f"{path.name} is not a notebook, or is too damaged to read.")
    return Submission(_lesson(path, text, cells), cells, damaged or len(cells) < len(entries))


def _salvaged(text: str) -> list[Any]:
    """Every cell that is still whole in broken JSON."""
    entries = []
    for start in re.finditer(r'\{\s*"(attachments|cell_type)"', text):
        with suppress(ValueError, RecursionError):
            entries.append(json.JSONDecoder().raw_decode(text, start.start())[0])
    return entries


def _cell(entry: Any) -> Cell | None:
    try:
        return Cell(str(entry["cell_type"]), "".join(entry["source"]), str(entry.get("id", "")))
    except (KeyError, TypeError):
        return None


def _lesson(path: Path, text: str, cells: list[Cell]) -> str:
    """From the metadata, or else the `Lesson(...)` call, or else the file's name."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    clues = [
        *re.findall(r'"lesson":\s*"(\w+)"', text),
        *re.findall(r"Lesson\(.(\w+)", code),
        path.name,
    ]
    names = [lesson.stem for lesson in notebooks.find_lessons()]
    if lesson := next((name for clue in clues for name in names if name in clue), None):
        return lesson
    raise ValueError(
        f"{path.name} is not one of the course's lessons. Put the lesson's name in its own."
    )
