"""Turns text into a vector with a sentence-embedding model in ONNX form."""

import os
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from agent_mem.errors import AmemError
from agent_mem.search.semantic.model_files import ModelFiles

Vector = NDArray[np.float32]

# Text is truncated, because an entry's start says what it is about, and longer text takes longer to encode.
_MAX_TOKENS = 128
MAX_CHARACTERS = 1500


class Encoder:
    """A loaded model and its tokenizer. It is safe to share between threads."""

    def __init__(self, files: ModelFiles) -> None:
        # Unless this is set before the import, the runtime stores a device id and sends telemetry.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime  # type: ignore[import-untyped]

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Optimising the graph takes longer than it saves on one question.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(files.weights, options, providers=["CPUExecutionProvider"])
            self._inputs = [given.name for given in self._session.get_inputs()]
            self.dimensions = len(self.encode(""))
        # Neither library has a base class for its errors.
        except Exception as error:
            raise AmemError(
                f"The model {files.weights} cannot be used: {' '.join(str(error).split())[:200].rstrip('.')}.",
                "Replace it with a sentence-embedding model in ONNX form.",
            ) from error

    def encode(self, text: str) -> Vector:
        """Returns the text's unit vector. Texts are not batched, as a quantised model's output depends on the batch."""
        tokens = self._tokenizer.encode(text[:MAX_CHARACTERS], padding=None, truncation=Truncation(_MAX_TOKENS))
        ids = np.array([tokens.ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        output = self._session.run(None, {name: inputs[name] for name in self._inputs})[0]
        vector: Vector = output.reshape(-1, output.shape[-1]).mean(axis=0, dtype=np.float32)
        return vector / np.float32(np.linalg.norm(vector) or 1)


@lru_cache(maxsize=1)
def load_encoder(files: ModelFiles, digest: str) -> Encoder:
    """Returns a cached encoder. `digest` is part of the cache key, so a server reloads a model whose files changed."""
    return Encoder(files)
