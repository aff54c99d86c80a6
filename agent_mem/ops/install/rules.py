"""Plans amem's blocks in rule files: which files get one, and whether it has the full content or points to another."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from agent_mem.clients.client import AGENTS_MD, Client, RuleFile
from agent_mem.errors import AmemError
from agent_mem.model.agent_files import rule_text
from agent_mem.model.agent_files.block_parser import parse_block
from agent_mem.model.agent_files.managed_block import BEGIN, END, find_block, with_block, without_block
from agent_mem.model.agent_files.npm_rules import without_generated, without_generated_rule
from agent_mem.model.agent_files.pinned_lines import checksums_of
from agent_mem.model.agent_files.rule_text import IMPORT_LINE, BlockContent, imports_agents_md
from agent_mem.model.encoding import plain
from agent_mem.model.markdown.front_matter import without_front_matter
from agent_mem.ops.install.adjust_content import adjust_content, record_block
from agent_mem.ops.install.edits import Edits, Part
from agent_mem.ops.install.loaded_rules import rule_file_text
from agent_mem.ops.install.pinned_history import pinned_history
from agent_mem.ops.install.rule_content import rule_content
from agent_mem.ops.install.scoped_rules import gets_scoped_rule, plan_scoped_rules, remove_scoped_rules
from agent_mem.ops.install.select_clients import every_client
from agent_mem.store.recognition import is_store

# A block is sent with every request, so its size is capped. It gets the minimum even if the user's own text already
# fills the agent's limit.
_MAX_BYTES, _MIN_BYTES = 16_000, 4_000
_FRAME_BYTES = len(BEGIN + END + IMPORT_LINE) + 20

# Each of these files is read by these agents only if there is no AGENTS.md.
_AFTER_AGENTS_MD = {"CLAUDE.md": "OpenCode and Zed", "CONTEXT.md": "OpenCode"}


class Target(NamedTuple):
    """A client's rule file, in which amem can keep a block."""

    client: Client
    file: RuleFile

    @property
    def part(self) -> Part:
        return Part("block", self.file.path, self._strip)

    def _strip(self, text: str) -> str | None:
        """Returns the text without the block, or None if only the header that amem wrote would be left."""
        rest = without_block(text, self.file.path)
        return None if rest != text and plain(rest) == self.file.header else rest


def targets_of(clients: Sequence[Client]) -> list[Target]:
    """Returns the clients' rule files. AGENTS.md comes first, because the others may point to it."""
    targets = (Target(_with_scoped_folder(client, file), file) for client in clients for file in client.rules.files)
    return sorted(targets, key=lambda target: target.file.path != AGENTS_MD)


def _with_scoped_folder(client: Client, file: RuleFile) -> Client:
    if not (file.scoped_folder and (scoped := client.rules.scoped)):
        return client
    return client._replace(rules=client.rules._replace(scoped=scoped._replace(folder=file.scoped_folder)))


def targets_in_use(edits: Edits, clients: Sequence[Client]) -> list[Target]:
    """Returns the clients' rule files, without another client's file that they do not read in this project."""
    return [
        target for target in targets_of(clients) if not (target.file.is_borrowed and _is_hidden(edits, target.file))
    ]


def _is_hidden(edits: Edits, file: RuleFile) -> bool:
    return bool(file.unless) and edits.exists(file.unless)


def wanted_targets(edits: Edits, clients: Sequence[Client]) -> list[Target]:
    """Returns the clients' rule files that should have a block and are safe to write."""
    return [
        Target(client, file)
        for client, file in targets_of(clients)
        if _suits_mode(edits, client, file) and _needs_block(edits, client, file) and edits.may_write(file.path)
    ]


def _suits_mode(edits: Edits, client: Client, file: RuleFile) -> bool:
    """Whether the file is of the right kind: the client's personal one in local mode, if it has one."""
    return file.is_personal == (edits.is_local and any(other.is_personal for other in client.rules.files))


def _needs_block(edits: Edits, client: Client, file: RuleFile) -> bool:
    if _hides_agents_md(edits, file):
        return False
    if file.instead_of:
        return not _needs_block(edits, client, next(one for one in client.rules.files if one.path == file.instead_of))
    if _is_hidden(edits, file):
        if file.is_borrowed:
            return False
        # The npm tool wrote to both files. If its text is still in this one, a block must replace it or it goes stale.
        with suppress(AmemError):
            text = edits.read(file.path) or ""
            return without_generated(text) != text
        return False
    return not file.where or edits.exists(file.where)


def _hides_agents_md(edits: Edits, file: RuleFile) -> bool:
    """Whether the file has nothing of the user's, and would keep Zed from an AGENTS.md that has."""
    if not file.precedes_agents_md or edits.resolve(file.path) == edits.resolve(AGENTS_MD):
        return False
    with suppress(AmemError, OSError):
        return _has_users_text(edits, AGENTS_MD) and not _has_users_text(edits, file.path)
    return False


def _has_users_text(edits: Edits, path: str) -> bool:
    if edits.leads_outside(path):
        return edits.exists(path)
    return bool(plain(without_generated(without_block(edits.read(path) or "", path))).strip())


def hiding_agents_md(edits: Edits) -> list[Target]:
    """Returns the files with amem's block that `sync` would delete, because they only hide AGENTS.md."""
    targets = (target for target in targets_of(every_client()) if _hides_agents_md(edits, target.file))
    return [target for target in targets if edits.seems_to_have(target.part) and edits.may_write(target.file.path)]


def _warn_of_hidden_rules(edits: Edits, file: RuleFile) -> None:
    """Warns if a new file comes before one of the user's, in an agent that reads only the first that it finds."""
    later = _AFTER_AGENTS_MD if file.path == AGENTS_MD else {}
    if file.precedes_agents_md:
        later = dict.fromkeys(("AGENT.md", "CLAUDE.md"), "Zed")
    for path, readers in later.items():
        with suppress(AmemError, OSError):
            if _has_users_text(edits, path):
                edits.workspace.warn(f"{readers} would read the new {file.path} instead of your {path}.")


def _uncover_agents_md(edits: Edits, client: Client) -> None:
    """Plans to delete the client's files that only hide AGENTS.md. A block moves to the file that takes its place."""
    for target in targets_of([client]):
        path = target.file.path
        if not (_hides_agents_md(edits, target.file) and edits.read(path) and edits.may_write(path)):
            continue
        body, successors = _present_body(edits, path), wanted_targets(edits, [client])
        if body and successors and not edits.exists((new := successors[0]).file.path):
            # The block may have memory of the team's that this store lacks.
            edits.put(new.part, with_block(new.file.header, body, new.file.path))
        if not body:
            edits.back_up(path)
        edits.remove(target.part)
        edits.write(path, None)


def _existing_targets(edits: Edits) -> list[Target]:
    """Returns the rule files that already have a block. Warns about each one that is damaged or unreadable."""
    found = []
    for target in targets_of(every_client()):
        try:
            if edits.has(target.part):
                found.append(target)
        except AmemError as error:
            edits.workspace.warn(f"{error} {error.hint} It is left alone.")
    return found


def can_take_rules(edits: Edits, client: Client) -> bool:
    """Whether the client's rule files are readable and undamaged. It only warns where `sync` would raise an error."""
    try:
        for target in wanted_targets(edits, [client]):
            find_block(edits.read(target.file.path) or "", target.file.path)
    except AmemError as error:
        edits.workspace.warn(f"{error} {error.hint} It is left alone.")
        return False
    return True


def plan_rules(edits: Edits, clients: Sequence[Client] = ()) -> None:
    """Plans the blocks for `clients`. Existing blocks are updated too, because one block may point to another."""
    for client in clients:
        _uncover_agents_md(edits, client)
    wanted = wanted_targets(edits, clients)
    chosen = {target.file.path for target in (*wanted, *_existing_targets(edits))}
    if not chosen:
        return
    content = rule_content(edits.workspace)
    # A client's folder of rules is not created for an older file such as `.windsurfrules`.
    with_scoped_rules = {
        client.rules.scoped: client
        for client, file in targets_of(every_client())
        if file.path in chosen and _takes_scoped_rules(edits, client, file)
    }
    # For each file planned so far, this says whether its block has the full content rather than a pointer to it.
    is_full: dict[str, bool] = {}
    for target in targets_of(every_client()):
        file = target.file
        if file.path not in chosen or edits.resolve(file.path) in is_full:
            continue
        text = edits.read(file.path)
        if edits.is_the_teams(file.path):
            is_full[edits.resolve(file.path)] = rule_text.is_full(_present_body(edits, file.path))
            continue
        is_wanted = any(other.file.path == file.path for other in wanted)
        if text and is_wanted and not edits.has(target.part) and (rest := without_generated(text)) != text:
            edits.back_up(file.path)
            text = rest
        if text is None:
            _warn_of_hidden_rules(edits, file)
        text = text or file.header
        # A file that is a link to another client's serves both, so it keeps the scoped entries.
        is_own_file = target.client.rules.scoped in with_scoped_rules and edits.resolve(file.path) == file.path
        own_content = _without_scoped(edits, content, target.client) if is_own_file else content
        body = _body(edits, target, text, rule_text.spelled(own_content), is_full)
        is_full[edits.resolve(file.path)] = rule_text.is_full(body)
        text = with_block(text, body, file.path, on_top=bool(file.limit))
        edits.put(target.part, text)
        if file.limit and len(text.encode()) > file.limit:
            edits.workspace.warn(f"{file.path} is over {file.limit} bytes. {target.client.title} drops the rest.")
    for client in with_scoped_rules.values():
        plan_scoped_rules(edits, client, [*content.critical, *content.high])
    for client in clients:
        _remove_npm_rules(edits, client)


def _takes_scoped_rules(edits: Edits, client: Client, file: RuleFile) -> bool:
    is_main_file = file == client.rules.files[0] or bool(file.instead_of or file.scoped_folder)
    is_main_file = is_main_file or (file.is_personal and edits.is_local)
    return is_main_file and not edits.is_the_teams(file.path)


def _present_body(edits: Edits, path: str) -> str:
    block = find_block(edits.read(path) or "", path)
    return block.body if block else ""


def _without_scoped(edits: Edits, content: rule_text.Content, client: Client) -> rule_text.Content:
    """Returns the content without the entries that the client gets through its rules for certain paths."""
    critical, high = ([entry for entry in group if not gets_scoped_rule(edits, client, entry)] for group in content[1:])
    return content._replace(critical=critical, high=high)


def _body(edits: Edits, target: Target, text: str, own: BlockContent, is_full: dict[str, bool]) -> str:
    """Returns a block's text: a pointer if the client also loads a file with the full content, or else that content."""
    file = target.file
    sources, lines = _sources(edits, target, text, is_full)
    source = next((path for path in sources if is_full.get(edits.resolve(path))), None)
    adjusted = adjust_content(edits, file.path, own)
    opening, content = rule_text.usage(), adjusted.content
    # A pointer would drop the memory that only this block has.
    if source and not adjusted.unseen:
        opening, content = rule_text.pointer(source), _missing_from(edits, source, own)
    room = file.limit - len(without_block(text, file.path).encode()) - _FRAME_BYTES if file.limit else _MAX_BYTES
    memory, left_out = rule_text.fitted(content, max(_MIN_BYTES, min(_MAX_BYTES, room)), adjusted.required, opening)
    if left_out:
        edits.workspace.warn(f"{file.path} has no room for {'; '.join(left_out)}.")
    body = adjusted.body("\n\n".join((*lines, memory)))
    record_block(edits, file.path, body, own, adjusted)
    return body


def _missing_from(edits: Edits, source: str, own: BlockContent) -> BlockContent:
    """Returns the memory that a pointer to `source` must add. Only the team's file, which is not updated, lacks any."""
    if not edits.is_the_teams(source):
        return BlockContent()
    theirs = parse_block(_present_body(edits, source))
    generated = pinned_history(edits.workspace.store).generated if own.pinned else set()
    pinned = {
        path: text
        for path, text in own.pinned.items()
        if not checksums_of(path, text) <= generated | checksums_of(path, theirs.pinned.get(path, ""))
    }
    return BlockContent(pinned, {name: line for name, line in own.entries.items() if theirs.entries.get(name) != line})


def _sources(edits: Edits, target: Target, text: str, is_full: dict[str, bool]) -> tuple[list[str], list[str]]:
    """Returns the rule files that the client loads together with this one, and the imports that its block needs."""
    rules, file = target.client.rules, target.file
    sources = [*rules.also_reads, *(other.path for other in rules.files if not file.is_override)]
    if rules.has_imports and edits.exists(AGENTS_MD) and edits.resolve(AGENTS_MD) != edits.resolve(file.path):
        if imports_agents_md(without_block(text, file.path)) or (file.is_personal and _others_import(edits, target)):
            return [*sources, AGENTS_MD], []
        if _should_import_agents_md(edits, target, text, is_full.get(edits.resolve(AGENTS_MD), False)):
            return [*sources, AGENTS_MD], [IMPORT_LINE]
    return sources, []


def _others_import(edits: Edits, target: Target) -> bool:
    """Whether another rule file of the client imports AGENTS.md."""
    paths = (file.path for file in target.client.rules.files if file != target.file)
    return any(imports_agents_md(rule_file_text(edits.workspace, path)) for path in paths)


def _should_import_agents_md(edits: Edits, target: Target, text: str, agents_md_is_full: bool) -> bool:
    """Whether the block should import AGENTS.md.

    amem adds no import if the user has written in both files, because they chose which agent reads which.
    """
    path = target.file.path
    block = find_block(text, path)
    is_all_ours = not plain(without_block(text, path)).strip()
    hiding = target.client.rules.hides_agents_md
    would_hide_it = bool(hiding and (is_all_ours or (block and imports_agents_md(block.body))))
    if target.file.is_personal:
        # The client must load AGENTS.md exactly if it would without this block.
        return would_hide_it and not any(edits.exists(other) for other in hiding if other != path)
    if would_hide_it:
        return True
    return agents_md_is_full and (is_all_ours or not without_block(edits.read(AGENTS_MD) or "", AGENTS_MD).strip())


def _remove_npm_rules(edits: Edits, client: Client) -> None:
    """Plans to remove what the npm tool generated in the client's rule folder: one rule for each pinned file."""
    folder, store = client.rules.folder, edits.workspace.store

    def source_text(path: str) -> str:
        with suppress(AmemError):
            return without_front_matter(store.text(store.checked(path))).strip()
        return ""

    absolute = os.path.join(edits.root, folder)
    if not folder or not os.path.isdir(absolute):
        return
    for name in sorted(os.listdir(absolute)):
        path = f"{folder}/{name}"
        if name.startswith("amem-") and not edits.leads_outside(path) and not edits.is_the_teams(path):
            with suppress(AmemError):
                text = edits.read(path) or ""
                if (rest := without_generated_rule(text, source_text)) != text:
                    edits.back_up(path)
                    edits.put(Part("npm", path, lambda text: text), rest)


def remove_rules(edits: Edits, targets: Sequence[Target]) -> None:
    """Plans to remove the targets' blocks, and to restore the npm tool's rules that they replaced."""
    for target in targets:
        edits.remove(target.part)
        if folder := target.client.rules.folder:
            for key in edits.ledger.repairs_under(f"npm:{folder}/"):
                path = key.removeprefix("npm:")
                edits.write(path, edits.ledger.original(key, edits.read(path)))
    for client in {target.client.rules.scoped: target.client for target in targets}.values():
        remaining = (target for target in targets_of([client]) if edits.seems_to_have(target.part))
        if not any(_takes_scoped_rules(edits, *target) for target in remaining):
            remove_scoped_rules(edits, client)
    # A block that pointed to one of the removed blocks now needs the full content itself.
    if targets and is_store(edits.workspace.store.root):
        plan_rules(edits)
