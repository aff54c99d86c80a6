"""An option, declared once. click reads the declaration, and so does the plain parser, which runs without click."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    import click

Function = TypeVar("Function", bound=Callable[..., Any])


class Option:
    """This is also a decorator for a click command. It is a plain class, since a named tuple slows every start."""

    def __init__(
        self,
        *words: str,
        help: str = "",
        metavar: str | None = None,
        default: object = None,
        is_flag: bool = False,
        minimum: int | None = None,
        choices: Sequence[str] = (),
        respell: Callable[[str], str] | None = None,
        split: Callable[[Sequence[str]], tuple[str, ...]] | None = None,
    ) -> None:
        """`words` are its flags, and its name unless that follows from the first long flag.

        With a `minimum` the value is a whole number. `respell` turns another spelling into one of the `choices`. With
        `split` the option can be repeated, and that function makes one tuple of all its values.
        """
        self.flags = [word for word in words if word.startswith("-")]
        names = [word for word in words if word not in self.flags] or [flag for flag in self.flags if flag[1] == "-"]
        self.name = names[0].lstrip("-").replace("-", "_")
        self.help, self.metavar, self.default, self.is_flag = help, metavar, default, is_flag
        self.minimum, self.choices, self.respell, self.split = minimum, choices, respell, split

    def value_of(self, given: Sequence[str]) -> object:
        """Returns the value, given what followed each use of the option. Raises ValueError unless that is plain."""
        if self.split:
            return self.split(given)
        if not given:
            return False if self.is_flag else self.default
        (text,) = given
        if self.is_flag:
            return True
        if self.choices:
            return self.choices[self.choices.index(self.respell(text) if self.respell else text)]
        if self.minimum is not None and int(text) < self.minimum:
            raise ValueError(text)
        return text if self.minimum is None else int(text)

    def for_click(self, **settings: Any) -> "click.Option":
        import click

        if self.split:
            settings |= {"multiple": True, "callback": lambda context, option, values: self.value_of(values)}
        elif self.is_flag:
            settings["is_flag"] = True
        elif self.default is not None:
            settings["default"] = self.default
        if self.minimum is not None:
            settings["type"] = click.IntRange(min=self.minimum)
        elif self.choices:
            from agent_mem.cli.choices import Respelled

            settings["type"] = Respelled(self.choices, self.respell) if self.respell else click.Choice(self.choices)
        return click.Option([*self.flags, self.name], help=self.help, metavar=self.metavar, **settings)

    def __call__(self, function: Function) -> Function:
        # click's own decorators collect a command's parameters in this attribute, the last one first.
        function.__dict__.setdefault("__click_params__", []).append(self.for_click())
        return function


class Options(tuple[Option, ...]):
    """Several options, which also work as one decorator."""

    def __call__(self, function: Function) -> Function:
        for option in reversed(self):
            option(function)
        return function
