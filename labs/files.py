"""Writing files so that an interruption leaves the earlier ones intact, and reading JSON."""

import json
import os
import secrets
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(*paths: PathLike) -> Iterator[list[Path]]:
    """Yield a temporary name for each path, and rename them all if the block finishes."""
    targets = [Path(path) for path in paths]
    for target in targets:
        if target.is_dir():
            raise ValueError(f"{target} is a folder. Give the name of a file to write.")
        target.parent.mkdir(parents=True, exist_ok=True)
    drafts = [target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp") for target in targets]
    try:
        yield drafts
        with _ctrl_c_ignored():
            for draft, target in zip(drafts, targets, strict=True):
                _rename(draft, target)
    finally:
        for draft in drafts:
            draft.unlink(missing_ok=True)


def _rename(draft: Path, target: Path) -> None:
    try:
        os.replace(draft, target)
    except PermissionError as error:
        raise ValueError(
            f"Cannot replace {target}: it is read-only or in use. Close any program that has it "
            "open, and on Windows `del` any array that maps it."
        ) from error


@contextmanager
def _ctrl_c_ignored() -> Iterator[None]:
    """Files that belong together must not be separated by a Ctrl-C between two renames."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def write_text(path: PathLike, text: str) -> None:
    """Write UTF-8 text, with its line ends unchanged."""
    with replacing(path) as (draft,):
        draft.write_bytes(text.encode())


def existing_file(path: PathLike) -> Path:
    """`path`, once it is known to be something that can be opened."""
    path = Path(path)
    if path.is_dir():
        raise ValueError(f"{path} is a folder, not a file. Name a file inside it.")
    if not path.exists():
        raise ValueError(f"{path} does not exist. Check the spelling and the current folder.")
    if not os.access(path, os.R_OK):
        raise ValueError(f"{path} cannot be read. Check its permissions.")
    return path


def read_json(path: PathLike) -> dict[str, Any]:
    """The JSON object in a file."""
    data = existing_file(path).read_bytes()
    try:
        value = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise ValueError(
            f"{path} is not valid JSON ({error}). It may be cut short: save or download it again."
        ) from None
    if not isinstance(value, dict):
        raise ValueError(f"{path} should hold a JSON object, but holds a {type(value).__name__}.")
    return value
