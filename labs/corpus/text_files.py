"""From a file's bytes to text. Byte order marks are dropped, and every line ends in a line feed."""

import codecs
import io
from collections.abc import Iterator
from typing import IO

from labs.files import PathLike, existing_file

MAX_TEXT_BYTES = 500_000_000
BLOCK_BYTES = 1 << 20

# UTF-32's mark starts with UTF-16's, so it is tried first.
MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8",
}


class EncodingError(ValueError):
    """The bytes are not text in the encoding that was tried."""


def read_text(path: PathLike, encoding: str | None = None) -> str:
    """The whole of a text file. It is UTF-8 unless it has a byte order mark, or you say so."""
    path = existing_file(path)
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise ValueError(
            f"{path} is over the {MAX_TEXT_BYTES // 10**6} MB that read_text holds in memory. "
            "Stream it with `labs train`, `labs prepare` or labs.corpus.read_documents."
        )
    with path.open("rb") as file:
        text = "".join(read_blocks(file, str(path), encoding))
    if not text:
        raise ValueError(f"{path} is empty. Choose a file that has text in it.")
    return text


def read_blocks(file: IO[bytes], name: str, encoding: str | None = None) -> Iterator[str]:
    """The text of an open file, about a megabyte at a time."""
    data = file.read(BLOCK_BYTES)
    marked = next((codec for mark, codec in MARKS.items() if data.startswith(mark)), None)
    encoding = marked or encoding or "utf-8"
    try:
        "".encode(encoding)  # also refuses codecs such as base64, which do not give text
    except LookupError:
        raise ValueError(f"{encoding!r} is not a text encoding. Try utf-8 or cp1252.") from None
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate=True)
    offset = 0
    while True:
        try:
            text = decoder.decode(data, final=not data)
        except UnicodeError as error:
            if b"\0" in data and not marked:
                raise _binary(name) from None
            raise EncodingError(
                f"{name} is not {encoding.upper()} text (near byte "
                f"{offset + getattr(error, 'start', 0):,}). Save it as UTF-8, or name its "
                "encoding: older Windows files need encoding='cp1252' (--encoding cp1252)."
            ) from None
        if "\0" in text:
            raise _binary(name)
        if text := text if offset else text.removeprefix("\ufeff"):
            yield text
        if not data:
            return
        offset += len(data)
        data = file.read(BLOCK_BYTES)


def _binary(name: str) -> ValueError:
    return ValueError(
        f"{name} holds zero bytes, so it is a binary file, or UTF-16 without a byte order mark. "
        "Save it as plain UTF-8 text."
    )
