"""Recognises amem's own slash commands in a prompt, so that their instructions do not pass for the user's words."""

# For each command, this has how its text begins, and the label of its last line, which holds what the user typed.
_COMMANDS = {
    "snapshot": ("Run `amem snapshot`, and tell the user", "\nTopic:"),
    "remember": ("Save the fact below in project memory.", "\nFact:"),
    "recall": ("Answer the question below from project memory.", "\nQuestion:"),
    "forget": ("Forget the entry that is named below.", "\nEntry:"),
}
# Claude Code puts the plugin's name before each of its commands.
_PLUGIN_PREFIX = "/amem:"


def as_typed(prompt: str) -> str:
    """Returns `/NAME ARGUMENTS` for one of our commands, also if the agent has expanded it. Other text is unchanged."""
    if prompt.startswith(_PLUGIN_PREFIX):
        return f"/{prompt.removeprefix(_PLUGIN_PREFIX)}"
    for name, (opening, label) in _COMMANDS.items():
        if prompt.lstrip().startswith(opening) and label in prompt:
            return f"/{name} {prompt.partition(label)[2].strip()}".strip()
    return prompt
