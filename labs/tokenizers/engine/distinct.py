"""From all the pieces of a text to the distinct ones, and back."""

import numpy as np

from labs.tokenizers.engine import Array, compiled, inlined

FNV_PRIME = np.uint64(0x100000001B3)
SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


@inlined
def slot_of(key: int, bits: int) -> int:
    """Where `key` belongs in a hash table of 2**bits slots."""
    return np.int64((np.uint64(key) * SCRAMBLE) >> np.uint64(64 - bits))  # type: ignore[return-value]


@compiled
def distinct(data: Array, ends: Array) -> tuple[Array, Array, Array]:
    """The distinct pieces in order of first occurrence, and which of them each piece is."""
    bits = int(np.log2(len(ends) + 1)) + 2
    table = np.zeros(1 << bits, np.int32)  # a distinct piece's number plus one; 0 is empty
    kept = np.empty(len(data), np.uint8)
    bounds = np.zeros(len(ends) + 1, np.int64)
    which = np.empty(len(ends), np.int32)
    count = start = 0
    for piece, end in enumerate(ends):
        size = end - start
        digest = np.uint64(size)
        for i in range(start, end):
            digest = (digest ^ np.uint64(data[i])) * FNV_PRIME
        slot = slot_of(digest, bits)  # type: ignore[arg-type]
        while table[slot]:
            at, same = bounds[table[slot] - 1], 0
            if bounds[table[slot]] - at == size:
                while same < size and kept[at + same] == data[start + same]:
                    same += 1
                if same == size:
                    break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            for i in range(size):
                kept[bounds[count] + i] = data[start + i]
            bounds[count + 1] = bounds[count] + size
            count += 1
            table[slot] = count
        which[piece] = table[slot] - 1
        start = end
    return kept[: bounds[count]].copy(), bounds[1 : count + 1].copy(), which


@compiled
def expand(ids: Array, ends: Array, which: Array) -> tuple[Array, Array]:
    """Undo `distinct`: every piece's ids, given those of the distinct pieces."""
    all_ends = np.empty(len(which), np.int64)
    total = 0
    for piece, k in enumerate(which):
        total += ends[k] - (ends[k - 1] if k else 0)
        all_ends[piece] = total
    all_ids = np.empty(total, np.int32)
    total = 0
    for k in which:
        for i in range(ends[k - 1] if k else 0, ends[k]):
            all_ids[total] = ids[i]
            total += 1
    return all_ids, all_ends
