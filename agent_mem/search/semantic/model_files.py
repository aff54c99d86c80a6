"""Finds an embedding model in a folder, or by its name on Hugging Face."""

import os
from contextlib import suppress
from typing import NamedTuple

from agent_mem.errors import AmemError
from agent_mem.store import disk
from agent_mem.store.local_files import MODEL
from agent_mem.store.store import Store

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER = "tokenizer.json"
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    tokenizer: str
    weights: str

    def digest(self, store: Store) -> str:
        """Returns a hash of both files, so that a moved model keeps its vectors and a replaced one does not."""

        def read() -> str:
            from hashlib import file_digest

            with open(self.tokenizer, "rb") as tokenizer, open(self.weights, "rb") as weights:
                return "".join(file_digest(file, "sha256").hexdigest()[:8] for file in (tokenizer, weights))

        return str(store.cached(MODEL, repr([disk.signature(os.stat(path)) for path in self]), read))


def is_hub_name(model: str) -> bool:
    """Whether `model` is a name on Hugging Face rather than a folder."""
    # The default always means the hub's model, even if a project has a folder of that name.
    if model == DEFAULT_MODEL:
        return True
    return model.count("/") == 1 and model[0].isalnum() and ":" not in model and not os.path.isdir(model)


def files_in(folder: str) -> ModelFiles | None:
    """Returns the model's files in a folder, or None if the tokenizer or the weights are missing."""
    tokenizer, *weights = (os.path.join(os.path.expanduser(folder), name) for name in (_TOKENIZER, *_WEIGHTS))
    found = next(filter(os.path.isfile, weights), None)
    return ModelFiles(tokenizer, found) if found and os.path.isfile(tokenizer) else None


def cached_model_folder(name: str) -> str:
    """Returns the model's folder in Hugging Face's cache, or "" if it is not there. No host is contacted."""
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(name, _TOKENIZER)
    return os.path.dirname(tokenizer) if isinstance(tokenizer, str) else ""


def download(name: str) -> str:
    """Downloads a model, and returns its folder in Hugging Face's cache."""
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    try:
        folder = os.path.dirname(hf_hub_download(name, _TOKENIZER))
        for weights in _WEIGHTS:
            with suppress(EntryNotFoundError):
                hf_hub_download(name, weights)
                break
    # The library passes on the errors of its HTTP client, which have no common base class.
    except Exception as error:
        raise AmemError(
            f"The model {name} could not be downloaded ({type(error).__name__}).",
            "Check the name and the connection, or set AMEM_MODEL to a folder that has a model.",
        ) from error
    return folder
