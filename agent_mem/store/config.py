"""The settings in force: this clone's own, over those of the shared `config.yaml`, over the user's global ones.

Parsed YAML is cached, since loading the parser costs more than most commands.
"""

import json
import os
from typing import Any

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import (
    AUTO_SHARE_SETTING,
    FORMAT,
    JUDGE_SETTING,
    LOCAL_SETTINGS,
    OLD_SETTINGS,
    REVIEW_LEVELS,
    REVIEW_SETTING,
    SETTINGS,
    TRACK_SETTINGS,
    Value,
    is_as_generated,
    typed_value,
)
from agent_mem.store import disk, local_files
from agent_mem.store.personal import has_personal_store, personal_root, personal_store
from agent_mem.store.project.review_level import level_of_clone
from agent_mem.store.store import Store
from agent_mem.version import __version__


class NewerFormatError(AmemError):
    pass


class Config:
    def __init__(
        self, written: dict[str, Any], local: dict[str, Value] | None = None, everywhere: dict[str, Value] | None = None
    ) -> None:
        self.written = written
        self.local = local or {}
        # These are the user's global settings.
        self.everywhere = everywhere or {}
        self.local_problem = ""
        self.problems: list[str] = []
        self.values: dict[str, Value] = {}
        store_format = written.get("format") or FORMAT
        if str(store_format) != str(FORMAT):
            raise NewerFormatError(
                f"This store has format {store_format}, and amem {__version__} reads format {FORMAT}.",
                "Upgrade amem to open it.",
            )
        for key, setting in (SETTINGS | TRACK_SETTINGS | {"branch": OLD_SETTINGS["branch"]}).items():
            self.values[key] = self.everywhere.get(key, setting.default)
            if written.get(key) is not None:
                try:
                    self.values[key] = typed_value(key, written[key])
                except AmemError as error:
                    self.problems.append(f"{CONFIG}: {error} {error.hint}")
        is_capture_allowed = self.flag("hooks.capture") and bool(self.everywhere.get("hooks.capture", True))
        self.values |= {key: self.everywhere.get(key, setting.default) for key, setting in LOCAL_SETTINGS.items()}
        self.values |= self.local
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
    return with_local_settings(store, _written_in(store))


def _written_in(store: Store) -> dict[str, Any]:
    text = store.text(CONFIG)
    return dict(store.cached(local_files.CONFIG, text, lambda: parse_config(text))) if text else {}


def with_local_settings(store: Store, written: dict[str, Any]) -> Config:
    """Returns the settings in force, given those of the store's `config.yaml`."""
    problem = ""
    try:
        everywhere = _global_settings(store, written)
    except AmemError as error:
        if store.is_personal:
            raise
        everywhere = _cautious_settings(store)
        problem = f"Your global settings are left out, and hooks keep nothing. In {personal_root()}: {error}"
    if everywhere and not store.is_personal:
        text = store.lenient_text(CONFIG)
        written = {
            key: value for key, value in written.items() if not (key in everywhere and is_as_generated(text, key))
        }
    try:
        local = _local_settings(store, everywhere)
    except (AmemError, ValueError, AttributeError, RecursionError):
        local = _cautious_settings(store)
        problem = f".context/.local/{local_files.SETTINGS} is not valid, so hooks keep nothing. Mend it or delete it."
    config = Config(written, local, everywhere)
    config.local_problem = problem
    return config


def _cautious_settings(store: Store) -> dict[str, Value]:
    """Returns what holds in place of a broken file. A slip in it must not turn capture on, nor review off."""
    was_reviewed = os.path.exists(store.local(local_files.APPROVALS))
    return {"hooks.capture": False, **({REVIEW_SETTING: "all"} if was_reviewed else {})}


def _global_settings(store: Store, written: dict[str, Any]) -> dict[str, Value]:
    if not store.is_personal:
        written = _written_in(personal_store(store.project)) if has_personal_store() else {}
    known = SETTINGS | LOCAL_SETTINGS
    return {key: typed_value(key, value) for key, value in written.items() if key in known and value is not None}


def _local_settings(store: Store, everywhere: dict[str, Value]) -> dict[str, Value]:
    """Returns this clone's settings.

    The file may have come with the project. So whatever runs a command, contacts a host or lowers review counts only
    if this user chose it here.
    """
    saved = json.loads(disk.read_bytes(store.local(local_files.SETTINGS)) or b"{}")
    values = {key: typed_value(key, value) for key, value in saved.items() if key in SETTINGS | LOCAL_SETTINGS}
    may_lower_review = REVIEW_SETTING in values or os.path.exists(store.local(local_files.APPROVALS))
    inherited = "" if REVIEW_SETTING in values else level_of_clone(store)
    if not (may_lower_review or inherited or values.get(JUDGE_SETTING) or values.get(AUTO_SHARE_SETTING)):
        return values
    from agent_mem.store.trust import TRUSTED_SETTINGS, trusted_among

    for key in (JUDGE_SETTING, AUTO_SHARE_SETTING):
        if values.get(key) and not trusted_among(store, TRUSTED_SETTINGS[key], [str(values[key])]):
            del values[key]
    recorded = trusted_among(store, TRUSTED_SETTINGS[REVIEW_SETTING], REVIEW_LEVELS)
    if inherited or values.get(REVIEW_SETTING, "") != recorded:
        levels = (values.get(REVIEW_SETTING), recorded, inherited, everywhere.get(REVIEW_SETTING))
        values[REVIEW_SETTING] = max(filter(None, levels), key=REVIEW_LEVELS.index)
    return values
