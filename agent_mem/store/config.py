"""The settings in force: this clone's own, over those of the shared `config.yaml`.

Parsed YAML is cached, since loading the parser costs more than most commands.
"""

import json
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import FORMAT, JUDGE_SETTING, LOCAL_SETTINGS, OLD_SETTINGS, SETTINGS, Value, typed_value
from agent_mem.store import disk, local_files
from agent_mem.store.store import Store
from agent_mem.version import __version__


class NewerFormatError(AmemError):
    pass


class Config:
    def __init__(self, written: dict[str, Any], local: dict[str, Value] | None = None) -> None:
        self.written = written
        self.local = local or {}
        self.local_problem = ""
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
        is_capture_allowed = self.flag("hooks.capture")
        self.values |= {key: setting.default for key, setting in LOCAL_SETTINGS.items()} | self.local
        # Whoever turned capture off, at any level, meant that nothing is kept.
        self.values["hooks.capture"] = is_capture_allowed and self.flag("hooks.capture")

    @property
    def uses_graph(self) -> bool:
        return self.values["memory.backend"] == "graphiti"

    def flag(self, key: str) -> bool:
        return bool(self.values[key])

    def number(self, key: str) -> int:
        """Returns a numeric setting. As in the npm tool, 0 means the default of a shared one."""
        return int(self.values[key] or (SETTINGS[key].default if key in SETTINGS else 0))

    def text(self, key: str) -> str:
        return str(self.values[key])


def parse_config(text: str) -> dict[str, Any]:
    """Parses the YAML into dotted keys, with values that the JSON cache can hold."""
    from agent_mem.model.markdown.config_text import read_values

    values = read_values(text)
    return {key: value if isinstance(value, int | str | None) else str(value) for key, value in values.items()}


def load_config(store: Store) -> Config:
    text = store.text(CONFIG)
    written = store.cached(local_files.CONFIG, text, lambda: parse_config(text)) if text else {}
    return with_local_settings(store, written)


def with_local_settings(store: Store, written: dict[str, Any]) -> Config:
    try:
        return Config(written, _local_settings(store))
    except (AmemError, ValueError, AttributeError, RecursionError):
        # The file may have turned capture off, and that must not be undone by a slip in it.
        config = Config(written, {"hooks.capture": False})
        config.local_problem = (
            f".context/.local/{local_files.SETTINGS} is not valid, so hooks keep nothing. Mend it or delete it."
        )
        return config


def _local_settings(store: Store) -> dict[str, Value]:
    """Returns this clone's settings. A judge is a command, so it counts only if this user chose it here."""
    saved = json.loads(disk.read_bytes(store.local(local_files.SETTINGS)) or b"{}")
    values = {key: typed_value(key, value) for key, value in saved.items() if key in SETTINGS | LOCAL_SETTINGS}
    if judge := values.get(JUDGE_SETTING):
        from agent_mem.store.trust import JUDGE, is_trusted

        if not is_trusted(store, JUDGE, str(judge)):
            del values[JUDGE_SETTING]
    return values
