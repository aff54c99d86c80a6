"""Masking credentials on their way out. A file that was edited by hand has passed no check on the way in."""

from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

from agent_mem.model.secrets.redaction import masked
from agent_mem.workspace.records import Record

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def masks_secrets(operation: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Decorates an operation whose result quotes the store's files, so that credentials in it are masked."""

    @wraps(operation)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        result: Result = masked_value(operation(*args, **kwargs))
        return result

    return call


def masked_value(value: Any) -> Any:
    """Masks every string in a result. Records are skipped, since they are masked when they are made."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {name: masked_value(item) for name, item in value.items()}
    if isinstance(value, list | tuple) and not isinstance(value, Record):
        return getattr(value, "_make", type(value))(map(masked_value, value))
    return value
