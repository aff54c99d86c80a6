class AmemError(Exception):
    """An expected failure: the message names the cause, and the hint says what to do next."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint
