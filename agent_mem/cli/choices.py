"""A choice that accepts other spellings, such as the plural or the first letter."""

from collections.abc import Callable, Sequence
from typing import Any

import click


class Respelled(click.Choice[str]):
    def __init__(self, choices: Sequence[str], respell: Callable[[str], str]) -> None:
        super().__init__(choices, case_sensitive=False)
        self._respell = respell

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(self._respell(value), param, ctx)
