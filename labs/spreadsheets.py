"""CSV files that pass through spreadsheets: writing text safely, and reading what comes back."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence

from labs.corpus.text_files import EncodingError, read_text
from labs.files import PathLike, write_text

# A spreadsheet runs a cell that starts like this as a formula, unless a quote comes first.
FORMULA = re.compile(r"'*[\s]*[=+\-@]|'*[\t\r]")
DELIMITERS = ",;\t|"


def write_csv(path: PathLike, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table that opens correctly in Excel, and in which text stays text."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in row]
        for row in [header, *rows]
    )
    text = buffer.getvalue()
    write_text(path, text if text.isascii() else "\ufeff" + text)  # Excel needs the mark for UTF-8


def column_name(cell: str) -> str:
    """A heading as a person typed it, in the form that code uses.

    >>> column_name(" Val Loss ")
    'val_loss'
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", cell)
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


def read_rows(path: PathLike, required: Sequence[str]) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row that has anything in it, with its line number, under the headings' code names.

    The header is the first line that has all the `required` columns, with any common delimiter.
    """
    try:
        text = read_text(path)
    except EncodingError:
        text = read_text(path, "cp1252")  # Excel's plain "CSV"; only names can come out wrong
    lines = text.split("\n")
    start, delimiter = _find_header(lines, required, path)
    reader = csv.reader(
        (line + "\n" for line in lines[start:]), delimiter=delimiter, skipinitialspace=True
    )
    try:
        header = [column_name(cell) for cell in next(reader)]
        if twice := [name for name in header if name and header.count(name) > 1]:
            raise ValueError(f"{path} has two columns called {twice[0]}. Delete or rename one.")
        for row in reader:
            line, cells = start + reader.line_num, [_unquoted(cell.strip()) for cell in row]
            if not any(cells) or [column_name(cell) for cell in cells] == header:
                continue
            cells += [""] * (len(header) - len(cells))
            named = max(i for i, name in enumerate(header) if name) + 1
            if any(cells[named:]):
                raise ValueError(
                    f"{path}, line {line}, has more cells than there are headings. If its numbers "
                    "have commas in them, quote them or write them as 1234.5."
                )
            yield line, {name: cell for name, cell in zip(header, cells, strict=False) if name}
    except csv.Error as error:
        raise ValueError(f"{path} is not a readable CSV file ({error}).") from None


def _unquoted(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell


def _find_header(lines: list[str], required: Sequence[str], path: PathLike) -> tuple[int, str]:
    missing = list(required)
    for number, line in enumerate(lines):
        for delimiter in DELIMITERS:
            names = {column_name(cell) for cell in line.split(delimiter)}
            if not (absent := [name for name in required if name not in names]):
                return number, delimiter
            missing = min(missing, absent, key=len)
    raise ValueError(f"{path} has no heading for {', '.join(missing)}. Add it to the header row.")
