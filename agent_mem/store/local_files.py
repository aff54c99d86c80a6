"""The names of the files in `.context/.local/`, grouped by what becomes of them in a copy of the store."""

IGNORE_RULE = ".gitignore"
# An empty file that is never changed. Its inode and change time give `Store.seal`.
SEAL = "seal"
ORIGIN = "origin.json"
LOCK, GRAPH_LOCK, INBOX_LOCK, JUDGE_LOCK = "lock", "graph-lock", "inbox-lock", "judge-lock"

HISTORY = "history"
ACTIVE_BRANCH = "active-branch.json"
SHARING = "sharing.json"
USES = "uses.sqlite"
INSTALLED, REPLACED = "installed.json", "replaced"
GRAPH, GRAPH_DELIVERY = "graph.json", "graph-delivery.json"
HEAD = "head.json"
SETTINGS = "settings.json"
APPROVALS, HIDDEN, PERSONAL_OUTBOX = "approvals.sqlite", "hidden.json", "personal-outbox.json"
MOVING = "move-unfinished"
APPROVED_INDEX, PROJECT_KEYS = "approved-index.sqlite", "project-keys.json"

INDEX, VECTORS = "index.sqlite", "vectors"
HOOK_STATE, HOOK_LOG, LAST_HOOK_FAILURE = "hooks.sqlite", "hook-errors.log", "hook-failure.json"
JOURNAL, PLAN = "journal", "journal/plan"
WRITING, APPENDING = "writing", "appending"
APPEND_LOG = "uncommitted.jsonl"
PURGE_DIGESTS = "purged.json"
NOTICES = "notices.json"
INBOX, LEARNING = "inbox.json", "learning.json"
REVIEW_PAGE, REVIEW_HISTORIES = "review.html", "review-histories.json"
REVIEW_PINNED, PAGES_ELSEWHERE = "review-pinned.json", "pages-elsewhere.json"
CONFIG, IDENTITY, LANDED, RENAMES = "config.json", "identity.json", "landed.json", "renames.json"
MODEL, MODEL_WARNING, MODEL_DOWNLOAD = "model.json", "semantic-warning.json", "semantic-download.json"
REFLECTION_DUE = "reflection-due.json"
PROJECT_REFS, BRANCH_STARTS = "project-refs.json", "branch-starts.json"
PINNED_HISTORY = "pinned-history.json"
UNPACKED, PACK_DUE = "unpacked.json", "pack-due"
REMOTE_CONTACT, REMOTE_DISTANCE = "remote-contact.json", "remote-distance.json"
AUTO_SHARE_LOCKS = {"fetch": "fetch-lock", "pull": "pull-lock", "push": "push-lock"}

# amem would act on these, or show their text, so they are removed from a copy. None holds the only copy of an entry.
NOT_FOR_COPIES = (
    *(JOURNAL, WRITING, APPEND_LOG, INDEX, VECTORS, HOOK_STATE, HOOK_LOG, f"{HOOK_LOG}.1", LAST_HOOK_FAILURE, NOTICES),
    *(REVIEW_PAGE, REVIEW_HISTORIES, CONFIG, IDENTITY, LANDED, RENAMES, MODEL, MODEL_WARNING, MODEL_DOWNLOAD, UNPACKED),
    *(PROJECT_REFS, BRANCH_STARTS, REFLECTION_DUE, INBOX, LEARNING, APPROVALS, APPROVED_INDEX, PROJECT_KEYS),
    *(PINNED_HISTORY, REMOTE_CONTACT, REMOTE_DISTANCE, REVIEW_PINNED, PAGES_ELSEWHERE),
)
# These hold no entry's text, or the purge has already erased it from them.
KEPT_BY_PURGE = (
    *(IGNORE_RULE, SEAL, ORIGIN, LOCK, GRAPH_LOCK, HISTORY, HEAD, ACTIVE_BRANCH, SHARING, USES, INSTALLED),
    *(GRAPH, GRAPH_DELIVERY, PURGE_DIGESTS, WRITING, "init-unfinished", "purge-unfinished"),
    *(SETTINGS, INBOX, INBOX_LOCK, LEARNING, JUDGE_LOCK, APPROVALS, HIDDEN, PERSONAL_OUTBOX, MOVING),
    *AUTO_SHARE_LOCKS.values(),
)


def described(names: list[str]) -> str:
    """Lists the known names for a message, and only counts the rest, since a stranger may have chosen them."""
    known = sorted({*names} & {*NOT_FOR_COPIES, *KEPT_BY_PURGE, REPLACED, APPENDING, ".local"})
    others = len({*names}) - len(known)
    return ", ".join([*known, f"{others} of unknown name"] if others else known)
