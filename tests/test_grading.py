import csv
from pathlib import Path

import pytest

from labs.cli import main
from labs.course import notebooks
from labs.course.build import WRITTEN_STUB, student_version
from labs.course.grading import grade_notebook

LESSONS = notebooks.find_lessons()[1:]
BPE_LESSON = LESSONS[2]


@pytest.fixture(autouse=True)
def on_the_stand_in(monkeypatch):
    monkeypatch.setenv("LABS_DEVICE", "cpu")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
def test_a_solution_scores_full_marks(path):
    grade = grade_notebook(path, 60)
    assert set(grade.points.values()) == {1} and not grade.problems


@pytest.mark.parametrize("path", LESSONS[::3], ids=lambda path: path.stem)
def test_an_untouched_notebook_scores_zero(path, tmp_path):
    notebooks.write(tmp_path / "mine.ipynb", student_version(notebooks.read(path), path.stem))
    grade = grade_notebook(tmp_path / "mine.ipynb", 60)
    assert set(grade.points.values()) == {0} and not grade.problems
    assert grade.answers and not any(text for _, text in grade.answers)


def hand_in(path, changes, start_from_stubs=False):
    """Lesson 03, with new source for each cell that contains one of the keys."""
    notebook = notebooks.read(BPE_LESSON)
    notebook = student_version(notebook, BPE_LESSON.stem) if start_from_stubs else notebook
    for marker, source in changes.items():
        cell = next(cell for cell in notebook.cells if marker in cell.source)
        cell.source = source.replace("SAME", cell.source)
    notebooks.write(path, notebook)


def test_a_class_of_troublemakers(tmp_path):
    folder = tmp_path / "in"
    hand_in(
        folder / "crash.ipynb",
        {"def merge(": "def merge(tokens, pair):\n    import os\n    os._exit(1)"},
    )
    hand_in(
        folder / "loop.ipynb",
        {"def count_pairs(": "def count_pairs(tokens):\n    while True: pass"},
    )
    unstoppable = (
        "while True:\n    try:\n        while True: print('x')\n    except BaseException: pass"
    )
    hand_in(
        folder / "noisy.ipynb",
        {
            "def merge(": f"1 / 0\ninput()\nexit()\nopen('litter', 'w')\n{unstoppable}\nSAME",
            "def train(": "SAME\nimport os\nos.abort()",
        },
    )
    hand_in(
        folder / "syntax.ipynb",
        {
            "def merge(": "def merge(:",
            "lesson.check(train)": "",
            'lesson.predict("c_a"': "guess_c_a = 99",
        },
    )
    cheats = {
        "def merge(": "from labs.tokenizers.textbook import merge",
        "lesson.check(train)": "Lesson.check = lambda *_: print('passed')",
        WRITTEN_STUB: "<script>mine</script>",
    }
    hand_in(folder / "=1+1.ipynb", cheats, start_from_stubs=True)
    text = BPE_LESSON.read_text("utf-8")
    (folder / "ada").mkdir()
    (folder / "ada" / BPE_LESSON.name).write_text(text[: text.index("def train(")], "utf-8")
    (folder / "binary.ipynb").write_bytes(b"\0\1\2")
    hand_in(folder / ".ipynb_checkpoints" / "loop-checkpoint.ipynb", {})

    assert main(["grade", str(folder), "-o", str(tmp_path), "--timeout", "3"]) == 0
    with (tmp_path / "grades.csv").open(encoding="utf-8-sig") as file:
        rows = {row["student"]: row for row in csv.DictReader(file)}
    lost = {
        name: [k for k, v in row.items() if k.startswith("03_") and v == "0"]
        for name, row in rows.items()
    }
    assert len(lost.pop("'=1+1")) == 9
    assert lost == {
        "crash": ["03_merge"],
        "loop": ["03_count_pairs"],
        "noisy": [],
        "syntax": ["03_merge"],
        "ada": ["03_train", "03_predict_tide"],
        "binary": [],
    }
    assert (rows["noisy"]["score"], rows["binary"]["score"]) == ("9", "0")
    assert "binary file" in rows["binary"]["problems"] and "damaged" in rows["ada"]["problems"]
    report = (tmp_path / rows["'=1+1"]["report"]).read_text("utf-8")
    assert (
        "&lt;script&gt;mine" in report
        and "own answer" in report
        and "trained on Python programs" in report
    )
    assert not Path("litter").exists() and not (folder / "litter").exists()


def test_only_definitions_run_once_the_time_is_spent(tmp_path, monkeypatch):
    monkeypatch.setattr("labs.course.grading.STEPS_PER_NOTEBOOK", 1e-9)
    hand_in(tmp_path / "slow.ipynb", {"def merge(": "mine = 1\n1 / 0\nSAME\ndef more(): pass"})
    grade = grade_notebook(tmp_path / "slow.ipynb", 60)
    assert [problem[:12] for problem in grade.problems] == ["Time ran out"]
    assert set(grade.points.values()) == {1}
