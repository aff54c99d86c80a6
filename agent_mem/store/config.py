"""The store's settings. Parsed YAML is cached, since loading the parser costs more than most commands."""

from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import FORMAT, OLD_SETTINGS, SETTINGS, Value, typed_value
from agent_mem.store import local_files
from agent_mem.store.store import Store
from agent_mem.version import __version__


class NewerFormatError(AmemError):
    pass


class Config:
    def __init__(self, written: dict[str, Any]) -> None:
        self.written = written
        self.problems: list[str] = []
        self.values: dict[str, Value] = {}
        store_format = written.get("format") or FORMAT
        if str(store_format) != str(FORMAT):
            raise NewerFormatError(
                f"This store has format {store_format}, and amem {__version__} reads format {FORMAT}.",
                "Upgrade amem to open it.",
            )
        for key, setting in (SETTINGS | {"branch": OLD_SETTINGS["branch"]}).items():
            self.values[key] = setting.default
            if written.get(key) is not None:
                try:
                    self.values[key] = typed_value(key, written[key])
                except AmemError as error:
                    self.problems.append(f"{CONFIG}: {error} {error.hint}")

    @property
    def uses_graph(self) -> bool:
        return self.values["memory.backend"] == "graphiti"

    def flag(self, key: str) -> bool:
        return bool(self.values[key])

    def number(self, key: str) -> int:
        """Returns a numeric setting. As in the npm tool, 0 means the default."""
        return int(self.values[key] or SETTINGS[key].default)

    def text(self, key: str) -> str:
        return str(self.values[key])


def parse_config(text: str) -> dict[str, Any]:
    """Parses the YAML into dotted keys, with values that the JSON cache can hold."""
    from agent_mem.model.markdown.config_text import read_values

    values = read_values(text)
    return {key: value if isinstance(value, int | str | None) else str(value) for key, value in values.items()}


def load_config(store: Store) -> Config:
    text = store.text(CONFIG)
    return Config(store.cached(local_files.CONFIG, text, lambda: parse_config(text)) if text else {})
