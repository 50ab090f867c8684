"""run.py's decisions, with a recorder in place of pip. .ci/run does a real set-up."""

import importlib.util
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[1]


@pytest.fixture
def run(tmp_path, monkeypatch):
    for name in ("run.py", "requirements.txt", "pyproject.toml"):
        shutil.copy(ROOT / name, tmp_path)
    spec = importlib.util.spec_from_file_location("run", tmp_path / "run.py")
    spec.loader.exec_module(script := importlib.util.module_from_spec(spec))
    script.log, script.pip_results = [], []

    def other(command, **_):
        if "venv" in command:
            script.log.append("create")
            shutil.rmtree(script.VENV, ignore_errors=True)
            script.BIN.mkdir(parents=True)
            for name in ("activate", "activate.bat"):
                (script.BIN / name).write_text(str(script.VENV), "utf-8")
        return SimpleNamespace(returncode=0)

    def pip(command, **_):
        script.log.append(Path(command[-1]).name)
        if (result := script.pip_results.pop(0) if script.pip_results else 0) is KeyboardInterrupt:
            raise result
        return result

    monkeypatch.setattr(script.subprocess, "run", other)
    monkeypatch.setattr(script.subprocess, "call", pip)
    return script


def test_set_up_happens_once_and_again_after_a_change(run):
    assert run.main(["setup"]) == run.main(["setup"]) == 0
    assert run.log == ["create", "requirements.txt"]
    (run.ROOT / "requirements.txt").write_text("numpy")
    run.main(["setup"])
    assert run.log[2:] == ["requirements.txt"]


def test_an_interrupted_install_starts_afresh(run):
    run.pip_results = [KeyboardInterrupt]
    with pytest.raises(SystemExit, match="interrupted"):
        run.main(["setup"])
    run.main(["setup"])
    assert run.log == ["create", "requirements.txt"] * 2


def test_it_goes_on_without_ttnn(run):
    run.pip_results = [1]
    assert run.main(["setup"]) == 0
    reduced = (run.VENV / run.log[-1]).read_text()
    assert "torch==" in reduced and "ttnn==" not in reduced


def test_the_cpu_build_is_installed_first(run, monkeypatch):
    monkeypatch.setattr(run.platform, "system", lambda: "Linux")
    run.main(["--cpu", "setup"])
    assert run.log == ["create", "cpu", "requirements.txt"]


def test_further_arguments_are_passed_on(run):
    assert run.command_for(["test", "-k", "bpe"])[1:] == ["-m", "pytest", "-k", "bpe"]
    assert run.command_for(["--port=9"])[-2:] == ["notebooks/00_tour.ipynb", "--port=9"]
