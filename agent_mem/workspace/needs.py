"""What an operation needs from the runner. Each operation declares this once, for every front end."""

from collections.abc import Callable
from typing import NamedTuple, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


class Needs(NamedTuple):
    # False for an operation that must see the store as it was left, with nothing repaired first.
    recovery: bool = True
    # Is called with the operation's arguments, and says whether a broken config.yaml stops it.
    valid_config: Callable[..., bool] = lambda *args, **kwargs: True


def needs(
    *, recovery: bool = True, valid_config: bool | Callable[..., bool] = True
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Declares where an operation differs from the usual `Needs`."""
    declared = Needs(recovery, valid_config if callable(valid_config) else lambda *args, **kwargs: valid_config)

    def declare(operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        operation.needs = declared  # type: ignore[attr-defined]
        return operation

    return declare


def needs_of(operation: object) -> Needs:
    return getattr(operation, "needs", Needs())
