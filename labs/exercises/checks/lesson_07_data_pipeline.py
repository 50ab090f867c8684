"""Checks for lesson 07."""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from labs.data.windows import TokenWindows, count_windows, get_batch
from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom

FIRST_ID = 40_000  # above int16, so that a wrong type shows
GAP = 10  # between neighbouring ids, so that "one token later" is not "plus one"


def _ids(count: int) -> Any:
    return np.arange(FIRST_ID, FIRST_ID + GAP * count, GAP, dtype=np.uint16)


def _written(count: int) -> str:
    return f"np.arange({FIRST_ID}, {FIRST_ID + GAP * count}, {GAP}, dtype=np.uint16)"


def _type(value: object) -> str:
    return str(value.dtype) if isinstance(value, Tensor) else type(value).__name__


def _observe_batches(
    function: Callable[..., Any], count: int, block_size: int, batch_size: int
) -> Any:
    """What many batches have in common, whichever random numbers made them."""
    tokens = _ids(count).view(_Watched)
    with torch.random.fork_rng(devices=[]), _WatchingTorch(tokens):
        torch.manual_seed(0)
        batches = [function(tokens, block_size, batch_size) for _ in range(300 // batch_size)]
    if batches[0] is None:
        return None
    x, y = (np.concatenate([np.asarray(batch[i]) for batch in batches]).astype(int) for i in (0, 1))
    shapes = [list(np.shape(part)) for part in batches[0]]
    if x.ndim != 2 or x.shape != y.shape:
        return {"shapes": shapes}
    return {
        "types": [_type(part) for part in batches[0]],
        "shapes": shapes,
        "rows are windows": bool((np.diff(x) == GAP).all()),
        "y is one token later": bool((y == x + GAP).all()),
        "y equals x": bool((y == x).all()),
        "rows differ": any(len({int(row[0]) for row in batch[0]}) > 1 for batch in batches),
        "batches differ": len({str(batch[0].tolist()) for batch in batches}) > 1,
        "converts the whole array": tokens.converted and count > block_size + 1,
        "starts seen": sorted({(int(first) - FIRST_ID) // GAP for first in x[:, 0]}),
    }


def _changed_batch(change: Callable[[Tensor, Tensor], Any]) -> Callable[..., Any]:
    return lambda *case: change(*get_batch(*case))


def _observe_dataset(
    dataset_class: Callable[..., Any], count: int, block_size: int, stride: int
) -> Any:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        _ids(count).tofile(path := Path(folder, "tokens.bin"))
        dataset = dataset_class(path, block_size, stride)
        items = [
            dataset[i] for i in range(min(len(dataset), count_windows(count, block_size, stride)))
        ]
        summary = {
            "length": len(dataset),
            "types": sorted({_type(part) for item in items for part in item}),
            "loads the file": any(_is_copy(value, count) for value in vars(dataset).values()),
            "items": [[part.tolist() for part in item] for item in items],
        }
        del dataset, items  # Windows cannot delete a mapped file
        return summary


def _is_copy(value: object, count: int) -> bool:
    if isinstance(value, np.ndarray):
        return value.size >= count and getattr(value, "filename", None) is None
    if isinstance(value, Tensor):
        return value.numel() >= count and value.dtype != torch.uint16
    return isinstance(value, list | bytes) and len(value) >= count


def _ignoring_stride(path: Path, block_size: int, stride: int) -> TokenWindows:
    windows = TokenWindows(path, block_size, stride)
    windows.stride = 1
    return windows


class _Watched(np.ndarray):
    """An array that notes being converted whole."""

    converted = False

    def astype(self, *args: Any, **kwargs: Any) -> Any:
        self.converted = True
        return np.asarray(self).astype(*args, **kwargs)


class _WatchingTorch(TorchFunctionMode):
    """Notes the same of PyTorch's conversions."""

    def __init__(self, tokens: _Watched) -> None:
        super().__init__()
        self.tokens = tokens

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = func(*args, **(kwargs or {}))
        if isinstance(result, Tensor) and result.shape == self.tokens.shape:
            self.tokens.converted |= result.data_ptr() != self.tokens.ctypes.data
        return result


EXERCISES = [
    Exercise(
        "count_windows",
        count_windows,
        [
            (5, 4, 1),
            (4, 4, 1),
            (5, 4, 4),
            (8, 4, 4),
            (10, 4, 2),
            (2, 4, 1),
            (5145, 4, 4),
            (100, 7, 3),
        ],
        [
            Mistake(
                "`(n - block_size) // stride` can lose the last window. Find the last start, "
                "divide, and add 1 for the start at 0.",
                lambda n, b, s: max(0, (n - b) // s),
            ),
            Mistake(
                "Your last window has no last target. A window needs `block_size + 1` tokens.",
                lambda n, b, s: max(0, (n - b) // s + 1),
            ),
            Mistake(
                "You left out the window that starts at 0. Add 1.",
                lambda n, b, s: max(0, (n - b - 1) // s),
            ),
            Mistake(
                "With too few tokens, your count is negative. It should be 0.",
                lambda n, b, s: (n - b - 1) // s + 1,
            ),
        ],
    ),
    Exercise(
        "get_batch",
        get_batch,
        [(7, 4, 10), (5, 4, 3), (9, 2, 20)],
        [
            Mistake(
                "The last window is never drawn. `randint` leaves out its upper limit already, so "
                "do not subtract 1.",
                lambda tokens, size, batch: get_batch(
                    tokens[: max(size + 1, len(tokens) - 1)], size, batch
                ),
            ),
            Mistake(
                "`y` is the same as `x`. It should start one token later.",
                _changed_batch(lambda x, y: (x, x)),
            ),
            Mistake(
                "You added 1 to the ids. `y` is the next tokens: a slice that starts one place "
                "later.",
                _changed_batch(lambda x, y: (x, x + 1)),
            ),
            Mistake(
                "Every call gives the same batch. Do not set a seed inside the function.",
                lambda tokens, size, batch: get_batch(
                    tokens, size, batch, generator=torch.Generator().manual_seed(0)
                ),
            ),
            Mistake(
                "These are NumPy arrays. Make them tensors.",
                _changed_batch(lambda x, y: (x.numpy(), y.numpy())),
            ),
            Mistake(
                "The tensors still have the array's small type. Convert to int64.",
                _changed_batch(lambda x, y: (x.to(torch.uint16), y.to(torch.uint16))),
            ),
            Mistake(
                "All the rows of a batch are one window. Draw a start for each row.",
                _changed_batch(lambda x, y: (x[[0] * len(x)], y[[0] * len(y)])),
            ),
            Mistake(
                "You convert the whole array, which may be gigabytes. Slice first, and then "
                "convert.",
                lambda tokens, *rest: get_batch(tokens.astype(np.int64), *rest),
            ),
        ],
        symptoms=[
            Symptom(
                "The last window is never drawn. `randint` leaves out its upper limit already.",
                lambda expected, actual: actual["starts seen"] == expected["starts seen"][:-1],
            ),
            Symptom(
                "Some rows are too short. Your last start leaves no room for its last target.",
                lambda _, error: any(
                    words in str(error)
                    for words in (
                        "equal size",
                        "inhomogeneous",
                        "out of bounds",
                        "sequence of length",
                    )
                ),
            ),
            Symptom(
                "Draw each start by itself. The same window may come up twice.",
                lambda _, error: "population" in str(error),
            ),
        ],
        observe=_observe_batches,
        describe=lambda count, size, batch: (
            f"get_batch({_written(count)}, {size}, {batch}), many times"
        ),
        seconds=10,
    ),
    Exercise(
        "MemmapDataset",
        TokenWindows,
        [(3, 2, 1), (7, 2, 2), (8, 3, 1), (8, 4, 4)],
        [
            Mistake(
                "The whole file ends up in memory. Keep the `np.memmap`, and convert only the "
                "slice that you return.",
                lambda path, size, stride: TokenWindows(np.fromfile(path, np.uint16), size, stride),
            ),
            Mistake(
                "The file is read as single bytes. Give `np.memmap` the argument "
                "`dtype=np.uint16`.",
                lambda path, size, stride: TokenWindows(np.memmap(path, mode="r"), size, stride),
            ),
            Mistake(
                "Item `i` starts at token `i`. It should start at `i * stride`.", _ignoring_stride
            ),
        ],
        symptoms=[
            Symptom(
                "`x` and `y` should be tensors of type int64.",
                lambda expected, actual: actual["types"] != expected["types"],
            ),
            Symptom(
                "`__len__` should give the number of windows. You have a function for that.",
                lambda expected, actual: actual["length"] != expected["length"],
            ),
        ],
        observe=_observe_dataset,
        describe=lambda count, size, stride: (
            f"MemmapDataset(path, {size}, {stride}), on a file of {_written(count)}"
        ),
    ),
]

PREDICTIONS = [
    Prediction(
        "eight_tokens",
        count_windows(8, 4, 4),
        "A second window would hold tokens 4 to 7, and its last target would be token 8, which "
        "does not exist.",
    ),
    Prediction(
        "wrapped",
        65_540 % 2**16,
        "Only the lowest 16 bits are kept, so the count starts again from 0 at 65,536.",
    ),
]
