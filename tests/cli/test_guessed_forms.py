"""A form that an agent would guess is understood, or refused with the right form."""

import shlex

REFUSED = {
    "branch delete x": "amem branch --delete NAME",
    "branch create x 'Try it out'": "amem branch NAME",
    "branch x main": "starts from main",
    "branch -d side other": "one name",
    "merge side into main": "always into main",
    "remember list": "amem recall",
    "remember LIST all decisions": "amem recall",
    "remember help": "amem help remember",
    "remember add fact": "amem remember - <<'EOF'",
    "remember add decision 'Chose X'": "amem remember - <<'EOF'",
    "remember decision 'Chose X'": "--kind decision",
    "remember Decision -": "--kind decision",
    "remember delete ID": "amem forget ID",
    "remember 'Chose X' high": "--importance high",
    "remember 'Chose X' tags=a,b": "--tags VALUE",
    "remember 'Chose X' --tags a b": "--tags A --tags B",
    "remember --tags --decision 'Chose X'": "needs a value",
    "remember 'Chose X' -": "`-` alone",
    "remember --decision --mistake x": "--decision, --mistake",
    "remember --decision --kind task x": "--decision, --kind task",
    "remember -i high -qilow x": "twice",
    "remember --title=a --title b x": "twice",
    "--branch side remember --branch main x": "twice",
    "lesson list": "amem recall --kind lesson",
    "lesson add 'a -> b'": "amem lesson -",
    "lesson --problem - --resolution -": "one stdin",
    "commit log": "amem log",
    "commit -m 'One thing' 'Another thing'": "not both",
    "config auto_commit true": "amem config set KEY VALUE",
    "config auto_commit=true": "amem config set KEY VALUE",
    "reflect list": "gather, save, history or defrag",
    "reflect history 3": "--last",
    "recall list": "amem recall",
    "recall kind=task": "--kind VALUE",
    "recall -n 3 --last 5": "not both",
    "search auth tag:db": "--tag VALUE",
    "spawn list": "amem branches",
    "spawn resume audit": "--resume",
    "update ID done": "--done",
    "update ID status=done": "--done",
    "update ID importance=high": "--importance VALUE",
    "update ID importance high": "--importance VALUE",
    "update ID high": "--importance high",
    "update ID 'text=New words'": "amem update ID -",
    "update ID --done --reopen": "not both",
    "session start 'Working on login'": "session end",
    "write append memory/a.md text": "amem write PATH -",
    "pull ../a --remote ../b": "not both",
}


def test_a_guess_is_refused_with_the_right_form(project):
    id = project.remember("TODO: paint the jetty")
    project.ok("branch", "side", "--no-switch")
    for line, right_form in REFUSED.items():
        words = [id if word == "ID" else word for word in shlex.split(line)]
        assert right_form in project.refused(*words, stdin="piped", code=2), line


def test_a_guess_that_can_mean_one_thing_is_understood(project):
    assert project.ok("branch", "list") == project.ok("branch", "ls") == project.ok("branches")
    assert project.json("config", "get", "auto_commit") == {"config": {"auto_commit": False}}
    assert project.json("config", "compact") == {"config": {"compact.retain_days": 7}}
    assert "no setting" in project.refused("config", "get", "walrus")
    for number, tags in enumerate(('["a", "b"]', "['a','b']", "[a, b]", "a,b", "#a #b")):
        saved = project.json("remember", f"Fact {number}", "-t", tags, "--kind", "Decisions", "-i", "H", "-i", "high")
        assert (saved["tags"], saved["kind"], saved["importance"]) == (["a", "b"], "decision", "high")
    assert project.json("recall", "--kind", "tasks,DECISIONS", "-t", '["a"]')["total"] == 5
    assert project.json("update", saved["id"], "-t", "[]")["tags"] == []
    assert project.json("remember", "--note", "--kind", "task", "Paint it")["kind"] == "task"
    assert project.json("commit", "-m", "Subject", "-m", "Body")["message"] == "Subject\n\nBody"


def test_a_sentence_that_starts_like_a_command_is_text(project):
    sentences = [
        *("list endpoints are paginated", "add takes two numbers", "decision records live in docs", "Search works"),
        *("importance=high is for rules", "- a bullet of words", "help text is generated"),
    ]
    for sentence in sentences:
        assert project.json("remember", sentence)["text"] == sentence
        assert project.json("remember", *sentence.split())["text"] == sentence
    assert project.json("recall", "list", "endpoints")["total"] == 1
    assert project.json("commit", "update", "deps")["message"] == "update deps"
    assert project.json("branch", "merge", "Try the new merge")["name"] == "merge"


def test_two_dashes_force_the_literal_reading(project):
    id = project.remember("--", "list")
    assert project.json("recall", "--", "list")["results"][0]["text"] == "list"
    assert project.json("update", id, "--", "done")["text"] == "done"
    assert project.json("branch", "--", "list")["name"] == "list"
