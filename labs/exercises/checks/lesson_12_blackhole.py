"""Checks for lesson 12. The `ttnn` exercises run on whatever `connect()` finds."""

from collections.abc import Callable
from typing import Any
from unittest import mock

import torch
from torch import Tensor

from labs.device.connection import connect
from labs.device.embedding import embed, to_device
from labs.device.tiles import FACE, TILE, padded_shape, tilize
from labs.exercises.comparing import same
from labs.exercises.exercise import Exercise, Mistake, Prediction, Symptom

COMPILE_SECONDS = 120  # the first use of a shape compiles a kernel
ON_DEVICE = "used ttnn.embedding and ttnn.add"


def _blocks(matrix: Tensor, size: int) -> list[Tensor]:
    return [block for band in matrix.split(size) for block in band.split(size, dim=1)]


def _flat(blocks: list[Tensor]) -> Tensor:
    return torch.cat([block.flatten() for block in blocks])


def _observe_order(function: Callable[..., Any], rows: int, columns: int) -> Any:
    """A few telling positions, then a checksum of all, since 1,024 numbers are too many to read."""
    flat = function(torch.arange(rows * columns).view(rows, columns))
    if not isinstance(flat, Tensor) or flat.shape != (rows * columns,):
        return f"a tensor of shape {list(flat.shape)}" if isinstance(flat, Tensor) else flat
    places = [at for at in (0, 1, 16, 256, 512, 1024, 2048) if at < len(flat)]
    checksum = int((flat.long() * torch.arange(len(flat)) ** 2).sum())
    return {f"flat[{at}]": int(flat[at]) for at in places} | {"checksum": checksum}


def _observe_copy(function: Callable[..., Any], tensor: Tensor) -> Any:
    board = connect()
    if not isinstance(copy := function(tensor, board.device), board.ttnn.Tensor):
        return copy
    facts = {"type": copy.dtype, "layout": copy.layout, "place": copy.storage_type()}
    values = board.ttnn.to_torch(copy).double().tolist()
    return {name: fact.name for name, fact in facts.items()} | {"values": values}


def _copying(**changes: str | None) -> Callable[[Tensor, Any], Any]:
    """`to_device`, with some arguments of `from_torch` left out or changed."""

    def wrong(tensor: Tensor, device: Any) -> Any:
        ttnn = connect().ttnn
        right = {
            "dtype": to_device(tensor, None).dtype,
            "layout": ttnn.TILE_LAYOUT,
            "device": device,
        }
        return ttnn.from_torch(
            tensor, **right | {k: v and getattr(ttnn, v) for k, v in changes.items()}
        )

    return wrong


def _observe_embedding(function: Callable[..., Any], ids: list[list[int]]) -> Any:
    """Small whole numbers, so that every sum is exact in bfloat16 on any device."""
    board = connect()
    table = torch.arange(40.0)[:, None].repeat(1, TILE)
    positions = 50 * torch.arange(1.0, 5.0)[:, None].repeat(1, TILE)
    with (
        mock.patch.object(board.ttnn, "embedding", wraps=board.ttnn.embedding) as embedding,
        mock.patch.object(board.ttnn, "add", wraps=board.ttnn.add) as add,
    ):
        if min(map(min, ids)) < 0:  # as uint32 it points far outside memory: keep it off the device
            embedding.side_effect = RuntimeError("a negative id reached ttnn.embedding")
        result = function(torch.tensor(ids), table, positions, board.device)
    if isinstance(result, board.ttnn.Tensor):
        return "a ttnn tensor"
    if not isinstance(result, Tensor):
        return result
    return {
        "shape": list(result.shape),
        "first number of each vector": result[..., 0].double().tolist(),
        "the rest match it": same(result[..., :1].expand_as(result), result),
        ON_DEVICE: embedding.called and add.called,
    }


def _sliced_by_batch(ids: Tensor, table: Tensor, positions: Tensor, device: Any) -> Tensor:
    rows = torch.zeros(ids.shape[1], TILE) + positions[: len(ids)]
    return embed(ids, table, rows, device)


EXERCISES = [
    Exercise(
        "padded_shape",
        padded_shape,
        [([1, 1],), ([32, 64],), ([2, 256],), ([33, 31],), ([2, 40, 50],), ([3, 5, 7, 96],)],
        [
            Mistake(
                "You padded only the last axis. Both of the last two are padded.",
                lambda shape: shape[:-1] + padded_shape(shape)[-1:],
            ),
            Mistake(
                "You padded every axis. Only the last two are padded.",
                lambda shape: [-(-n // TILE) * TILE for n in shape],
            ),
            Mistake(
                "A multiple of 32 needs no padding, and you add a whole tile to it.",
                lambda shape: shape[:-2] + [(n // TILE + 1) * TILE for n in shape[-2:]],
            ),
            Mistake(
                "You rounded down, which loses data. Round up.",
                lambda shape: shape[:-2] + [n // TILE * TILE for n in shape[-2:]],
            ),
            Mistake(
                "The leading axes are missing. Keep them as they are.",
                lambda shape: padded_shape(shape)[-2:],
            ),
        ],
    ),
    Exercise(
        "tilize",
        tilize,
        [(32, 32), (32, 64), (64, 96)],
        [
            Mistake("This is plain row order. Go tile by tile, and face by face.", torch.flatten),
            Mistake(
                "Your tiles are right, but each must be stored as four faces of 16 × 16.",
                lambda matrix: _flat(_blocks(matrix, TILE)),
            ),
            Mistake(
                "Your faces run across the whole matrix. Finish the four of one tile before the "
                "next tile.",
                lambda matrix: _flat(_blocks(matrix, FACE)),
            ),
            Mistake(
                "Your faces go down first. The order is top left, top right, bottom left, bottom "
                "right.",
                lambda matrix: tilize(matrix).view(-1, 2, 2, FACE**2).transpose(1, 2).flatten(),
            ),
            Mistake(
                "Your tiles go down first. Go along the top row of tiles first.",
                lambda matrix: tilize(torch.cat(matrix.split(TILE, dim=1))),
            ),
        ],
        symptoms=[
            Symptom(
                "The result should be one flat tensor of all the numbers. Join the flattened faces "
                "with `torch.cat`.",
                lambda _, actual: isinstance(actual, str | list),
            )
        ],
        observe=_observe_order,
        describe=lambda rows, columns: (
            f"flat = tilize(torch.arange({rows * columns}).view({rows}, {columns}))"
        ),
    ),
    Exercise(
        "to_device",
        to_device,
        [
            (torch.tensor([[0.5, 2.0]]),),
            (torch.tensor([[7, 257]]),),
            (torch.tensor([[7, 301]], dtype=torch.int32),),
            (torch.tensor([[0.5, 2.0]], dtype=torch.bfloat16),),
        ],
        [
            Mistake(
                "The tensor is still on the host. Pass `device=device`.", _copying(device=None)
            ),
            Mistake(
                "The tensor is in rows. Pass `layout=ttnn.TILE_LAYOUT`.",
                _copying(layout="ROW_MAJOR_LAYOUT"),
            ),
            Mistake(
                "Without `dtype=`, float32 and int32 stay as they are, and `embedding` refuses "
                "both.",
                _copying(dtype=None),
            ),
            Mistake(
                "Not every floating-point tensor is float32. Ask `tensor.is_floating_point()`.",
                lambda tensor, device: to_device(
                    tensor if tensor.dtype == torch.float32 else tensor.long(), device
                ),
            ),
            Mistake(
                "Ids in bfloat16 are rounded above 256. Give them `ttnn.uint32`.",
                _copying(dtype="bfloat16"),
            ),
        ],
        observe=_observe_copy,
        describe=lambda tensor: f"to_device({tensor!r}, device)",
        seconds=COMPILE_SECONDS,
    ),
    Exercise(
        "embed_on_device",
        embed,
        [([[3, 0, 39]],), ([[1, 2, 3], [7, 7, 7]],), ([[3, 0, 40]],), ([[3, -1, 5]],)],
        [
            Mistake(
                "The positions are missing. Add them with `ttnn.add`.",
                lambda ids, table, positions, device: embed(ids, table, 0 * positions, device),
            ),
            Mistake(
                "You sliced the positions by the batch size. The length is axis 1, `ids.shape[1]`.",
                _sliced_by_batch,
            ),
            Mistake(
                "The result is still on the device. Bring it back with `ttnn.to_torch`.",
                lambda *case: to_device(embed(*case), case[-1]),
            ),
        ],
        symptoms=[
            Symptom(
                "A negative id is outside the table too. Check both ends, before any `ttnn` call.",
                lambda _, error: "a negative id" in str(error),
            ),
            Symptom(
                "The numbers are right, but PyTorch did some of the work. Use `ttnn.embedding` "
                "and `ttnn.add`.",
                lambda expected, actual: actual == expected | {ON_DEVICE: False},
            ),
        ],
        observe=_observe_embedding,
        describe=lambda ids: (
            f"embed_on_device(torch.tensor({ids}), table, positions, device)\n# table has 40 "
            "rows, and row i is all i; positions has 4 rows, and row i is all 50 * (i + 1)"
        ),
        seconds=COMPILE_SECONDS,
    ),
]

PREDICTIONS = [
    Prediction(
        "stored",
        len(tilize(torch.zeros(2, 256))),
        "256 is a multiple of 32 already, but 2 is not. The shape becomes `[32, 256]`, sixteen "
        "times as large.",
    ),
    Prediction(
        "position",
        int(tilize(torch.arange(TILE * TILE).view(TILE, TILE)).tolist().index(FACE)),
        "Column 16 begins the second face, and all 16 × 16 numbers of the first face come before "
        "it.",
    ),
]
