"""Timing a call, and a process's peak memory."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress

import psutil


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def watched(command: Sequence[object], env: dict[str, str] | None = None) -> tuple[str, float, int]:
    """Run a command. Returns its short output, its seconds, and its peak resident megabytes."""
    started, peak = time.perf_counter(), 0
    child = psutil.Popen(
        [str(part) for part in command], stdout=subprocess.PIPE, text=True, env=env
    )
    while child.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, child.memory_info().rss)
        time.sleep(0.01)
    if child.returncode:
        raise SystemExit(f"{command} failed.")
    return child.stdout.read(), time.perf_counter() - started, round(peak / 1e6)


def row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print(
        "|",
        " | ".join(f"{c:.2f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )
