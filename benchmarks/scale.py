"""The `labs` commands on 100 MB and on 1 GB of JSON Lines. It needs 2 GB of disk.

python benchmarks/scale.py
"""

import json
import sys
import tempfile
from pathlib import Path

from corpora import python_files, rotated
from measuring import row, watched


def main() -> None:
    texts = python_files()
    row("Text", "Command", "Seconds", "Peak MB")
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            data, tokenizer = Path(folder, "data.jsonl"), Path(folder, "tokenizer.json")
            with data.open("w") as file:
                file.writelines(
                    json.dumps({"text": text}) + "\n" for text in rotated(texts, copies)
                )
            for arguments in (
                ["train", data, "--vocab-size", 30_000, "-o", tokenizer],
                ["prepare", data, "-t", tokenizer, "-o", folder],
            ):
                _, seconds, peak = watched([sys.executable, "-m", "labs", *arguments])
                row(f"{100 * copies:,} MB", f"labs {arguments[0]}", seconds, peak)


if __name__ == "__main__":
    main()
