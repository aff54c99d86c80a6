"""Whether parsing stays linear on hostile text: `python -m tests.bench.hostile [NAME...]`.

Each subject gets every shape at N and at 4N characters. Linear work takes about 4 times as long, quadratic 16.
"""

import os
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from agent_mem.errors import AmemError
from agent_mem.index.tokens import searchable
from agent_mem.model.agent_files import jsonc_edit
from agent_mem.model.agent_files.managed_block import with_block, without_block
from agent_mem.model.markdown.document import Document
from agent_mem.model.merge.file_merge import merge_file
from agent_mem.model.merge.resolve_markers import resolve_conflicts
from agent_mem.model.secrets.redaction import redact
from agent_mem.model.text.infer_kind import kind_from_wording
from agent_mem.model.text.topics import topics_of
from agent_mem.ops.review.reflect.parse import fields_of, sections_of, stale_claim
from agent_mem.ops.session.shell_words import simple_commands
from agent_mem.search.query import terms_of
from tests.harness import Project

# Four times this is just under the limit of an entry.
SMALL = 15_000
WORST_GROWTH = 9
# Seconds under which a ratio is noise.
FLOOR = 0.05
PATH = "memory/notes.md"
BULLET = "- [2026-03-06 09:45] "

UNITS = (
    *("a", "aB", "A ", "Aa ", "a.", "a/", "a-", "a_", "1", " ", "\n", "a\n", "a\n\n", "部", "\u0301", "`", '"', "'"),
    *("\\", '\\"', "(", "[", "{", "/* ", "# a\n", "```\n", "<!-- id:", "<<", "$(", "a.py ", "password=", "token: a "),
    *("password = abcd\n", "--token ", "://a:", "curl ", "mysql ", "eyJ", "sk-", "bearer ", "text: a, ", "<!-- amem:"),
    *("-----BEGIN " + "PRIVATE KEY-----\n", f"{BULLET}a\n", f"{BULLET}a <!-- id:abcdefgh -->\n", "<<<<<<< a\n"),
    "<<<<<<< a\nx\n=======\ny\n>>>>>>> b\n",
    *("**password:** ", "password: *", "password: `", "password: <code>", "password:\n", "API key: ", "key", "token ("),
    *("token is a1b2c3d4e5f6g7h8 ", "| password ", "| password | a |\n", "| token |\n|-|\n", "<password>", "<token "),
    *("<token><![CDATA[", "name: password\n", "- value: a name: token ", 'name="token" value="', "://a:b@", "://a:b/"),
    *("docker login -p", "docker login ", "redis-cli -a ", "cookie:a=", "cookie: a=b; ", "curl -b a=", "-eyJ", "_sk-"),
    *("machine a password ", "machine a login ", "secret: a-a-", "secret: " + "ec12" * 9 + "! ", "-SG.", "-glpat-"),
)


def shapes(size):
    for unit in UNITS:
        yield repr(unit), unit * (size // len(unit.encode()))
    for pattern in ("w{} ", "Name{0} src/f{0}.py ", "p{}\n\n", BULLET + "n{}\n"):
        yield repr(pattern), "".join(map(pattern.format, range(size // 4)))[:size]
    yield "a wide table", "| password " * (size // 30) + "\n|-|\n" + "| a12345 " * (size // 15)
    yield "many passwords for one command", "docker login" + " -p a12345" * (size // 10)
    yield "a key twice", "{" + "".join(f'"{number:05}":1,' for number in range(size // 10)) + '"00000":1}'
    yield "prose between entries", "".join(f"{BULLET}a <!-- id:a{n:05} -->\nsame\n" for n in range(size // 50))


def parse(text):
    for whole in (text, BULLET + text, f"{BULLET}a <!-- id:abcdefgh {text} -->"):
        document = Document(PATH, whole)
        list(document.entries())
        document.statements()


def reflection(text):
    for items in sections_of(f"## Gaps\n- text: {text}").values():
        for item in items:
            stale_claim(item)
            fields_of(item)


def merge(text):
    middle = len(text) // 2
    sides = (text, f"ours\n\n{text[:middle]}x{text[middle:]}", f"{text}\n\ntheirs\n")
    merge_file(PATH, *(side.encode() for side in sides))
    # One side rewrote every line, and the other added to each.
    merge_file(PATH, *(text.replace("\n", end).encode() for end in ("\n", "!\n", "\n- more\n")))


def command(*words):
    def run(text):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HOME"] = os.environ["USERPROFILE"] = folder
            project = Project(Path(folder) / "harbour")
            project.write(f".context/{PATH}", f"{BULLET}a note in src/a.py\n")
            project.write(".context/config.yaml", "")
            assert project.run(*words, "--", text).code in (0, 1)

    return run


SUBJECTS = {
    "redaction": redact,
    "entries": parse,
    "reflections": reflection,
    "conflicts": lambda text: resolve_conflicts(PATH, text.encode()),
    "blocks": lambda text: without_block(with_block(text, "body", "AGENTS.md"), "AGENTS.md"),
    "settings": lambda text: jsonc_edit.parse(text, "settings.json", allows_comments=True),
    "shell": simple_commands,
    "topics": lambda text: (topics_of(text, ()), kind_from_wording(text)),
    "tokens": lambda text: (searchable(text), terms_of(text)),
    "merge": merge,
    "remember": command("remember"),
    "search": command("search"),
}


def seconds(subject, text):
    started = time.process_time()
    with suppress(AmemError):
        subject(text)
    return time.process_time() - started


def main(names):
    failed = False
    for name in names or SUBJECTS:
        subject, slowest = SUBJECTS[name], (0, 0, "")
        seconds(subject, "warm up")
        for (shape, small), (_, large) in zip(shapes(SMALL), shapes(4 * SMALL), strict=True):
            short, long = seconds(subject, small), seconds(subject, large)
            slowest = max(slowest, (long, short, shape))
            if long > max(FLOOR, WORST_GROWTH * short):
                failed = True
                print(f"  NOT LINEAR: {name} on {shape}: {short * 1000:.0f} ms, then {long * 1000:.0f} ms", flush=True)
        long, short, shape = slowest
        print(f"{name:12} slowest: {short * 1000:.0f} ms at N, {long * 1000:.0f} ms at 4N, on {shape}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
