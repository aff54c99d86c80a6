"""`config` and `config set`: show and change the store's settings."""

from typing import Any, NamedTuple

from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import SETTINGS, Value, typed_value
from agent_mem.workspace.validation import one_line
from agent_mem.workspace.workspace import Workspace


class Settings(NamedTuple):
    # The keys are dotted names. The known settings come first, followed by any other keys in the file.
    config: dict[str, Any]


class SettingChanged(NamedTuple):
    key: str
    value: Value


def config(workspace: Workspace) -> Settings:
    """Returns the current value of every setting."""
    values = {key: workspace.config.values[key] for key in SETTINGS}
    return Settings(values | {key: value for key, value in workspace.config.written.items() if key not in values})


def config_set(workspace: Workspace, key: str, value: Value) -> SettingChanged:
    """Changes one setting, and keeps the comments in the config file."""
    from agent_mem.model.markdown.config_text import with_values
    from agent_mem.workspace.transaction import changing

    value = typed_value(key, one_line(workspace, str(value), "value"))
    with changing(workspace, "config") as change:
        change.subject = f"config: {key} = {str(value).lower() if isinstance(value, bool) else value}"
        change.draft.write(CONFIG, with_values(change.draft.text(CONFIG), {key: None if value == "null" else value}))
    if key == "search.semantic" and value:
        from agent_mem.ops.find.semantic import allow_download

        allow_download(workspace)
    return SettingChanged(key, value)
