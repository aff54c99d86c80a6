"""Teammates who share memory through a remote, or through the project's own git."""

import os
from unittest import mock

from tests.harness import Project, git
from tests.hooks.agents import Agent


class Person(Project):
    """A clone in which amem and git act under one name, with a personal store of its own."""

    def __init__(self, folder, name):
        super().__init__(folder)
        self.name = name
        self.variables = {"GIT_AUTHOR_NAME": name, "AMEM_HOME": str(self.folder.parent / "personal")}
        self.sessions = 0

    def run(self, *arguments, stdin=""):
        with mock.patch.dict(os.environ, self.variables):
            return super().run(*arguments, stdin=stdin)

    def git(self, *arguments, check=True):
        with mock.patch.dict(os.environ, self.variables):
            return super().git(*arguments, check=check)

    def hook(self, event, *arguments):
        """What a hook sends to a new session."""
        self.sessions += 1
        with mock.patch.dict(os.environ, self.variables):
            return getattr(Agent(self, session=f"session{self.sessions}"), event)(*arguments)

    def told(self, words):
        """All that the commands give an agent which starts a session and looks for these words."""
        found = self.ok("search", words).partition("\n")[2]
        return "\n".join(
            (self.ok("snapshot"), self.ok("snapshot", "--json"), self.ok("recall"), found, self.ok("entities"))
        )

    def waiting(self):
        return [item for item in self.json("inbox")["items"] if item["source"] == "teammate"]

    def commit_all(self, message="Work"):
        self.git("add", "-A")
        self.git("commit", "-qm", message)


def two_with_remote(tmp_path):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "memory.git")
    ana, ben = (Person(tmp_path / name / "shop", name) for name in ("Ana", "Ben"))
    ana.ok("init")
    ana.ok("push", "--remote", tmp_path / "memory.git")
    ben.ok("pull", "--remote", tmp_path / "memory.git")
    return ana, ben


def two_with_tracked_store(tmp_path, *flags):
    git(tmp_path, "init", "-q", "--bare", "-b", "main", "shop.git")
    ana, ben = (Person(tmp_path / name / "shop", name) for name in ("Ana", "Ben"))
    ana.git("init", "-q", "-b", "main")
    ana.git("remote", "add", "origin", tmp_path / "shop.git")
    ana.ok("init")
    ana.ok("track", "--enable", *flags)
    ana.commit_all()
    ana.git("push", "-qu", "origin", "main")
    ben.git("clone", "-q", tmp_path / "shop.git", ".")
    return ana, ben
