"""Search by meaning where it can be had, and one word of warning where it cannot."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING

from agent_mem.errors import AmemError
from agent_mem.index.scope import Scope
from agent_mem.model.times import MINUTE
from agent_mem.search.semantic.model_files import (
    DEFAULT_MODEL,
    ModelFiles,
    download,
    downloaded_earlier,
    files_in,
    is_hub_name,
)
from agent_mem.store import trust
from agent_mem.store.local_files import MODEL_DOWNLOAD, MODEL_WARNING
from agent_mem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from agent_mem.search.semantic.meaning import Meaning
    from agent_mem.search.semantic.vectors import Vectors

# Without a connection, each try would hold up a search.
_MINUTES_BETWEEN_TRIES = 10


@contextmanager
def reading(
    workspace: Workspace, scope: Scope, question: str, progress: Callable[[int, int], None] | None
) -> Iterator["Meaning | None"]:
    """As `Index.reading`, with how near each row is to the question."""
    index, vectors = workspace.index, _vectors_or_warning(workspace)
    if not vectors:
        with index.reading():
            yield None
        return
    from agent_mem.search.semantic.meaning import reading_with_meaning

    with closing(vectors), reading_with_meaning(index, vectors, scope, question, progress or _unseen) as meaning:
        if meaning.rows_left_out and not vectors.can_be_saved:
            workspace.warn(f"The store is read-only, so {meaning.rows_left_out} entries are matched by words alone.")
        yield meaning


def last_problem(workspace: Workspace) -> str:
    """Why the last search went without the model, if it did."""
    return str(workspace.store.load_sealed(MODEL_WARNING).get("problem", ""))


def _unseen(done: int, total: int) -> None:
    pass


def _vectors_or_warning(workspace: Workspace) -> "Vectors | None":
    vectors, problem = None, ""
    try:
        vectors = _open_vectors(workspace)
    except ImportError as error:
        problem = f"The extra `semantic` is missing ({error.name}). In amem's clone: pip install '.[semantic]'."
    except AmemError as error:
        problem = f"{error} {error.hint}"
    except OSError as error:
        problem = f"The model cannot be read: {error}."
    if problem != last_problem(workspace):
        workspace.store.save_cache(MODEL_WARNING, {"problem": problem})
        if problem:
            workspace.warn(f"Search goes by words alone for now, and says so only once. {problem}")
    return vectors


def _open_vectors(workspace: Workspace) -> "Vectors":
    from agent_mem.search.semantic.encoder import load_encoder
    from agent_mem.search.semantic.vectors import Vectors

    # Not a setting: config.yaml arrives by pull, and must not choose what this machine fetches and runs.
    model = os.environ.get("AMEM_MODEL") or DEFAULT_MODEL
    files = _downloaded(workspace, model) if is_hub_name(model) else files_in(model)
    if not files:
        raise AmemError(
            f"No model was found in {model}.",
            "AMEM_MODEL takes a folder, or a name on Hugging Face, that has tokenizer.json and onnx/model.onnx.",
        )
    digest = files.digest(workspace.store)
    return Vectors(workspace.store, load_encoder(files, digest), digest)


def _downloaded(workspace: Workspace, name: str) -> ModelFiles | None:
    """The outcome is kept, since even importing the hub's client takes longer than a search."""
    last = workspace.store.load_sealed(MODEL_DOWNLOAD)
    if last.get("name") == name:
        if "folder" in last and (files := files_in(str(last["folder"]))):
            return files
        if "failure" in last and 0 <= workspace.now - last["time"] < _MINUTES_BETWEEN_TRIES * MINUTE:
            raise AmemError(*last["failure"])
    try:
        folder = download(name) if _may_download(workspace) else downloaded_earlier(name)
    except AmemError as error:
        failure = (str(error), f"{error.hint} It is tried again after {_MINUTES_BETWEEN_TRIES} minutes.")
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
    """The setting alone is not enough, since config.yaml comes with a clone or a pull."""
    return bool(os.environ.get("AMEM_MODEL")) or trust.is_trusted(workspace.store, trust.MODEL_DOWNLOAD, DEFAULT_MODEL)


def allow_download(workspace: Workspace) -> None:
    if not _may_download(workspace):
        trust.grant_trust(workspace.store, trust.MODEL_DOWNLOAD, DEFAULT_MODEL)
