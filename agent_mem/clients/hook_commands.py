"""The command lines that run a hook, for each set of shells that an agent may use.

Each passes on its standard input, and is harmless for a teammate who has no amem. `{}` stands for amem's own call.
"""

# This works in sh, cmd and PowerShell 7, but `||` is a syntax error in Windows PowerShell 5.1.
OR_EXIT = "{} || exit 0"
SH = "{} 2>/dev/null || exit 0"
POWERSHELL = "try {{ {} }} catch {{}}; exit 0"
# sh reads the backticks as an empty command, and all from the last `#` as a comment. PowerShell skips `<# ... #>`, and
# gives amem a `#`, which it ignores. Without amem neither shell prints anything, which Gemini would show.
SH_OR_POWERSHELL = "{} `# <#` 2>/dev/null; exit 0 #>; trap {{ continue }}; exit 0"
# Cursor puts the payload after the line as a here-document in sh, and before it as a pipe in PowerShell. So the line
# must be a single command. Only exit code 2 would stop Cursor, and a missing program does not give that.
SINGLE_COMMAND = "{} `# <#` 2>/dev/null `#>` --"

# A command in any of these forms is amem's own, which `install` may update and `uninstall` removes.
EVERY_FORM = ("{}", OR_EXIT, SH, POWERSHELL, SH_OR_POWERSHELL, SINGLE_COMMAND)
