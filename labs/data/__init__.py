"""From token ids to training batches: token files, windows, and a Lightning data module."""

from typing import TYPE_CHECKING

from labs._lazy import lazy_exports

if TYPE_CHECKING:
    from labs.data.datamodule import TokenDataModule as TokenDataModule
    from labs.data.preparing import encode_to_file as encode_to_file
    from labs.data.preparing import prepare as prepare
    from labs.data.token_files import read_tokens as read_tokens
    from labs.data.token_files import write_tokens as write_tokens
    from labs.data.windows import TokenWindows as TokenWindows
    from labs.data.windows import count_windows as count_windows
    from labs.data.windows import get_batch as get_batch

__getattr__, __all__ = lazy_exports(
    __name__,
    {
        "datamodule": ["TokenDataModule"],
        "preparing": ["encode_to_file", "prepare"],
        "token_files": ["read_tokens", "write_tokens"],
        "windows": ["TokenWindows", "count_windows", "get_batch"],
    },
)
