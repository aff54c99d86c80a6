"""Fetching and pushing with dulwich's own clients. This is the fallback for a machine with no git program."""

import os
from collections.abc import Callable, Iterator, Mapping
from itertools import islice
from tempfile import SpooledTemporaryFile
from urllib.parse import unquote, urlsplit

from dulwich.client import GitClient, HTTPUnauthorized, default_urllib3_manager, get_transport_and_path
from dulwich.config import StackedConfig, apply_instead_of
from dulwich.file import FileLocked
from dulwich.object_store import ObjectStoreGraphWalker
from dulwich.objects import ZERO_SHA, ObjectID
from dulwich.pack import UnpackedObject
from dulwich.refs import HEADREF, Ref
from dulwich.repo import Repo
from urllib3 import PoolManager, Retry

from agent_mem.errors import AmemError
from agent_mem.store.history.objects import object_id, retry_on_stale_lock
from agent_mem.store.remote import failures, folder
from agent_mem.store.remote.heads import BRANCHES, RemoteHead, choose_head, head_at
from agent_mem.store.remote.objects import IncompleteError, ancestors, check_complete, complete_tips, is_complete
from agent_mem.store.remote.timeout import silence_limit
from agent_mem.store.remote.urls import absolute_url, local_path, scheme_of, shown_url
from agent_mem.store.store import Store

# The most commits that are named to the remote as ones that we already have.
_MAX_HAVES = 256
# Each retry would multiply the time limit.
_ONLY_REDIRECTS = Retry(total=5, connect=False, read=False, other=0, respect_retry_after_header=False)


class _Remote:
    """dulwich's client for an address, set up from the user's own git config only."""

    def __init__(self, store: Store, url: str, *, push: bool) -> None:
        config = StackedConfig.default()
        address = absolute_url(url if local_path(url) else apply_instead_of(config, url, push), store.root)
        self.folder = folder.find_repository(local_path(address)) if local_path(address) else ""
        self.client: GitClient
        if self.folder:
            self.client, self.path = get_transport_and_path(self.folder)
            return
        is_http = scheme_of(address) in ("http", "https")
        login = urlsplit(address if is_http else "")
        self.client, self.path = get_transport_and_path(
            url,
            config,
            "push" if push else "pull",
            # Latin-1 undoes urllib3's own encoding, so that the login is sent as UTF-8, as git sends it.
            username=login.username and unquote(login.username, "latin-1"),
            password=login.password and unquote(login.password, "latin-1"),
            ssh_command=os.environ.get("GIT_SSH_COMMAND"),
            pool_manager=_http_pool(config, address) if is_http else None,
            timeout=silence_limit(),
        )
        if scheme_of(address) in ("ssh", "git"):
            self.path = unquote(self.path)


def _http_pool(config: StackedConfig, url: str) -> PoolManager:
    """Returns dulwich's usual connection pool with a time limit. Its `timeout` argument applies only to git://."""
    pool = default_urllib3_manager(config, base_url=shown_url(url), timeout=silence_limit())
    assert isinstance(pool, PoolManager)
    pool.connection_pool_kw["retries"] = _ONLY_REDIRECTS
    return pool


def _login_error(url: str) -> AmemError:
    if urlsplit(url).password:
        return failures.login_refused(url)
    return AmemError(
        f"{shown_url(url)} needs a login, and without the git program no credential helper can be asked.",
        "Install git, use an SSH address, or put the user and a token in the URL.",
    )


def fetch(store: Store, repo: Repo, url: str, ref: str, known: str, on_answer: Callable[[], None]) -> RemoteHead:
    """Implements `transfer.fetch`."""
    remote, tips = _Remote(store, url, push=False), complete_tips(repo, known)
    head = RemoteHead("", "")
    wanted: list[ObjectID] = []

    def choose_wanted(refs: Mapping[Ref, ObjectID], depth: int | None = None) -> list[ObjectID]:
        nonlocal head
        on_answer()
        # dulwich reports where HEAD points only afterwards, but any branch at HEAD's commit needs the same objects.
        at_head = (name for name, tip in refs.items() if name.startswith(BRANCHES) and tip == refs.get(HEADREF))
        head = head_at(refs, ref) if ref else choose_head(refs, next(at_head, b""))
        if head.commit not in ("", known) and not is_complete(repo, object_id(head.commit), tips):
            wanted.append(object_id(head.commit))
        return wanted

    haves = ObjectStoreGraphWalker(islice(ancestors(repo, tips), _MAX_HAVES), lambda name: [])
    prefixes = [ref.encode()] if ref else [HEADREF, BRANCHES]
    with SpooledTemporaryFile(max_size=2**24) as pack:
        try:
            answer = remote.client.fetch_pack(
                os.fsencode(remote.path), choose_wanted, haves, pack.write, ref_prefix=prefixes
            )
        except HTTPUnauthorized:
            raise _login_error(url) from None
        except KeyError as error:
            if remote.folder:
                raise IncompleteError("an object is missing") from error
            raise
        if answer.object_format not in (None, "sha1"):
            raise failures.not_sha1()

        def add_pack() -> None:
            pack.seek(0)
            repo.object_store.add_thin_pack(pack.read, None)

        if wanted:
            retry_on_stale_lock(add_pack)
            check_complete(repo, wanted[0], tips)
    if not ref and (default := answer.symrefs.get(HEADREF)):
        default_head = choose_head(answer.refs, default)
        if default_head.commit == head.commit:
            return default_head
    return head


def send(store: Store, repo: Repo, url: str, head: RemoteHead, commit: str) -> bool:
    """Implements `transfer.send`. The remote moves the branch only if it is still at the commit that it listed."""
    remote = _Remote(store, url, push=True)
    if remote.folder and folder.is_checked_out(remote.folder, head):
        raise failures.checked_out(url, head)
    path, expected = os.fsencode(remote.path), object_id(head.commit) or ZERO_SHA
    has_moved = False
    output: list[bytes] = []

    def choose_updates(refs: dict[Ref, ObjectID]) -> dict[Ref, ObjectID]:
        nonlocal has_moved
        has_moved = refs.get(head.ref, ZERO_SHA) != expected
        return {} if has_moved else {head.ref: object_id(commit)}

    def make_pack(*_: object, ofs_delta: bool = False, **__: object) -> tuple[int, Iterator[UnpackedObject]]:
        haves = {expected} if head.commit and expected in repo.object_store else set()
        return repo.generate_pack_data(haves, {object_id(commit)}, ofs_delta=ofs_delta)

    try:
        answer = remote.client.send_pack(path, choose_updates, make_pack, progress=output.append)
    except HTTPUnauthorized:
        raise _login_error(url) from None
    except FileLocked as locked:
        folder.refuse_if_abandoned(os.fsdecode(locked.lockfilename))
        return False
    reason = (answer.ref_status or {}).get(head.ref)
    if not reason:
        return not has_moved
    if details := b"".join(output).decode(errors="replace").strip():
        reason += f": {details}"
    # Servers word a lost race in many ways, so also check whether the branch has moved.
    if failures.is_lost_race(reason) or (remote.client.get_refs(path).refs.get(head.ref) or ZERO_SHA) != expected:
        return False
    raise failures.update_refused(url, head, reason)
