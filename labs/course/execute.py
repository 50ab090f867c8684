"""Running a solution, and storing the outputs that belong in a repository."""

import os
import subprocess
import tempfile
from pathlib import Path

from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from labs.course import notebooks
from labs.course.kernels import kernel_manager
from labs.settings import absolute_settings

WIDGET = "application/vnd.jupyter.widget-view+json"


def run(notebook: NotebookNode) -> None:
    """Execute every cell in place, in a new kernel and an empty folder."""
    with tempfile.TemporaryDirectory() as scratch:
        client = NotebookClient(
            notebook,
            km=kernel_manager(),
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
            resources={"metadata": {"path": scratch}},
        )
        client.execute(
            cleanup_kc=True, stderr=subprocess.DEVNULL, env=os.environ | absolute_settings()
        )


def store_outputs(path: Path) -> None:
    """Run a solution and save it. A widget leaves its still, and a progress bar leaves nothing."""
    notebook = notebooks.read(path)
    try:
        run(notebook)
    except CellExecutionError as error:
        raise ValueError(
            f"{path} failed, and is unchanged: {error.ename}: {error.evalue}"
        ) from error
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [output for output in cell.outputs if _keep(output.get("data", {}))]
    notebook.metadata.pop("widgets", None)
    notebook.metadata.language_info = {"name": "python", "pygments_lexer": "ipython3"}
    notebooks.write(path, notebook)


def _keep(data: dict[str, object]) -> bool:
    return data.pop(WIDGET, None) is None or "text/html" in data
