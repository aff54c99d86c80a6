"""The errors that amem expects. Every front end shows them without a traceback."""


class AmemError(Exception):
    """An expected failure: the message names the cause, and the hint says what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


class DamagedHistoryError(AmemError):
    """The store's git history is damaged, but the memory files are not."""

    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The store's history is damaged ({cause}). The memory files are not affected.",
            "`amem doctor --fix` repairs it.",
        )
