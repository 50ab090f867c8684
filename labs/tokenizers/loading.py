"""Reading a `tokenizer.json`, ours or anyone's. What we cannot reproduce exactly is refused."""

from typing import Any

from labs.downloads import DownloadError
from labs.files import PathLike, read_json
from labs.settings import offline
from labs.tokenizers.bpe import BPETokenizer
from labs.tokenizers.char import CharTokenizer
from labs.tokenizers.encoding import unreachable_token
from labs.tokenizers.hf_format import BYTE_SPELLING
from labs.tokenizers.spec import MAX_VOCAB_SIZE, Spec
from labs.tokenizers.splitting import NAMES, NORMALIZERS, pattern_splitter

Json = dict[str, Any]

GPT2_REPO = "openai-community/gpt2"
SPELLED_BYTES = {char: byte for byte, char in BYTE_SPELLING.items()}


def load_tokenizer(path: PathLike) -> BPETokenizer | CharTokenizer:
    """The character or BPE tokenizer in a Hugging Face `tokenizer.json`, with the file's ids."""
    document = read_json(path)
    try:
        spec = _spec(document)
        if spec.lookup_only:
            return CharTokenizer(spec.vocab[i].decode() for i in range(len(spec.vocab)))
        return BPETokenizer(spec)
    except ValueError as error:
        raise ValueError(f"Cannot load {path}: {error}") from None
    except (KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError(
            f"Cannot load {path}: it is damaged, or not a tokenizer.json "
            f"({type(error).__name__}: {error}). Save or download it again."
        ) from None


def load_gpt2() -> BPETokenizer:
    """GPT-2's tokenizer, from the Hugging Face cache or else the hub. May raise DownloadError."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.utils import disable_progress_bars, logging

    path = try_to_load_from_cache(GPT2_REPO, "tokenizer.json")
    if not isinstance(path, str):
        if offline():
            raise DownloadError("LABS_OFFLINE is set, so GPT-2's tokenizer was not downloaded.")
        logging.set_verbosity_error()
        try:
            with disable_progress_bars():
                path = hf_hub_download(GPT2_REPO, "tokenizer.json", etag_timeout=5)
        except Exception as error:  # the hub's client lets its HTTP library's errors through
            raise DownloadError(
                f"GPT-2's tokenizer could not be had from huggingface.co ({type(error).__name__})."
            ) from error
    tokenizer = load_tokenizer(path)
    assert isinstance(tokenizer, BPETokenizer)
    return tokenizer


def _unsupported(component: str) -> ValueError:
    return ValueError(
        f"it uses {component}, which labs does not implement. Open it with Hugging Face tokenizers."
    )


def _spec(document: Json) -> Spec:
    model = document["model"]
    if (kind := model.get("type", "BPE" if "merges" in model else _old_kind(model))) != "BPE":
        raise _unsupported(f"a {kind} model")
    for option in ("dropout", "continuing_subword_prefix", "end_of_word_suffix", "byte_fallback"):
        if model.get(option):
            raise _unsupported(f"the model option {option}")
    for option in ("truncation", "padding"):
        if document.get(option):
            raise _unsupported(option)
    _steps(document, "post_processor", "processors", ["ByteLevel"])
    _steps(document, "decoder", "decoders", ["ByteLevel", "Fuse"])
    names = {kind: name for name, kind in NORMALIZERS.items()}
    normalize = tuple(
        names[s["type"]] for s in _steps(document, "normalizer", "normalizers", names)
    )
    alphabet, split = _pre_tokenizer(document)

    specials = _special_tokens(document.get("added_tokens") or [], bool(normalize))
    ids = _vocab(model["vocab"], specials)
    vocab = {i: _unspell(text, alphabet) for text, i in ids.items()}
    merges = [_merge(entry, ids) for entry in model["merges"]]
    if model.get("unk_token") and (alphabet == "chars" or not SPELLED_BYTES.keys() <= ids.keys()):
        raise _unsupported("the model option unk_token")

    plain = alphabet == "chars" and not (merges or split or normalize or specials)
    plain = plain and all(len(text) == 1 for text in ids) and max(vocab) == len(vocab) - 1
    ignore_merges = bool(model.get("ignore_merges"))
    spec = Spec(vocab, merges, alphabet, split, normalize, specials, plain and ignore_merges)
    # Looking whole pieces up changes nothing as long as the merges arrive at the same tokens.
    if ignore_merges and not plain and (alphabet == "chars" or unreachable_token(spec)):
        raise _unsupported("the model option ignore_merges")
    return spec


def _old_kind(model: Json) -> str:
    """Early files do not name their model."""
    return "Unigram" if isinstance(model["vocab"], list) else "WordPiece or WordLevel"


def _steps(document: Json, stage: str, inner: str, known: Any) -> list[Json]:
    """The components of one stage, with sequences flattened."""
    step = document.get(stage)
    if step is None:
        return []
    if step["type"] == "Sequence":
        return [s for each in step[inner] for s in _steps({stage: each}, stage, inner, known)]
    if step["type"] not in known:
        raise _unsupported(f"the {stage} {step['type']}")
    return [step]


def _pre_tokenizer(document: Json) -> tuple[str, str | None]:
    """The alphabet and the split."""
    steps = _steps(document, "pre_tokenizer", "pretokenizers", ["Split", "ByteLevel"])
    alphabet, splits = "chars", []
    for step in steps:
        if alphabet == "bytes":
            raise _unsupported(f"a {step['type']} after the ByteLevel pre_tokenizer")
        if step["type"] == "ByteLevel":
            if step.get("add_prefix_space"):
                raise _unsupported("ByteLevel with add_prefix_space")
            alphabet = "bytes"
            splits += ["gpt2"] if step.get("use_regex", True) else []
        elif step["behavior"] != "Isolated" or step.get("invert") or "Regex" not in step["pattern"]:
            raise _unsupported("a Split other than an Isolated Regex")
        else:
            pattern = step["pattern"]["Regex"]
            pattern_splitter(pattern)
            # In a file, "gpt2" is a pattern that matches those four letters.
            splits.append(
                NAMES.get(pattern, f"(?:{pattern})" if pattern in NAMES.values() else pattern)
            )
    if len(splits) > 1:
        raise _unsupported("more than one Split")
    return alphabet, splits[0] if splits else None


def _special_tokens(added: list[Json], normalizes: bool) -> dict[str, int]:
    for token in added:
        for option in ("single_word", "lstrip", "rstrip", *["normalized"] * normalizes):
            if token.get(option):
                raise _unsupported(f"the option {option} on the added token {token['content']!r}")
        if not token["content"].encode():
            raise ValueError("an added token is empty.")
    return {token["content"]: token["id"] for token in added}


def _vocab(listed: dict[str, int], specials: dict[str, int]) -> dict[str, int]:
    """The ids of the ordinary tokens, once all ids are known to be sound."""
    for text, i in [*listed.items(), *specials.items()]:
        if type(i) is not int or not 0 <= i < MAX_VOCAB_SIZE:
            raise ValueError(f"the id {i!r} of {text!r} is not from 0 to {MAX_VOCAB_SIZE - 1:,}.")
        if specials.get(text, i) != i:
            raise ValueError(f"the added token {text!r} has two ids, {i} and {specials[text]}.")
    if len(set((listed | specials).values())) < len(listed | specials):
        raise ValueError("two tokens have the same id.")
    ids = {text: i for text, i in listed.items() if text not in specials}
    if not ids or "" in ids:
        raise ValueError("its vocabulary is empty, or has an empty token.")
    return ids


def _unspell(text: str, alphabet: str) -> bytes:
    if alphabet == "chars":
        return text.encode()
    try:
        return bytes(map(SPELLED_BYTES.__getitem__, text))
    except KeyError:
        raise ValueError(
            f"the token {text!r} is not spelled in bytes, as ByteLevel needs."
        ) from None


def _merge(entry: str | list[str], ids: dict[str, int]) -> tuple[int, int]:
    pair = entry.split(" ") if isinstance(entry, str) else entry
    if len(pair) != 2 or not all(text in ids for text in (*pair, "".join(pair))):
        raise ValueError(f"the merge {entry!r} does not join two of its tokens into a third.")
    return ids[pair[0]], ids[pair[1]]
