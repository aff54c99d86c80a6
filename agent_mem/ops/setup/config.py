"""`config` and `config set`: show and change the store's settings."""

from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import JUDGE_SETTING, LOCAL_SETTINGS, SETTINGS, Value, typed_value
from agent_mem.store import local_files
from agent_mem.workspace.validation import one_line, refuse_secret_name
from agent_mem.workspace.workspace import Workspace


class Settings(NamedTuple):
    # The keys are dotted names. The known settings come first, followed by any other keys in the file.
    config: dict[str, Any]
    # These keys have their value from this clone's own settings.
    local: list[str] | None = None


class SettingChanged(NamedTuple):
    key: str
    value: Value
    local: bool | None = None


def config(workspace: Workspace, *, local: bool = False) -> Settings:
    """Returns the value in force of every setting, or with `local`, only those that this clone has set."""
    current = workspace.config
    if local:
        return Settings(dict(current.local), list(current.local))
    values = {key: current.values[key] for key in SETTINGS | LOCAL_SETTINGS}
    others = {key: value for key, value in current.written.items() if key not in values}
    return Settings(values | others, [key for key, value in current.local.items() if value == values[key]] or None)


def config_set(workspace: Workspace, key: str, value: Value, *, local: bool = False) -> SettingChanged:
    """Changes one setting, and keeps the comments in the config file.

    With `local`, the value holds for this clone only and overrides the shared one, until it is set to "null".
    """
    changed = _set_local(workspace, key, value) if local else _set_shared(workspace, key, value)
    if key == "search.semantic" and changed.value:
        from agent_mem.ops.find.semantic import allow_download

        allow_download(workspace)
    if key in workspace.config.local and not local:
        workspace.warn(f"This clone has its own {key}. `amem config set --local {key} null` removes that.")
    elif local and workspace.config.values[key] != changed.value and key != JUDGE_SETTING:
        workspace.warn(f"{CONFIG} has {key}: false, which wins at any level.")
    return changed


def _set_shared(workspace: Workspace, key: str, given: Value) -> SettingChanged:
    from agent_mem.model.markdown.config_text import with_values
    from agent_mem.workspace.transaction import changing

    if key in LOCAL_SETTINGS:
        raise AmemError(f"{key} cannot be set for the whole team.", f"Run `amem config set --local {key} VALUE`.")
    value = typed_value(key, one_line(workspace, str(given), "value"))
    with changing(workspace, "config") as change:
        change.subject = f"config: {key} = {str(value).lower() if isinstance(value, bool) else value}"
        change.draft.write(CONFIG, with_values(change.draft.text(CONFIG), {key: None if value == "null" else value}))
    return SettingChanged(key, value)


def _set_local(workspace: Workspace, key: str, given: Value) -> SettingChanged:
    from agent_mem.store.trust import JUDGE, grant_trust, revoke_trust

    store, text = workspace.store, refuse_secret_name(str(given).strip(), "value")
    if key not in SETTINGS | LOCAL_SETTINGS:
        known = ", ".join(SETTINGS | LOCAL_SETTINGS)
        raise AmemError(f"There is no local setting {key[:80]!r}.", f"The settings are: {known}.")
    if workspace.config.local_problem:
        raise AmemError(workspace.config.local_problem, "Nothing was changed.")
    is_removal = text in ("null", "") or (key == JUDGE_SETTING and text.lower() in ("off", "false", "none"))
    value = None if is_removal else typed_value(key, text)
    with workspace.locked():
        if key == JUDGE_SETTING:
            revoke_trust(store, JUDGE) if is_removal else grant_trust(store, JUDGE, text)
        saved = store.load_local(local_files.SETTINGS) | {key: value}
        store.save_local(local_files.SETTINGS, {name: kept for name, kept in saved.items() if kept is not None})
        workspace.files_changed()
    return SettingChanged(key, workspace.config.values[key]) if value is None else SettingChanged(key, value, True)
