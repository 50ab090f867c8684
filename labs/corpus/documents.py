"""Streaming documents out of text files, folders, standard input, JSON Lines and Parquet."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path
from typing import IO

from labs.corpus.text_files import read_blocks
from labs.files import PathLike, existing_file

Document = Iterable[str]  # one document, in blocks, because it may be larger than memory
Progress = Callable[[int], object]

JSON_LINES = (".jsonl", ".ndjson")
STDIN = "-"


def find_files(sources: Iterable[PathLike]) -> list[Path]:
    """The files that these names stand for. A folder gives all but its hidden files, sorted."""
    files = []
    for source in map(Path, sources):
        if source.is_dir():
            inside = [
                path
                for path in sorted(source.rglob("*"))
                if path.is_file()
                and not any(part.startswith(".") for part in path.relative_to(source).parts)
            ]
            # A data set from the hub has a README beside its shards, which is not data.
            shards = [p for p in inside if p.suffix.lower() in (*JSON_LINES, ".parquet")]
            if not inside:
                raise ValueError(f"The folder {source} has no files in it.")
            if shards and (texts := [p for p in inside if p.suffix.lower() == ".txt"]):
                raise ValueError(
                    f"The folder {source} holds both tables ({shards[0].name}) and text files "
                    f"({texts[0].name}), which may be the same data twice. Name the files to read."
                )
            files += shards or inside
        else:
            files.append(source if str(source) == STDIN else existing_file(source))
    return files


def read_documents(
    sources: PathLike | Iterable[PathLike],
    *,
    field: str = "text",
    separator: str | None = None,
    encoding: str | None = None,
    format: str | None = None,
    progress: Progress = lambda num_bytes: None,
) -> Iterator[Document]:
    """Every document in `sources`, each as blocks of text. Use one before asking for the next.

    A text file is one document, unless `separator` divides it. In JSON Lines and Parquet, each
    row's `field` is one. `format` ("text", "jsonl" or "parquet") overrides the file's ending.
    """
    if separator == "":
        raise ValueError("The separator between documents cannot be empty.")
    for path in find_files([sources] if isinstance(sources, str | os.PathLike) else sources):
        suffix = f".{format}" if format else path.suffix.lower()
        if suffix == ".parquet":
            yield from ([text] for text in _parquet_rows(path, field, progress))
        elif suffix in JSON_LINES:
            rows = _json_rows(_blocks(path, encoding, progress), path, field)
            yield from ([text] for text in rows)
        elif separator:
            yield from _divided(_blocks(path, encoding, progress), separator)
        else:
            yield _blocks(path, encoding, progress)


def _blocks(path: Path, encoding: str | None, progress: Progress) -> Iterator[str]:
    from tqdm.utils import CallbackIOWrapper

    def read(file: IO[bytes], name: str) -> Iterator[str]:
        return read_blocks(CallbackIOWrapper(progress, file, "read"), name, encoding)

    if str(path) == STDIN:
        yield from read(sys.stdin.buffer, "Standard input")
    else:
        with path.open("rb") as file:
            yield from read(file, str(path))


def _divided(blocks: Iterable[str], separator: str) -> Iterator[Document]:
    """The stretches between separators, even when a separator straddles two blocks."""

    def numbered() -> Iterator[tuple[int, str]]:
        number, held = 0, ""
        for block in blocks:
            *finished, rest = (held + block).split(separator)
            for text in finished:
                yield number, text
                number += 1
            safe = max(0, len(rest) - len(separator) + 1)
            yield number, rest[:safe]
            held = rest[safe:]
        yield number, held

    for _, group in groupby(numbered(), key=lambda item: item[0]):
        yield (text for _, text in group)


def _json_rows(blocks: Iterable[str], path: Path, field: str) -> Iterator[str]:
    for number, parts in enumerate(_divided(blocks, "\n"), start=1):
        if not (line := "".join(parts)).strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise ValueError(
                f"{path}, line {number}, is not JSON ({error}). "
                "JSON Lines has one whole object on each line."
            ) from None
        if not isinstance(row, dict) or field not in row:
            raise _no_field(
                f"{path}, line {number},", field, list(row) if isinstance(row, dict) else []
            )
        yield _text_of(row[field], f"{path}, line {number}", field)


def _parquet_rows(path: Path, field: str, progress: Progress) -> Iterator[str]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    if str(path) == STDIN:
        raise ValueError("Parquet cannot be read from standard input. Name the file.")
    try:
        with ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as table:
            if field not in table.schema_arrow.names:
                raise _no_field(str(path), field, table.schema_arrow.names)
            row_bytes = path.stat().st_size / max(1, table.metadata.num_rows)
            for batch in table.iter_batches(256, columns=[field], use_threads=False):
                for value in batch.column(0).to_pylist():
                    yield _text_of(value, str(path), field)
                progress(int(len(batch) * row_bytes))
    except (pyarrow.ArrowException, OSError) as error:
        raise ValueError(f"{path} is not readable Parquet ({error}). Download it again.") from None


def _no_field(place: str, field: str, found: list[str]) -> ValueError:
    return ValueError(f"{place} has no field {field!r}. It has {found}: choose one with --field.")


def _text_of(value: object, place: str, field: str) -> str:
    """A row's text. A null is an empty document."""
    if value is not None and not isinstance(value, str):
        raise ValueError(
            f"{place}: the field {field!r} holds {type(value).__name__}, not text. "
            "Choose another with --field."
        )
    return value or ""
