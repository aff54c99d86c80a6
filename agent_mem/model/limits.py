"""Size limits. Larger input is refused early, before anything is changed."""

from agent_mem.errors import AmemError

KIB = 1024
MIB = 1024 * KIB

ENTRY_BYTES = 64 * KIB
CONFIG_BYTES = 64 * KIB
FILE_BYTES = 64 * MIB
# A file of this size takes no new entries. The rest of the limit is room for edits, merges and archiving.
FULL_FILE_BYTES = 32 * MIB
HOOK_PAYLOAD_BYTES = 16 * MIB
IMPORT_BYTES = 256 * MIB


def check_size(what: str, size: int, limit: int, hint: str = "Split it into smaller parts.") -> None:
    """Raises an error that names `what` if `size` is over `limit`."""
    if size > limit:
        amount = f"{limit // MIB} MiB" if limit >= MIB else f"{limit // KIB} KiB"
        raise AmemError(f"{what} is over the limit of {amount}.", hint)
