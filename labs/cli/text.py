"""Commands that turn text into tokens and back."""

import argparse
import sys
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path
from typing import IO, TYPE_CHECKING

from labs.cli.commands import Args, Commands, command
from labs.files import replacing
from labs.ids import END_OF_TEXT

if TYPE_CHECKING:
    from labs.tokenizers import BPETokenizer

DECODE_TOKENS = 1 << 18


def add_commands(commands: Commands) -> None:
    parser = _with_inputs(command(commands, "train", train))
    parser.add_argument("-o", "--output", default="tokenizer.json", help="default: %(default)s")
    size = parser.add_mutually_exclusive_group(required=True)
    size.add_argument("--vocab-size", type=int, help="256 bytes, merges and special tokens in all")
    size.add_argument("--merges", type=int, help="the number of merges")
    parser.add_argument("--alphabet", choices=["bytes", "chars"], default="bytes")
    parser.add_argument("--split", default="gpt4", help="gpt4 (default), gpt2, none or a pattern")
    parser.add_argument(
        "--normalize", action="append", default=[], help="nfkc or lowercase; repeatable"
    )
    parser.add_argument("--special", action="append", help=f"repeatable (default: {END_OF_TEXT})")

    encoding = _with_inputs(command(commands, "encode", encode))
    encoding.add_argument("-o", "--output", help="a token file (default: print the ids)")

    decoding = command(commands, "decode", decode)
    decoding.add_argument("input", help="a token file, or - for ids on standard input")
    decoding.add_argument("-o", "--output", help="a text file (default: print the text)")

    parser = _with_inputs(command(commands, "stats", stats))
    parser.add_argument("-t", "--tokenizer", help="measure this one (default: train on the text)")
    parser.add_argument("--merges", type=int, nargs="+", help="default: 0 64 256 512 1024")
    parser.add_argument("--alphabet", choices=["bytes", "chars"], default="chars")
    parser.add_argument("--split", default="none", help="none (default), gpt2, gpt4 or a pattern")

    preparing = _with_inputs(command(commands, "prepare", prepare))
    preparing.add_argument("-o", "--output", type=Path, required=True, help="a folder")
    preparing.add_argument("--val-fraction", type=float, default=0.1, help="default: %(default)s")
    preparing.add_argument("--end-of-text", default=END_OF_TEXT, help="default: %(default)s")

    for parser in (encoding, decoding, preparing):
        parser.add_argument("-t", "--tokenizer", required=True, help="a tokenizer.json, or gpt2")
    for parser in (encoding, preparing):
        parser.add_argument(
            "--allow-special", action="store_true", help="read special tokens in the text"
        )


def _with_inputs(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    group = parser.add_argument_group("input")
    group.add_argument("inputs", nargs="+", help="text, .jsonl or .parquet files, folders, or -")
    group.add_argument("--field", default="text", help="of JSON Lines or Parquet (default: text)")
    group.add_argument("--separator", help="what divides a text file into documents")
    group.add_argument("--encoding", help="of text files (default: UTF-8, or as marked)")
    group.add_argument("--format", choices=["text", "jsonl", "parquet"], help="default: by ending")
    return parser


def _documents(args: Args, label: str) -> Generator[Iterable[str], None, None]:
    """The documents of the inputs, under a progress bar."""
    from tqdm import tqdm

    from labs.corpus.documents import STDIN, find_files, read_documents

    files = find_files(args.inputs)
    output = getattr(args, "output", None)
    if output and Path(output).resolve() in [file.resolve() for file in files]:
        raise ValueError(f"{output} is both an input and the output. Write somewhere else.")
    total = None if Path(STDIN) in files else sum(file.stat().st_size for file in files)
    with tqdm(desc=label, total=total, unit="B", unit_scale=True, delay=0.5) as bar:
        options = {
            name: getattr(args, name) for name in ("field", "separator", "encoding", "format")
        }
        yield from read_documents(files, progress=bar.update, **options)


def _tokenizer(name: str) -> "BPETokenizer":
    from labs.tokenizers import BPETokenizer, load_gpt2, load_tokenizer
    from labs.tokenizers.spec import Spec

    if name == "gpt2" and not Path(name).is_file():
        return load_gpt2()
    loaded = load_tokenizer(name)
    return (
        loaded
        if isinstance(loaded, BPETokenizer)
        else BPETokenizer(Spec(loaded.vocab, [], "chars"))
    )


def _split(args: Args) -> str | None:
    return None if args.split == "none" else args.split


def train(args: Args) -> None:
    """Train a BPE tokenizer, and save it as a Hugging Face tokenizer.json.

    examples:
      labs train book.txt --merges 1000
      labs train wiki/ --vocab-size 30000 -o wiki.json
      labs train stories.txt --separator "<|endoftext|>" --vocab-size 30000 --split gpt2
    """
    from labs.tokenizers import BPETokenizer

    specials = [END_OF_TEXT] if args.special is None else [text for text in args.special if text]
    merges = args.merges
    if merges is None:
        if args.alphabet == "chars":
            raise ValueError(
                "With --alphabet chars, the text decides the alphabet's size. Use --merges."
            )
        if (merges := args.vocab_size - 256 - len(specials)) < 0:
            raise ValueError(
                f"--vocab-size must be at least {256 + len(specials)}: bytes and specials."
            )
    with replacing(args.output) as (draft,), closing(_documents(args, "Counting")) as documents:
        draft.touch()  # fail now, not after the training
        tokenizer = BPETokenizer.train(
            documents,
            merges,
            alphabet=args.alphabet,
            split=_split(args),
            normalize=args.normalize,
            special_tokens=specials,
        )
        tokenizer.save(draft)
    early = " The text ran out of pairs." if len(tokenizer.merges) < merges else ""
    print(
        f"Wrote {args.output}: {tokenizer.vocab_size:,} tokens, {len(tokenizer.merges):,} "
        f"merges.{early}"
    )


def encode(args: Args) -> None:
    """Turn text into ids. Documents follow each other with nothing between them.

    examples:
      echo "To be" | labs encode - -t tokenizer.json
      labs encode book.txt -t tokenizer.json -o book.bin
    """
    from labs.data import encode_to_file

    tokenizer = _tokenizer(args.tokenizer)
    with closing(_documents(args, "Encoding")) as documents:
        if args.output:
            count = encode_to_file(args.output, documents, tokenizer, args.allow_special)
            print(f"Wrote {args.output}: {count:,} tokens.")
            return
        ids = None
        for ids, _ in tokenizer.encode_stream(documents, args.allow_special):
            print(" ".join(map(str, ids.tolist())))
        if ids is None:
            raise ValueError("The input has no text in it.")


def decode(args: Args) -> None:
    """Turn ids back into text.

    examples:
      echo 72 105 | labs decode - -t tokenizer.json
      labs decode book.bin -t tokenizer.json -o book-again.txt
    """
    tokenizer = _tokenizer(args.tokenizer)
    batches = _typed_ids() if args.input == "-" else _stored_ids(args.input, tokenizer)

    def write(file: IO[bytes]) -> None:
        file.writelines(map(tokenizer.decode_bytes, batches))

    if not args.output:
        write(sys.stdout.buffer)
        return
    with replacing(args.output) as (draft,), draft.open("wb") as file:
        write(file)


def _typed_ids() -> Iterator[list[int]]:
    for line in sys.stdin.buffer:
        words = line.decode("utf-8-sig", "replace").translate(str.maketrans("[],", "   ")).split()
        if wrong := [word for word in words if not word.removeprefix("-").isdecimal()]:
            raise ValueError(
                f"{wrong[0][:30]!r} is not an id. Give whole numbers, or a token file's name."
            )
        yield [int(word) for word in words]


def _stored_ids(path: str, tokenizer: "BPETokenizer") -> Iterator[Iterable[int]]:
    from tqdm import trange

    from labs.data.token_files import read_description, read_tokens

    tokens = read_tokens(path)
    if read_description(path).get("tokenizer") not in (None, tokenizer.fingerprint):
        raise ValueError(f"{path} was written with another tokenizer. Pass that one with -t.")
    for start in trange(0, len(tokens), DECODE_TOKENS, desc="Decoding", delay=0.5):
        yield tokens[start : start + DECODE_TOKENS]


def stats(args: Args) -> None:
    """Print how well BPE compresses a text, at several numbers of merges.

    examples:
      labs stats book.txt
      labs stats french.txt -t english.json
      labs stats big-folder/ --split gpt4 --alphabet bytes --merges 1000 10000 30000
    """
    from labs._checks import whole_number
    from labs.tokenizers import BPETokenizer
    from labs.tokenizers.compression import fixed_width_bits_per_char, token_curve

    wanted = [whole_number("--merges", n) for n in args.merges or (0, 64, 256, 512, 1024)]
    # Standard input cannot be read twice, so it is kept.
    kept = (
        [list(d) for d in _documents(args, "Reading")]
        if "-" in args.inputs and not args.tokenizer
        else None
    )
    if args.tokenizer:
        bpe = _tokenizer(args.tokenizer)
        wanted += [] if args.merges else [len(bpe.merges)]
    else:
        documents = kept or _documents(args, "Training")
        bpe = BPETokenizer.train(documents, max(wanted), alphabet=args.alphabet, split=_split(args))
    chars = 0

    def counted(document: Iterable[str]) -> Iterator[str]:
        nonlocal chars
        for block in document:
            chars += len(block)
            yield block

    curve = token_curve(bpe, map(counted, kept or _documents(args, "Encoding")))
    print(
        f"{chars:,} characters\n  Merges  Vocabulary         Tokens  Chars/token  Bits/char "
        "(fixed width)"
    )
    for n in sorted({min(n, len(bpe.merges)) for n in wanted}):
        size = bpe.truncated(n).vocab_size
        bits = fixed_width_bits_per_char(size, curve[n], chars)
        print(f"{n:8,}{size:12,}{curve[n]:15,}{chars / curve[n]:13.3f}{bits:11.3f}")


def prepare(args: Args) -> None:
    """Write train.bin and val.bin for nanoGPT, with end-of-text between documents.

    examples:
      labs prepare wiki/ -t wiki.json -o wiki-tokens --val-fraction 0.01
      labs prepare stories.jsonl -t gpt2 -o stories-tokens
    """
    from labs.data import prepare

    tokenizer = _tokenizer(args.tokenizer)
    with closing(_documents(args, "Encoding")) as documents:
        train, val = prepare(
            args.output,
            documents,
            tokenizer,
            val_fraction=args.val_fraction,
            end_of_text=args.end_of_text,
            allow_special=args.allow_special,
        )
    print(f"Wrote {args.output}: {train:,} tokens in train.bin, and {val:,} in val.bin.")
    if tokenizer.vocab_size > 1 << 16:
        print("These files are uint32. In nanoGPT's get_batch, change np.uint16 to match.")
