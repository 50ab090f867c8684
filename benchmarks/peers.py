"""Training and encoding beside rustbpe, tokenizers and tiktoken, each in a process of its own.

    python benchmarks/peers.py [--tokenizers-1 FOLDER]

Cold is the first call with its imports and loading; warm is the second call. Peak memory includes
the text itself. FOLDER holds `pip install --target FOLDER --no-deps tokenizers==1.0.0`, which
cannot be installed beside the course because it has no trainers.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from measuring import row, seconds, watched

THREADS = 2
Work = Callable[[], int]  # returns a vocabulary size or a number of tokens, to compare


def train_labs(texts: list[str], job: dict[str, Any]) -> Work:
    from labs.tokenizers import BPETokenizer

    return lambda: BPETokenizer.train(iter(texts), job["size"] - 256, split=job["split"]).vocab_size


def train_rustbpe(texts: list[str], job: dict[str, Any]) -> Work:
    import rustbpe

    def work() -> int:
        tokenizer = rustbpe.Tokenizer()
        tokenizer.train_from_iterator(iter(texts), job["size"], pattern=job["pattern"])
        return len(tokenizer.get_mergeable_ranks())

    return work


def train_tokenizers(texts: list[str], job: dict[str, Any]) -> Work:
    from tokenizers import Tokenizer, models, pre_tokenizers, trainers

    def work() -> int:
        tokenizer = Tokenizer(models.BPE())
        tokenizer.pre_tokenizer = Tokenizer.from_file(job["file"]).pre_tokenizer
        alphabet = pre_tokenizers.ByteLevel.alphabet()
        trainer = trainers.BpeTrainer(
            vocab_size=job["size"], initial_alphabet=alphabet, show_progress=False
        )
        tokenizer.train_from_iterator(texts, trainer)
        return tokenizer.get_vocab_size()

    return work


def encode_labs(texts: list[str], job: dict[str, Any]) -> Work:
    from labs.tokenizers import BPETokenizer, load_tokenizer

    tokenizer = load_tokenizer(job["file"])
    assert isinstance(tokenizer, BPETokenizer)
    return lambda: len(tokenizer.encode_array(texts))


def encode_tiktoken(texts: list[str], job: dict[str, Any]) -> Work:
    """`encode_to_numpy` on a pool is its fastest way: it builds no Python lists."""
    import tiktoken

    ranks = {bytes.fromhex(token): i for i, token in enumerate(job["tokens"])}
    encoding = tiktoken.Encoding(
        "bench", pat_str=job["pattern"], mergeable_ranks=ranks, special_tokens={}
    )
    pool = ThreadPoolExecutor(THREADS)
    return lambda: sum(map(len, list(pool.map(encoding.encode_to_numpy, texts))))


def encode_tokenizers(texts: list[str], job: dict[str, Any]) -> Work:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(job["file"])
    encode = (
        tokenizer.compile().encode_batch
        if hasattr(tokenizer, "compile")
        else tokenizer.encode_batch_fast
    )
    return lambda: sum(
        len(e) for i in range(0, len(texts), 500) for e in encode(texts[i : i + 500])
    )


CONTENDERS = {
    ("Train", "labs"): train_labs,
    ("Train", "rustbpe"): train_rustbpe,
    ("Train", "tokenizers"): train_tokenizers,
    ("Encode", "labs"): encode_labs,
    ("Encode", "tiktoken"): encode_tiktoken,
    ("Encode", "tokenizers"): encode_tokenizers,
    ("Encode", "tokenizers 1.0"): encode_tokenizers,
}
# The same split as ours, in the form that fancy-regex, the engine of both Rust peers, runs fastest.
FAST_GPT2 = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"


def contend(folder: Path, task: str, library: str) -> None:
    with (folder / "texts.jsonl").open() as lines:
        texts = [json.loads(line) for line in lines]
    job = json.loads((folder / "job.json").read_text())
    started = time.perf_counter()
    work = CONTENDERS[task, library](texts, job)
    result = work()
    print(json.dumps([time.perf_counter() - started, seconds(work), result]))


def compare(name: str, texts: list[str], size: int, split: str, tokenizers_1: str | None) -> None:
    from labs.tokenizers import PATTERNS, BPETokenizer

    with tempfile.TemporaryDirectory() as folder:
        bpe = BPETokenizer.train(texts, size - 256, split=split)
        bpe.encode("compile the encoder too")
        bpe.save(file := Path(folder, "tokenizer.json"))
        pattern = FAST_GPT2 if split == "gpt2" else PATTERNS[split]
        job = {
            "size": size,
            "split": split,
            "pattern": pattern,
            "file": str(file),
            "tokens": [t.hex() for t in bpe.vocab.values()],
        }
        Path(folder, "job.json").write_text(json.dumps(job))
        Path(folder, "texts.jsonl").write_text("\n".join(map(json.dumps, texts)))
        for task, library in CONTENDERS:
            env = os.environ | {"RAYON_NUM_THREADS": str(THREADS)}
            if library == "tokenizers 1.0":
                if not tokenizers_1:
                    continue
                env["PYTHONPATH"] = tokenizers_1
            output, _, peak = watched(
                [sys.executable, __file__, "--contend", folder, task, library], env
            )
            cold, warm, result = json.loads(output)
            row(name, split, task, library, cold, warm, peak, f"{result:,}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--tokenizers-1", metavar="FOLDER")
    parser.add_argument("--contend", nargs=3, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.contend:
        return contend(Path(args.contend[0]), *args.contend[1:])
    from corpora import python_files, shakespeare

    row("Text", "Split", "Task", "Library", "Cold s", "Warm s", "Peak MB", "Result")
    for name, texts, size in [
        ("Shakespeare", shakespeare(), 10_000),
        ("100 MB", python_files(), 30_000),
    ]:
        for split in ("gpt2", "gpt4"):
            compare(name, texts, size, split, args.tokenizers_1)


if __name__ == "__main__":
    main()
