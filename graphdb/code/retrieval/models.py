"""What turns texts into vectors: an ONNX sentence model, or a user's function."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphdb import extras
from graphdb.errors import NotFoundError, ValidationError

Matrix = NDArray[np.float32]
Function = Callable[[list[str]], Iterable[Iterable[float]]]
Given = str | os.PathLike[str] | Function

DEFAULT = "Xenova/all-MiniLM-L6-v2"
_WEIGHTS = ("onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"
_MOST_TOKENS = 128


class Model:
    """`name` loads it again: a name on Hugging Face, or a folder. A function's is empty."""

    def __init__(self, given: Given) -> None:
        self._function: Function
        if callable(given):
            self.name, self._function = "", given
            return
        name = os.fspath(given) if isinstance(given, os.PathLike) else given
        if not isinstance(name, str) or not name or not name.isprintable():
            raise ValidationError(
                f"model must be a name on Hugging Face, a folder or a function, not {given!r:.60}"
            )
        is_folder = name is not given or name.startswith(("/", ".")) or os.path.exists(name)
        self.name = os.path.abspath(name) if is_folder else name
        for library in "onnxruntime", "tokenizers":
            extras.require(library, "an embedding model")
        files = _in_folder(self.name) if is_folder else _on_hub(name)
        self._function = _loaded(*files, tuple(os.stat(each).st_mtime_ns for each in files))

    def __call__(self, texts: list[str], dimensions: int | None = None) -> Matrix:
        """A row for each text, of length 1 unless it is all zeros."""
        given = self._function(list(texts))
        try:
            rows = np.array([list(row) for row in given], np.float64)
        except (TypeError, ValueError, OverflowError):
            rows = np.empty(0)
        if rows.ndim != 2 or len(rows) != len(texts) or dimensions not in (None, rows.shape[1]):
            raise ValidationError(
                "the model must give one vector of numbers for each text, all of one length"
            )
        if not rows.size or not np.isfinite(rows).all():
            raise ValidationError("the model gave a vector that is empty or not finite")
        return unit(rows)


def unit(rows: NDArray[Any]) -> Matrix:
    lengths = np.linalg.norm(rows, axis=-1, keepdims=True)
    scaled: Matrix = (rows / np.where(lengths > 0, lengths, 1)).astype(np.float32)
    return scaled


def _in_folder(folder: str) -> tuple[str, str]:
    tokenizer = os.path.join(folder, _TOKENIZER)
    for name in _WEIGHTS:
        if os.path.isfile(weights := os.path.join(folder, name)) and os.path.isfile(tokenizer):
            return weights, tokenizer
    raise NotFoundError(
        f"there is no model in {folder}: it needs {_TOKENIZER}, and {' or '.join(_WEIGHTS)}"
    )


def _on_hub(name: str) -> tuple[str, str]:
    """A copy that is here is taken, so that it stays the same model and needs no network."""
    extras.require("huggingface_hub", "a model from Hugging Face")
    from huggingface_hub import hf_hub_download

    causes = []
    for is_local in True, False:
        for weights in _WEIGHTS:
            try:
                return (
                    hf_hub_download(name, weights, local_files_only=is_local),
                    hf_hub_download(name, _TOKENIZER, local_files_only=is_local),
                )
            except Exception as error:  # Its own and its HTTP client's have no common base.
                causes.append(_cause(error))
    raise NotFoundError(
        f"{name!r} is no folder, and can't be had from Hugging Face: {causes[len(_WEIGHTS)]}"
    )


@lru_cache(maxsize=1)
def _loaded(weights: str, tokenizer_file: str, _version: object) -> Function:
    import onnxruntime
    import tokenizers

    try:
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4  # What goes wrong is raised too.
        session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        tokenizer = tokenizers.Tokenizer.from_file(tokenizer_file)
        tokenizer.truncation = tokenizers.Truncation(max_length=_MOST_TOKENS)
        tokenizer.padding = tokenizers.Padding(pad_id=getattr(tokenizer.padding, "pad_id", 0))
        compiled = tokenizer.compile()
    except Exception as error:  # Both libraries raise plain exceptions.
        raise ValidationError(f"can't load the model {weights}: {_cause(error)}") from None

    def embed(texts: list[str]) -> Any:
        try:
            encodings = compiled.encode_batch(texts)
            ids = np.array([each.ids for each in encodings], np.int64)
            mask = np.array([each.attention_mask for each in encodings], np.int64)
            inputs = {"input_ids": ids, "attention_mask": mask, "token_type_ids": ids * 0}
            taken = {each.name for each in session.get_inputs()}
            output = session.run(None, {name: inputs[name] for name in taken & inputs.keys()})[0]
        except Exception as error:
            raise ValidationError(f"can't run the model {weights}: {_cause(error)}") from None
        # The sum over the tokens has the direction of their mean.
        return ((output * mask[:, :, None]).sum(axis=1) if output.ndim == 3 else output).tolist()

    return embed


def _cause(error: Exception) -> str:
    return " ".join(str(error).split())[:300] or type(error).__name__
