// The commands that the page offers for copying.

const posixQuote = (word) => (/^[\w@%+:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'"'"'`)}'`);
// PowerShell also ends a string at a curly single quote.
const powerShellQuote = (word) => (/^[\w:./-]+$/.test(word) ? word : `'${word.replace(/['‘’‚‛]/g, "$&$&")}'`);
const shellQuote = data.powershell ? powerShellQuote : posixQuote;
const EDITOR = data.powershell ? "notepad" : "${EDITOR:-vi}";

// Returns an amem command line. It names the project's folder, unless the page is for others. If the store has several
// branches it names one, because the current branch may change before the user runs it.
function amem(words, branch) {
  const store = data.is_global ? ["--global"] : data.folder ? ["-C", data.folder] : [];
  const where = branch && data.branches.length > 1 ? ["--branch", branch] : [];
  return ["amem", ...store, ...words, ...where].map(shellQuote).join(" ");
}

const editorFor = (path) => EDITOR + " " + shellQuote(`${data.folder ?? "."}/.context/${path}`);

// Returns a command line with its purpose and a Copy button. Without a clipboard, the button only selects the line.
function command(purpose, line) {
  const code = element("code", {}, line);
  const button = element("button", { type: "button", "aria-label": `Copy: ${line}`, click: copy }, "Copy");
  async function copy() {
    getSelection().selectAllChildren(code);
    const outcome = await navigator.clipboard?.writeText(line).then(
      () => "Copied",
      () => null,
    );
    button.textContent = outcome ?? "Selected";
    byId("announcement").textContent = `${button.textContent}: ${line}`;
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
  const where =
    !data.folder && element("span.quiet.where", {}, "Run it in the top folder of ", fact(data.project), ".");
  return element("div.command", {}, element("span.quiet", {}, purpose), code, button, where);
}
