"""Fetching from and sending to a git server, over any of its protocols."""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from tempfile import SpooledTemporaryFile
from typing import TypeVar
from urllib.parse import unquote, urlsplit

from dulwich.client import GitClient, TCPGitClient
from dulwich.object_store import ObjectStoreGraphWalker
from dulwich.objects import ZERO_SHA, ObjectID
from dulwich.pack import UnpackedObject
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo

from agent_mem.errors import AmemError
from agent_mem.store.history.objects import object_id, retry_on_stale_lock
from agent_mem.store.remote.failures import quoted
from agent_mem.store.remote.heads import BRANCHES, RemoteHead, choose_head
from agent_mem.store.remote.objects import ancestors, is_whole, missing_objects, whole_tips
from agent_mem.store.remote.programs import silence_limit
from agent_mem.store.remote.urls import scheme_of, shown_url

Result = TypeVar("Result")

_MOST_HAVES = 256
_LOST_RACE = r"\.lock': File exists|is at \w+ but expected|reference already exists|incorrect old value"


def _talk(repo: Repo, url: str, exchange: Callable[[GitClient, str], Result]) -> Result:
    if scheme_of(url) == "git":
        parts = urlsplit(url)
        return exchange(TCPGitClient(parts.hostname or "", parts.port, timeout=silence_limit()), unquote(parts.path))
    if scheme_of(url) in ("http", "https"):
        from agent_mem.store.remote import http

        return http.talk(repo, url, exchange)
    from agent_mem.store.remote import ssh

    return ssh.talk(repo, url, exchange)


def fetch(repo: Repo, url: str, known: str) -> RemoteHead:
    return _talk(repo, url, lambda client, path: _fetch(repo, client, path, known))


def _fetch(repo: Repo, client: GitClient, path: str, known: str) -> RemoteHead:
    tips = whole_tips(repo, known)
    chosen: list[RemoteHead] = []

    def wants(refs: Mapping[Ref, ObjectID], depth: int | None = None) -> list[ObjectID]:
        # dulwich tells where HEAD points only afterwards, but any branch at its commit needs the same objects.
        at_head = (ref for ref, name in refs.items() if ref.startswith(BRANCHES) and name == refs.get(HEADREF))
        chosen.append(choose_head(refs, next(at_head, b"")))
        commit = object_id(chosen[0].commit)
        return [] if chosen[0].commit in ("", known) or is_whole(repo, commit, tips) else [commit]

    haves = ObjectStoreGraphWalker(islice(ancestors(repo, tips), _MOST_HAVES), lambda name: [])
    with SpooledTemporaryFile(max_size=2**24) as pack:
        answer = client.fetch_pack(path.encode(), wants, haves, pack.write, ref_prefix=[HEADREF, BRANCHES])
        if answer.object_format not in (None, "sha1"):
            raise AmemError("The remote does not use SHA-1 object names.", "Use a repository in git's default format.")

        def add_pack() -> None:
            pack.seek(0)
            repo.object_store.add_thin_pack(pack.read, None)

        if pack.tell():
            retry_on_stale_lock(add_pack)
            missing_objects(repo, repo, object_id(chosen[0].commit), tips)
    if default := answer.symrefs.get(HEADREF):
        head = choose_head(answer.refs, default)
        if head.commit == chosen[0].commit:
            return head
    return chosen[0]


def send(repo: Repo, url: str, head: RemoteHead, commit: str) -> bool:
    """The server swaps only if the branch is still where it said, and we ask only if that is `head.commit`."""
    expected = object_id(head.commit) or ZERO_SHA

    def pack(*_: object, ofs_delta: bool = False, **__: object) -> tuple[int, Iterator[UnpackedObject]]:
        haves = {expected} if head.commit and expected in repo.object_store else set()
        return repo.generate_pack_data(haves, {object_id(commit)}, ofs_delta=ofs_delta)

    def exchange(client: GitClient, path: str) -> bool:
        said: list[bytes] = []
        unmoved: list[bool] = []

        def update(refs: dict[Ref, ObjectID]) -> dict[Ref, ObjectID]:
            unmoved.append(refs.get(head.ref, ZERO_SHA) == expected)
            return {head.ref: object_id(commit)} if unmoved[0] else {}

        answer = client.send_pack(os.fsencode(path), update, pack, progress=said.append)
        refusal = (answer.ref_status or {}).get(head.ref)
        if not refusal:
            return unmoved[0]
        reason = f"{refusal}: {b''.join(said).decode(errors='replace')}".strip().removesuffix(":")
        # Servers word a lost race in many ways, so look as well.
        if re.search(_LOST_RACE, reason) or (client.get_refs(path.encode()).refs.get(head.ref) or ZERO_SHA) != expected:
            return False
        raise AmemError(
            f"{shown_url(url)} refused the update of {head.branch}: {quoted(reason, url)}.",
            "Ask whoever runs the remote to allow it, or use another remote.",
        )

    return _talk(repo, url, exchange)
