"""Feeding the engine: documents become batches of pieces, and batches go to threads."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, pairwise
from typing import TypeVar

import numpy as np

from labs.tokenizers.base import utf8
from labs.tokenizers.engine import Array, scan
from labs.tokenizers.splitting import (
    PATTERNS,
    checked_split,
    normalize_text,
    pattern_splitter,
    safe_parts,
)

Texts = str | Iterable[str | Iterable[str]]  # a document, or many; each whole or in blocks
Part = tuple[str, bool]  # some text, and whether its document ends there
Result = TypeVar("Result")

BATCH_CHARS = 1 << 20
MAX_UNCUT_CHARS = 50_000_000
MAX_THREADS = 8  # each holds a few batches in memory


def parts_of(texts: Texts, split: str | None, keep_whole: Sequence[str] = ()) -> Iterator[Part]:
    """The documents that have any text. Long ones are cut, where that cannot change a piece."""
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        texts = [texts]
    for document in texts:
        if isinstance(document, str | bytes) or not isinstance(document, Iterable):
            document = [document]
        held = ""
        for part in _parts(document, split, keep_whole):
            if held and part:
                yield held, False
            held = part or held
        if held:
            yield held, True


def _parts(blocks: Iterable[str], split: str | None, keep_whole: Sequence[str]) -> Iterator[str]:
    pending = 0

    def checked() -> Iterator[str]:
        nonlocal pending
        for block in blocks:
            if not (isinstance(block, str) and block.isascii()):
                utf8(block)
            if split not in PATTERNS and pending + len(block) > MAX_UNCUT_CHARS:
                raise _too_long()
            pending += len(block)
            yield block
            if pending > MAX_UNCUT_CHARS:
                raise _too_long()

    for part in safe_parts(checked(), keep_whole) if split in PATTERNS else ["".join(checked())]:
        pending -= len(part)
        yield part


def _too_long() -> ValueError:
    return ValueError(
        f"More than {MAX_UNCUT_CHARS:,} characters would have to be handled in one piece. Use "
        "split='gpt2' or 'gpt4' (--split), which stream, or pass the text as smaller documents."
    )


def batched(parts: Iterable[Part]) -> Iterator[list[Part]]:
    """Groups of parts, each large enough to be worth a call of the engine."""
    batch, size = [], 0
    for part in parts:
        batch.append(part)
        size += len(part[0]) + 16  # so that a batch of tiny documents stays small too
        if size >= BATCH_CHARS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def thread_count() -> int:
    """One thread for each core that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def in_threads(
    work: Callable[[list[Part]], Result], batches: Iterator[list[Part]]
) -> Iterator[Result]:
    """`map(work, batches)` on every core, in order, reading only a little ahead."""
    first = list(islice(batches, 2))
    if len(first) < 2:
        yield from map(work, first)
        return
    threads = thread_count()
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Result]] = deque()
        for batch in chain(first, batches):
            running.append(pool.submit(work, batch))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        for future in running:
            yield future.result()


def cut_into_pieces(
    texts: Sequence[str], split: str | None, normalize: Sequence[str]
) -> tuple[Array, Array, Array]:
    """The UTF-8 bytes of the normalised texts, where each piece ends, and where each text ends."""
    if normalize:
        texts = [normalize_text(text, normalize) for text in texts]
    encoded = [utf8(text) for text in texts]
    data = np.frombuffer(b"".join(encoded), np.uint8)
    text_ends = np.cumsum([len(text) for text in encoded], dtype=np.int64)
    if split in PATTERNS:
        ends = scan.piece_ends(data, text_ends, scan.unicode_classes(), split == "gpt4")
    elif split is None:
        ends = np.unique(text_ends[text_ends > 0])
    else:
        find = pattern_splitter(split).pre_tokenize_str
        sizes = [len(piece.encode()) for text in texts for piece, _ in find(text) if piece]
        ends = np.cumsum(sizes, dtype=np.int64)
    return data, ends, text_ends


def split_text(text: str, split: str | None) -> list[str]:
    """The pieces of `text`. Joined, they give it back.

    >>> split_text("It's 2024!", "gpt4")
    ['It', "'s", ' ', '202', '4', '!']
    """
    data, ends, _ = cut_into_pieces([text], checked_split(split), ())
    return [data[start:end].tobytes().decode() for start, end in pairwise([0, *ends])]


def code_points(data: Array, ends: Array) -> tuple[Array, Array]:
    """The same pieces, as characters in place of bytes."""
    points = np.frombuffer(data.tobytes().decode().encode("utf-32-le"), "<u4")
    return points, np.cumsum(data & 0xC0 != 0x80, dtype=np.int64)[ends - 1]
