"""Loads the model for semantic search. If that fails, search falls back to keywords and warns once."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.index.sources import Sources
from agent_mem.model.times import MINUTE
from agent_mem.search.semantic.model_files import (
    DEFAULT_MODEL,
    ModelFiles,
    cached_model_folder,
    download,
    files_in,
    is_hub_name,
)
from agent_mem.store import trust
from agent_mem.store.local_files import MODEL_DOWNLOAD, MODEL_WARNING
from agent_mem.store.store import Store
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.search.semantic.meaning import Meaning
    from agent_mem.search.semantic.vectors import Vectors

# A failed download is not retried at once, because offline every attempt would delay a search.
_RETRY_MINUTES = 10


@contextmanager
def reading(
    workspace: Workspace, sources: Sources, question: str, progress: Callable[[int, int], None] | None
) -> Iterator["Meaning | None"]:
    """Opens the index for reading, and yields how close each row is in meaning to the question.

    It yields None if the model is unavailable.
    """
    vectors_of = _model_or_warning(workspace)
    if not vectors_of:
        with sources.reading():
            yield None
        return
    from agent_mem.search.semantic.meaning import reading_with_meaning

    with ExitStack() as stack:
        meanings = {}
        for shift, index, scope in sources:
            # Each store keeps its own vectors, so that nothing of the personal one is left in a project.
            vectors = stack.enter_context(closing(vectors_of(index.store)))
            own = stack.enter_context(
                reading_with_meaning(index, vectors, scope, question, progress or _ignore_progress)
            )
            if own.rows_left_out and not vectors.can_be_saved:
                workspace.warn(f"The store is read-only, so {own.rows_left_out} entries are matched by words alone.")
            meanings[shift] = own
        meaning = meanings.pop(0)
        for shift, other in meanings.items():
            meaning.add(other, shift)
        yield meaning


def last_problem(workspace: Workspace) -> str:
    """Returns why the last search could not use the model, or "" if it could."""
    return str(workspace.store.load_sealed(MODEL_WARNING).get("problem", ""))


def _ignore_progress(done: int, total: int) -> None:
    pass


def _model_or_warning(workspace: Workspace) -> "Callable[[Store], Vectors] | None":
    """Returns what opens a store's vectors, or None if the model cannot be loaded. It warns only of a new problem."""
    vectors_of, problem = None, ""
    try:
        vectors_of = _load_model(workspace)
    except ImportError as error:
        problem = f"The extra `semantic` is missing ({error.name}). "
        problem += "Install '.[semantic]' from amem's clone, with pipx, uv or pip."
    except AmemError as error:
        problem = f"{error} {error.hint}"
    except OSError as error:
        problem = f"The model cannot be read: {error}."
    if problem != last_problem(workspace):
        workspace.store.save_cache(MODEL_WARNING, {"problem": problem})
        if problem:
            workspace.warn(f"Search goes by words alone for now, and says so only once. {problem}")
    return vectors_of


def _load_model(workspace: Workspace) -> "Callable[[Store], Vectors]":
    from agent_mem.search.semantic.encoder import load_encoder
    from agent_mem.search.semantic.vectors import Vectors

    # The model is not a setting, because a pulled config.yaml must not choose what this machine downloads and runs.
    model = os.environ.get("AMEM_MODEL") or DEFAULT_MODEL
    files = _hub_model_files(workspace, model) if is_hub_name(model) else files_in(model)
    if not files:
        raise AmemError(
            f"No model was found in {model}.",
            "AMEM_MODEL takes a folder, or a name on Hugging Face, that has tokenizer.json and onnx/model.onnx.",
        )
    digest = files.digest(workspace.store)
    return partial(Vectors, encoder=load_encoder(files, digest), model_digest=digest)


def _hub_model_files(workspace: Workspace, name: str) -> ModelFiles | None:
    """Returns the files of a model on Hugging Face, downloading them if that is needed and allowed.

    Success and failure are both cached, because even importing the hub's client takes longer than a search.
    """
    cached = workspace.store.load_sealed(MODEL_DOWNLOAD)
    if cached.get("name") == name:
        if "folder" in cached and (files := files_in(str(cached["folder"]))):
            return files
        if "failure" in cached and 0 <= workspace.now - cached["time"] < _RETRY_MINUTES * MINUTE:
            raise AmemError(*cached["failure"])
    try:
        folder = download(name) if _may_download(workspace) else cached_model_folder(name)
    except AmemError as error:
        failure = (str(error), f"{error.hint} It is tried again after {_RETRY_MINUTES} minutes.")
        workspace.store.save_cache(MODEL_DOWNLOAD, {"name": name, "failure": failure, "time": workspace.now})
        raise AmemError(*failure) from error
    if not folder:
        raise AmemError(
            f"search.semantic is on in this store, but you have not allowed the download of {name}.",
            "`amem config set search.semantic true` allows it.",
        )
    workspace.store.save_cache(MODEL_DOWNLOAD, {"name": name, "folder": folder})
    return files_in(folder)


def _may_download(workspace: Workspace) -> bool:
    """Whether the user has allowed the download on this machine.

    The setting `search.semantic` is not enough, because config.yaml arrives with a clone or a pull.
    """
    is_allowed_everywhere = os.environ.get("AMEM_MODEL") or workspace.config.everywhere.get("search.semantic")
    return bool(is_allowed_everywhere) or trust.is_trusted(workspace.store, trust.MODEL_DOWNLOAD, DEFAULT_MODEL)


def allow_download(workspace: Workspace) -> None:
    """Records that the user allows the default model to be downloaded for this store."""
    if not _may_download(workspace):
        trust.grant_trust(workspace.store, trust.MODEL_DOWNLOAD, DEFAULT_MODEL)
