"""`config` and `config set`: show and change the settings, at the local, shared or global level."""

from typing import Any, NamedTuple

from agent_mem.errors import AmemError
from agent_mem.model.locations import CONFIG
from agent_mem.model.settings import (
    AUTO_SHARE_SETTING,
    JUDGE_SETTING,
    LOCAL_SETTINGS,
    REVIEW_SETTING,
    SETTINGS,
    Value,
    as_chosen,
    as_written,
    typed_value,
)
from agent_mem.store import local_files
from agent_mem.workspace.needs import is_personal_call, needs
from agent_mem.workspace.validation import one_line, refuse_secret_name
from agent_mem.workspace.workspace import Workspace


class Settings(NamedTuple):
    # The keys are dotted names. The known settings come first, followed by any other keys in the file.
    config: dict[str, Any]
    # These keys have their value from this clone's own settings.
    local: list[str] | None = None
    # These keys have their value from the user's global settings.
    globally: list[str] | None = None


class SettingChanged(NamedTuple):
    key: str
    value: Value
    local: bool | None = None
    globally: bool | None = None
    # This is the level of review, if turning on `share.auto` set that too.
    review: str | None = None


@needs(without_project=is_personal_call)
def config(workspace: Workspace, *, local: bool = False, globally: bool = False) -> Settings:
    """Returns the value in force of every setting. With `local` or `globally`, it returns only those of that level."""
    current = workspace.config
    if _is_global(workspace, local, globally):
        return Settings(dict(current.everywhere), None, list(current.everywhere))
    if local:
        return Settings(dict(current.local), list(current.local))
    values = {key: current.values[key] for key in SETTINGS | LOCAL_SETTINGS}
    others = {key: value for key, value in current.written.items() if key not in values}
    own, everywhere = (
        [key for key in level if level[key] == values[key]] for level in (current.local, current.everywhere)
    )
    overridden = {*own, *(key for key in SETTINGS if current.written.get(key) is not None)}
    return Settings(values | others, own or None, [key for key in everywhere if key not in overridden] or None)


def _is_global(workspace: Workspace, local: bool, globally: bool) -> bool:
    if local and (globally or workspace.store.is_personal):
        raise AmemError("Give --local or --global, not both.", "--local is for this clone, --global for all projects.")
    return globally or workspace.store.is_personal


@needs(without_project=is_personal_call)
def config_set(
    workspace: Workspace, key: str, value: Value, *, local: bool = False, globally: bool = False
) -> SettingChanged:
    """Changes one setting, and keeps the comments in the config file.

    With `local`, the value holds for this clone only and overrides the shared one. With `globally`, it holds in all
    your projects that do not set it. The value "null" removes it.
    """
    globally, was_reviewed = _is_global(workspace, local, globally), workspace.is_reviewed
    if not (local or globally):
        changed = _set_shared(workspace, key, value)
    else:
        save, parsed = _set_global if globally else _set_local, _own_value(workspace, key, value)
        is_review_unset = REVIEW_SETTING not in workspace.config.everywhere | (workspace.config.local if local else {})
        # Review comes first, so that nothing is pulled unreviewed even if this is cut short.
        review = "rules" if key == AUTO_SHARE_SETTING and parsed and is_review_unset else None
        if review:
            save(workspace, REVIEW_SETTING, review)
        save(workspace, key, parsed)
        changed = SettingChanged(key, workspace.config.values[key])
        if parsed is not None:
            changed = SettingChanged(key, parsed, local or None, globally or None, review)
    if workspace.is_reviewed != was_reviewed:
        _restart_review(workspace)
    if key == "search.semantic" and changed.value and not globally:
        from agent_mem.ops.find.semantic import allow_download

        allow_download(workspace)
    _warn_if_overridden(workspace, changed)
    return changed


def _warn_if_overridden(workspace: Workspace, changed: SettingChanged) -> None:
    key, current = changed.key, workspace.config
    if key in current.local and not changed.local:
        workspace.warn(f"This clone has its own {key}. `amem config set --local {key} null` removes that.")
    elif key == "hooks.capture" and changed.value is True and not current.flag(key):
        level = "Your global settings have" if current.everywhere.get(key) is False else f"{CONFIG} has"
        workspace.warn(f"{level} {key}: false, which wins at any level.")
    elif changed.globally and current.values[key] != changed.value:
        workspace.warn(f"This project's {CONFIG} sets {key} too, and wins here.")


def _restart_review(workspace: Workspace) -> None:
    """Drops the approvals. If review is now on, all that the store holds is approved."""
    from agent_mem.index.approvals import delete_approvals
    from agent_mem.workspace.review.held import comparing

    with workspace.locked():
        delete_approvals(workspace.store)
        if workspace.is_reviewed:
            with comparing(workspace, starts_now=True):
                pass


def _set_shared(workspace: Workspace, key: str, given: Value) -> SettingChanged:
    if key in LOCAL_SETTINGS:
        hint = f"Run `amem config set --local {key} VALUE`, or with --global for all your projects."
        raise AmemError(f"{key} cannot be set for the whole team.", hint)
    value = typed_value(key, one_line(workspace, str(given), "value"))
    _write(workspace, key, None if value == "null" else value)
    return SettingChanged(key, value)


def _write(workspace: Workspace, key: str, value: Value | None) -> None:
    from agent_mem.model.markdown.config_text import with_values
    from agent_mem.workspace.transaction import changing

    with changing(workspace, "config") as change:
        change.subject = f"config: {key} = {as_written(value)}"
        text = with_values(change.draft.text(CONFIG), {key: value})
        change.draft.write(CONFIG, as_chosen(text, key) if key in workspace.config.everywhere else text)


def _own_value(workspace: Workspace, key: str, given: Value) -> Value | None:
    """Validates a value for the local or the global level. None means that the setting is to be removed."""
    text = refuse_secret_name(str(given).strip(), "value")
    if key not in SETTINGS | LOCAL_SETTINGS:
        known = ", ".join(SETTINGS | LOCAL_SETTINGS)
        raise AmemError(f"There is no local setting {key[:80]!r}.", f"The settings are: {known}.")
    if workspace.config.local_problem:
        raise AmemError(workspace.config.local_problem, "Nothing was changed.")
    is_removal = text in ("null", "") or (key == JUDGE_SETTING and text.lower() in ("off", "false", "none"))
    return None if is_removal else typed_value(key, text)


def _set_global(workspace: Workspace, key: str, value: Value | None) -> None:
    from agent_mem.workspace.personal.opening import personal_workspace
    from agent_mem.workspace.personal.outbox import require_writable

    _write(require_writable(personal_workspace(workspace)), key, value)
    workspace.files_changed()


def _set_local(workspace: Workspace, key: str, value: Value | None) -> None:
    from agent_mem.store.project.review_level import save_level_of_clone
    from agent_mem.store.trust import TRUSTED_SETTINGS, grant_trust, revoke_trust

    store = workspace.store
    with workspace.locked():
        if subject := TRUSTED_SETTINGS.get(key):
            revoke_trust(store, subject) if value is None else grant_trust(store, subject, str(value))
        if key == REVIEW_SETTING:
            save_level_of_clone(store, str(value or ""))
        saved = store.load_local(local_files.SETTINGS) | {key: value}
        store.save_local(local_files.SETTINGS, {name: kept for name, kept in saved.items() if kept is not None})
        workspace.files_changed()
