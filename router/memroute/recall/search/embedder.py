"""A local sentence-embedding model. Only a search with `search.semantic` on comes here."""

import os
import threading
import time
from collections.abc import Callable, Sequence

# Nothing about a search leaves the machine. Both libraries read these as they are imported.
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import huggingface_hub
import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

Vectors = NDArray[np.float32]

_FILES = ("tokenizer.json", "onnx/model.onnx")
_MAX_TOKENS = 256
_MAX_CHARACTERS = 4000
_RETRY_AFTER_SECONDS = 300


class ModelError(Exception):
    """A failure to fetch, load or run the model."""


class Embedder:
    def __init__(self, tokenizer: str, weights: str) -> None:
        self.identity = f"{os.path.realpath(weights)} {os.stat(weights).st_mtime_ns}"
        source = Tokenizer.from_file(tokenizer)
        source.padding = source.truncation = None
        self._tokenizer = source.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # on one short text, more threads mostly wait
        self._session = onnxruntime.InferenceSession(
            weights, options, providers=["CPUExecutionProvider"]
        )
        self._inputs = [given.name for given in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Return a unit vector for each text. Each runs alone, so none depends on its batch."""
        try:
            return np.stack([self._vector(text) for text in texts])
        except Exception as error:  # onnxruntime's errors share no narrower base
            raise ModelError(f"the embedding model failed ({_first_line(error)})") from error

    def _vector(self, text: str) -> Vectors:
        kept = list(self._tokenizer.encode(text[:_MAX_CHARACTERS]).ids)
        if len(kept) > _MAX_TOKENS:
            kept = [*kept[: _MAX_TOKENS - 1], kept[-1]]  # the last one marks the end
        ids = np.array([kept], dtype=np.int64)
        feed = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        mean = states[0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), dtype=np.float32)


_lock = threading.Lock()
_loaded: dict[str, Embedder] = {}
_failed: dict[str, tuple[float, str]] = {}


def load(model: str, warn: Callable[[str], None]) -> Embedder:
    """Load a model once per process. A failure is kept a while, so later searches don't wait."""
    with _lock:
        if model not in _loaded:
            until, cause = _failed.get(model, (0.0, ""))
            if time.monotonic() < until:
                raise ModelError(cause)
            try:
                _loaded[model] = Embedder(*_paths(model, warn))
            except Exception as error:  # three libraries and a network, each with its own errors
                cause = f"the model {model} can't be loaded ({_first_line(error)})"
                _failed[model] = (time.monotonic() + _RETRY_AFTER_SECONDS, cause)
                raise ModelError(cause) from error
        return _loaded[model]


def _paths(model: str, warn: Callable[[str], None]) -> list[str]:
    # Only an absolute path is a folder: a relative one could lead into a cloned project.
    if os.path.isabs(folder := os.path.expanduser(model)):
        return [os.path.join(folder, file) for file in _FILES]
    cached = [huggingface_hub.try_to_load_from_cache(model, file) for file in _FILES]
    if all(isinstance(path, str) for path in cached):
        return [str(path) for path in cached]
    warn(f"downloading the embedding model {model}; this happens once")
    return [str(huggingface_hub.hf_hub_download(model, file)) for file in _FILES]


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0][:200] or type(error).__name__
