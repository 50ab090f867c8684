"""What this machine has for running ttnn and, for what it lacks, the next step."""

import importlib.util
import os
import platform
import subprocess
import sys
from pathlib import Path

from labs.settings import cache_dir

SIMULATOR_TAG = "v1.10.0"
TITLES = {
    "card": "a Blackhole card",
    "simulator": "Tenstorrent's Blackhole simulator (real ttnn, no hardware)",
    "cpu": "the CPU stand-in (not a device, and not real ttnn)",
}
CARDS = Path("/dev/tenstorrent")
SYSTEM_SFPI = Path("/opt/tenstorrent/sfpi")
PROBE_SECONDS = 300
PROBE = """
import ttnn
device = ttnn.open_device(device_id=0)
print("chip:", device.arch())
ttnn.close_device(device)
"""


class DeviceError(ValueError):
    """A card or the simulator cannot be used. The message says what to do next."""


def ttnn_folder() -> Path:
    """Where ttnn is installed, found without importing it."""
    spec = importlib.util.find_spec("ttnn")
    if spec and spec.submodule_search_locations:
        return Path(spec.submodule_search_locations[0])
    system, machine, (libc, version) = platform.system(), platform.machine(), platform.libc_ver()
    if (system, machine) != ("Linux", "x86_64"):
        raise DeviceError(
            f"ttnn needs Linux on x86-64, and this is {system} on {machine}. Use such a machine "
            "(on Windows, WSL 2 with Ubuntu 24.04)."
        )
    if libc != "glibc" or tuple(map(int, version.split(".")[:2])) < (2, 34):
        raise DeviceError(
            f"ttnn needs glibc 2.34 or later, and this system has {version or 'another C library'}."
            " Use Ubuntu 22.04, Debian 12, or something newer."
        )
    if platform.python_version_tuple()[:2] != ("3", "12"):
        raise DeviceError(
            f"ttnn needs Python 3.12, and this is {platform.python_version()}. Install 3.12, "
            "delete the .venv folder, and run `python3.12 run.py`."
        )
    raise DeviceError('ttnn is not installed. In the course folder, run `pip install ".[device]"`.')


def sfpi_folder() -> Path:
    """The kernel compiler that ttnn will use."""
    for folder in (ttnn_folder() / "runtime" / "sfpi", SYSTEM_SFPI):
        if (folder / "compiler").is_dir():
            return folder
    raise DeviceError("SFPI, ttnn's kernel compiler, is missing. Run `labs device setup`.")


def installed_simulator() -> Path:
    """Where `labs device setup` puts the simulator."""
    return cache_dir() / f"ttsim-{SIMULATOR_TAG}" / "libttsim_bh.so"


def simulator_library() -> Path:
    """The user's own simulator if they name one, and otherwise ours."""
    own = os.environ.get("TT_METAL_SIMULATOR")
    library = Path(own) if own else installed_simulator()
    if own and not library.exists():
        raise DeviceError(f"TT_METAL_SIMULATOR names {own}, which does not exist. Fix or unset it.")
    if not library.exists():
        raise DeviceError("The simulator is not installed. Run `labs device setup`.")
    if library.is_file() and not library.with_name("soc_descriptor.yaml").is_file():
        raise DeviceError(f"Copy {soc_descriptor()} beside {library}, as soc_descriptor.yaml.")
    return library


def soc_descriptor() -> Path:
    """ttnn's description of the chip, which the simulator needs beside it."""
    return ttnn_folder() / "tt_metal" / "soc_descriptors" / "blackhole_140_arch.yaml"


def quiet_logs() -> dict[str, str]:
    """The variables that keep ttnn's logs out of the notebook, and out of the working folder."""
    folder = str(cache_dir() / "ttnn-logs")
    return {"TT_LOGGER_LEVEL": "off", "LOGURU_LEVEL": "ERROR", "TT_METAL_LOGS_PATH": folder}


def environment(kind: str) -> dict[str, str]:
    """The variables to set before importing ttnn for a "card" or the "simulator"."""
    settings = quiet_logs()
    if kind == "card":
        if not (CARDS.is_dir() and any(CARDS.iterdir())):
            raise DeviceError(f"There is no card in {CARDS}. If one is fitted, load its driver.")
        if os.environ.get("TT_METAL_SIMULATOR"):
            raise DeviceError("TT_METAL_SIMULATOR is set. Unset it to use the card.")
    sfpi_folder()
    if kind == "simulator":
        settings |= {
            "TT_METAL_SIMULATOR": str(simulator_library()),
            "TT_METAL_SLOW_DISPATCH_MODE": "1",
            "TT_METAL_DISABLE_SFPLOADMACRO": "1",
        }
    return {name: value for name, value in settings.items() if not os.environ.get(name)}


def probe(kind: str) -> dict[str, str]:
    """Open the device in a child process, and return the `environment` that worked.

    On an error the simulator ends its whole process, which must not be the student's kernel.
    """
    settings = environment(kind)
    try:
        child = subprocess.run(
            [sys.executable, "-c", PROBE],
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=PROBE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        raise DeviceError(
            f"The {kind} did not open in {PROBE_SECONDS} s. Stop other kernels that use it."
        ) from None
    if child.returncode:
        raise DeviceError(
            f"The {kind} died at start-up (exit status {child.returncode}): "
            f"{_cause(child.stdout + child.stderr)} Run `labs device setup` to repair it, or set "
            "LABS_DEVICE=cpu."
        )
    chip = child.stdout.rpartition("chip:")[2].split("\n")[0].strip()
    if "blackhole" not in chip.lower():
        raise DeviceError(
            f"The {kind} is a {chip}, not a Blackhole. Use the course's simulator: run "
            "`labs device setup`, and leave TT_METAL_SIMULATOR unset."
        )
    return settings


def _cause(log: str) -> str:
    """The line of a log that is most likely to say what went wrong."""
    lines = [line.strip() for line in log.split("backtrace:")[0].splitlines() if line.strip()]
    return lines[-1][:300] if lines else "it printed nothing."
