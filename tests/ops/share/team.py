"""Stores that share a remote in a folder."""

from tests.harness import Project, git, run_git
from tests.new_stores import set_up


class Team:
    def __init__(self, folder, branch="main"):
        self.folder, self.remote = folder, folder / "remote.git"
        git(folder, "init", "-q", "--bare", "-b", branch, self.remote)

    def founder(self, name="ana"):
        project = self.outsider(name)
        project.ok("push", "--remote", self.remote)
        return project

    def outsider(self, name):
        """With a history of its own."""
        return set_up(Project(self.folder / name))

    def clone(self, name):
        project = Project(self.folder / name)
        project.ok("pull", "--remote", self.remote)
        return project

    def plumb(self, *arguments, stdin=b""):
        done = run_git(self.remote, *arguments, stdin=stdin)
        done.check_returncode()
        return done.stdout

    def add_object(self, kind, content):
        """Unchecked, so that it can be one that git would never write."""
        return self.plumb("hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=content).decode().strip()

    def add_tree(self, items):
        lines = (f"{mode} {name}\0".encode() + bytes.fromhex(target) for mode, name, target in items)
        return self.add_object("tree", b"".join(lines))

    def commit_item(self, mode, name, target):
        """On top of what the remote has, with this added to its top folder."""
        old = (line.split(maxsplit=3) for line in git(self.remote, "ls-tree", "HEAD").split("\n"))
        items = [(old_mode.lstrip("0"), path, sha) for old_mode, _, sha, path in old if path != name]
        items = sorted([*items, (mode, name, target)], key=lambda item: item[1] + "/" * (item[0] == "40000"))
        commit = git(self.remote, "commit-tree", "-p", "HEAD", "-m", "By hand", self.add_tree(items))
        git(self.remote, "update-ref", "HEAD", commit)

    def commit_file(self, path, content, mode="100644"):
        target = self.add_object("blob", content)
        top, *below = path.split("/")
        for name in reversed(below):
            mode, target = "40000", self.add_tree([(mode, name, target)])
        self.commit_item(mode, top, target)

    @property
    def tip(self):
        return git(self.remote, "rev-parse", "HEAD")


def settle(*projects):
    for project in projects:
        project.ok("push")
    for project in projects:
        project.ok("pull")


def every_entry(project):
    """Without the line, which depends on the order in which entries arrived."""
    entries = ({**entry, "line": None} for entry in project.entries("--all"))
    return sorted(entries, key=lambda entry: (entry["id"], entry["branch"]))


def branch_states(project):
    return {branch["name"]: branch for branch in project.json("branches")["branches"]}


def active_branch(project):
    (name,) = (name for name, branch in branch_states(project).items() if branch["active"])
    return name
