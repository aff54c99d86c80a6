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
    # Is called in the same way, and says whether the personal store will do in a folder that has no store.
    without_project: Callable[..., bool] = lambda *args, **kwargs: False
    # If this is set, the operation cannot be pointed at the personal store, and this says why.
    project_only: str = ""
    # Whether the operation makes the store if there is none.
    makes_store: bool = False


def needs(
    *,
    recovery: bool = True,
    valid_config: bool | Callable[..., bool] = True,
    without_project: bool | Callable[..., bool] = False,
    project_only: str = "",
    makes_store: bool = False,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Declares where an operation differs from the usual `Needs`."""
    declared = Needs(recovery, _as_test(valid_config), _as_test(without_project), project_only, makes_store)

    def declare(operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        operation.needs = declared  # type: ignore[attr-defined]
        return operation

    return declare


def _as_test(given: bool | Callable[..., bool]) -> Callable[..., bool]:
    return given if callable(given) else lambda *args, **kwargs: given


def is_personal_call(*args: object, **kwargs: object) -> bool:
    """Whether an operation was asked to write to the personal store, and so needs no project's."""
    return bool(kwargs.get("globally") or kwargs.get("private"))


def needs_of(operation: object) -> Needs:
    return getattr(operation, "needs", Needs())
