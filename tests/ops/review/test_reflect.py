import pytest

from tests.harness import git

OLD = "2020-01-05T10:00:00Z"


def save(project, text, *flags):
    return project.json("reflect", "save", *flags, stdin=text)


def ids(listing):
    return [brief["id"] for brief in listing["shown"]]


def stale_ids(project):
    return sorted(entry["id"] for entry in project.entries() if entry.get("stale"))


def commits(project):
    return git(project.store, "log", "--format=%s").split("\n")


class TestGather:
    def test_a_new_store_has_no_activity(self, project):
        assert "No activity since last reflection" in project.ok("reflect")
        assert "COMPACTION MODE" in project.ok("reflect", "--compaction")

    def test_it_prints_every_section_and_changes_nothing(self, project):
        facts = ("use port 8080", "use port 9090", "Money is integer cents", "Money is always integer cents")
        made = [project.remember(text) for text in facts]
        project.ok("commit", "First day")
        before = project.files()
        out = project.ok("reflect")
        headings = "REFLECTION INPUT|RECENT ACTIVITY|CURRENT MEMORY STATE|LAST REFLECTION|REFLECTION QUESTIONS"
        for phrase in (*headings.split("|"), "INSTRUCTIONS", "First day", "different numbers", "DUPLICATES", *made):
            assert phrase in out
        assert project.ok("reflect", "gather") == project.ok("reflect", "whatever") == out
        assert "is not gather" in project.run("reflect", "whatever").err
        assert project.files() == before

    def test_the_window_starts_at_the_last_saved_reflection(self, project):
        earlier = project.remember("Berths are numbered from the north")
        save(project, "## Summary\nA quiet week\n## Gaps Filled\n- Tides come from the almanac")
        assert "No activity since last reflection" in project.ok("reflect")
        project.load([{"id": "late0001", "text": "Old, but it only just arrived", "created": OLD}])
        pending = project.remember("Invoices go out monthly")
        found = project.json("reflect")
        assert set(ids(found["changed"])) == {"late0001", pending}
        assert earlier in ids(found["unchanged"])
        assert found["last_reflection"]["summary"] == "A quiet week"
        assert found["commits"]["total"] == 1

    def test_since_takes_a_commit_or_a_date(self, project):
        project.load([{"id": "old00001", "text": "Berths are numbered", "created": OLD}])
        first = git(project.store, "rev-parse", "--short", "HEAD")
        new = project.remember("Invoices go out monthly")
        project.ok("commit")
        for since in (first, "HEAD~1", "HEAD^", "2021-01-01"):
            assert ids(project.json("reflect", "--since", since)["changed"]) == [new]
        assert "No activity" in project.ok("reflect", "--since", "HEAD")
        assert "not a date or a commit" in project.refused("reflect", "--since", "soon")
        assert "before the first commit" in project.refused("reflect", "--since", "HEAD~99")

    def test_a_reflection_of_the_npm_tool_starts_the_window_on_its_day(self, project):
        project.load([{"id": "old00001", "text": "Berths are numbered", "created": OLD}])
        project.write(".context/reflections/2021-02-03.md", '---\r\ndate: "2021-02-03"\r\n---\r\n## Summary\r\nFine')
        found = project.json("reflect")
        assert (found["window_start"][:10], ids(found["unchanged"])) == ("2021-02-03", ["old00001"])

    def test_deep_adds_the_changed_lines(self, project):
        project.ok("write", "memory/api.md", "Version one")
        save(project, "## Summary\nFine")
        project.ok("write", "memory/api.md", "Version two")
        assert "- memory/api.md: Version one\n+ memory/api.md: Version two" in project.ok("reflect", "--deep")
        assert "Version one" not in project.ok("reflect")

    def test_it_lists_entries_whose_code_is_gone(self, project):
        project.load([{"id": "code0001", "text": "Auth is in one file", "refs": ["src/auth.py"]}])
        save(project, "## Summary\nFine")
        assert "code missing: src/auth.py" in project.ok("reflect")

    def test_it_fits_in_20000_bytes_and_says_what_it_left_out(self, project):
        def text(number):
            return "".join(chr(0x4E00 + (number // 2 * 300 + at) % 20_000) for at in range(300)) + f" {number}"

        save(project, "## Summary\n" + "語" * 900 + "\n## Themes\n" + f"- {'語' * 200}\n" * 20)
        project.load({"text": text(number), "path": f"memory/f{number % 40}.md"} for number in range(130))
        for flags in ((), ("--json",)):
            assert 10_000 < len(project.ok("reflect", "--deep", "--compaction", *flags).encode()) <= 20_000
        changed = project.json("reflect")["changed"]
        assert f"... {130 - len(changed['shown'])} more left out" in project.ok("reflect")

    def test_an_option_of_another_action_is_refused(self, project):
        assert "--content" in project.refused("reflect", "--content", "## Summary", code=2)


ANSWER = """\
## Patterns Identified
- type: pattern, text: Not from this section
## Lessons Learned
- type: lesson
  text: Pools leak
  problem: Tests hang on CI
  resolution: Close the pool
- Builds were slow -> cache the wheels
- Read the logs first
## Gaps Filled
- type: decision, text: Chose PKCE, since the app has no secret
- type: mistake
text: Deployed on a Friday
  and went home
1. Tides come from the almanac
- Tides come from the almanac
- type: riddle, text: What am I
- type: note
Some chatter
## Stale Entries
- None.
## Summary
A good week
"""


class TestSave:
    @pytest.mark.parametrize("answer", [ANSWER, "\ufeff" + ANSWER.replace("\n", "\r\n")])
    def test_every_form_becomes_an_entry_in_one_commit(self, project, answer):
        before = commits(project)
        result = save(project, answer)
        assert {entry["text"]: entry["path"] for entry in project.entries()} == {
            "Pools leak\nTests hang on CI — Close the pool": "memory/lessons.md",
            "Builds were slow — cache the wheels": "memory/lessons.md",
            "Read the logs first": "memory/lessons.md",
            "Chose PKCE, since the app has no secret": "memory/decisions.md",
            "Deployed on a Friday\nand went home": "memory/mistakes.md",
            "Tides come from the almanac": "memory/notes.md",
        }
        assert [item["line"] for item in result["unused"]] == [17, 18, 19]
        assert commits(project) == ["reflect: A good week", *before]
        kept = (project.store / result["path"]).read_text()
        assert kept.endswith(ANSWER)
        assert "entries_extracted: 6\n" in kept
        project.assert_history_is_clean()

    def test_saving_again_doubles_nothing(self, project):
        first = save(project, ANSWER)["path"]
        out = project.ok("reflect", "save", "--content", ANSWER)
        for phrase in (f"REFLECTED: {first[:-3]}-2.md", "Extracted: 0", "Already in memory (6)", "Committed: "):
            assert phrase in out
        assert len(project.entries()) == 6

    def test_entries_go_to_main_from_a_branch(self, project):
        project.write(".context/branches/idea/purpose.md", "# Branch: idea\n")
        own = project.remember("--branch", "idea", "Tides come from the almanac")
        save(project, "## Gaps\n- Tides come from the almanac\n- Berths are numbered", "--branch", "idea")
        assert len(project.entries()) == len(project.entries("--branch", "idea")) == 2
        assert own in [entry["id"] for entry in project.entries()]

    def test_secrets_are_redacted_everywhere(self, project):
        token = "ghp_" + "a1B2c3D4e5F6" * 3
        project.ok("reflect", "save", stdin=f"## Gaps\n- CI uses {token}\n## Summary\n{token}")
        assert "CI uses" in project.texts()[0]
        assert token not in git(project.store, "log", "-p")

    def test_text_without_headings_is_kept_raw(self, project):
        result = project.run("reflect", "save", "all", "went", "well")
        assert "no known heading" in result.err
        assert "## Raw Reflection\n\nall went well" in next((project.store / "reflections").iterdir()).read_text()
        assert "Usage" in project.refused("reflect", "save")

    def test_a_dry_run_changes_nothing(self, project):
        before = project.files()
        assert len(save(project, ANSWER, "--dry-run")["created"]) == 6
        assert project.files() == before

    @pytest.mark.parametrize("rule", ["read_only: true", "limit: 40"])
    def test_a_closed_file_costs_only_its_own_lines(self, project, rule):
        project.write(".context/memory/decisions.md", f"---\n{rule}\n---\n")
        result = save(project, "## Gaps\n- type: decision, text: Chose PKCE\n- Berths are numbered")
        assert ([item["line"] for item in result["unused"]], project.texts()) == ([2], ["Berths are numbered"])

    @pytest.mark.parametrize(
        ("line", "marked"),
        [
            ("aaa11111: replaced by bbb22222", ["aaa11111"]),
            ("`aaa11`", ["aaa11111"]),
            ("aaa11111, bbb22222 — both moved", ["aaa11111", "bbb22222"]),
            ("memory/notes.md: aaa11111", ["aaa11111"]),
            ("The dev server uses port 8080 [aaa11111 2020-01-05, note]", ["aaa11111"]),
            ("memory/notes.md: the dev server uses port 8080", ["aaa11111"]),
            ("memory/notes.md line 99 — uses port 8080 - it moved (see bbb22222)", ["aaa11111"]),
            ('"Port 8080" is history', ["aaa11111"]),
            ("memory/notes.md line 8: The dev server", ["bbb22222"]),
            ("memory/notes.md line 7: that port is closed", ["aaa11111"]),
            ("memory/notes.md line 7: invoices are weekly", []),
            ("The dev server", []),
            ("uses port 80", []),
            ("memory/decisions.md: The dev server uses port 8080", []),
            ("Something else, replaced by [bbb22222]", []),
        ],
    )
    def test_a_stale_line_marks_only_what_it_surely_names(self, project, line, marked):
        texts = {"aaa11111": "The dev server uses port 8080", "bbb22222": "The dev server uses port 9090"}
        project.load({"id": name, "text": text, "created": OLD} for name, text in texts.items())
        result = save(project, f"## Stale Entries\n- {line}")
        assert stale_ids(project) == marked
        assert len(result["unused"]) == (not marked)

    def test_a_mark_is_made_once_and_shows_in_search(self, project):
        entry = project.remember("Berths are numbered")
        for _ in range(2):
            result = save(project, f"## Stale Entries\n- {entry}\n- {entry}")
        assert len(result["already_stale"]) == 1
        assert (project.store / "memory/notes.md").read_text().count("STALE]") == 1
        assert "stale" in project.ok("search", "berths")

    def test_saving_settles_a_reflection_that_is_due(self, project):
        project.ok("config", "set", "reflection.trigger", "auto-commit")
        project.ok("config", "set", "reflection.frequency", "1")
        project.ok("reflect")
        assert "REFLECTION DUE" in project.ok("snapshot")
        save(project, "## Summary\nFine")
        assert "REFLECTION DUE" not in project.ok("snapshot")


class TestHistory:
    def test_none_yet(self, project):
        assert "No reflections yet" in project.ok("reflect", "history")

    def test_newest_first_with_recurring_themes(self, project):
        for number in range(1, 12):
            name = "2026-01-05" + f"-{number}" * (number > 1)
            folder = "archive/compact-2026-02-01/reflections" if number < 9 else "reflections"
            project.write(
                f".context/{folder}/{name}.md", f"## Themes\n- Flaky tests\n- t{number}x\n## Summary\n{number}"
            )
        out = project.ok("reflect", "history")
        assert "REFLECTION HISTORY (showing 5 of 11)" in out
        assert "Recurring themes: flaky (5), tests (5)" in out
        latest = project.memory.reflect_history(last=2)
        assert ([past.summary for past in latest.reflections], latest.recurring) == (["11", "10"], [])


class TestDefrag:
    def test_a_sound_store_is_good(self, project):
        project.remember("Berths are numbered")
        before = project.files()
        assert "Memory health: GOOD (0 issues)" in project.ok("reflect", "defrag")
        assert project.files() == before

    def test_it_marks_once_and_spares_what_is_still_wanted(self, project):
        entries = {
            "plain001": {"text": "Berths are numbered"},
            "critical": {"text": "Never delete invoices", "importance": "critical"},
            "pinned01": {"text": "Money is cents", "path": "system/rules.md"},
            "byid0001": {"text": "Tides come from the almanac"},
            "quoted01": {"text": "Chose PKCE because the mobile app cannot keep a secret"},
            "updated1": {"text": "Fuel is sold by the gallon"},
        }
        project.load({"id": name, "created": OLD, **fields} for name, fields in entries.items())
        notes = project.store / "memory/notes.md"
        notes.write_text(notes.read_text().replace("gallon", "litre"))
        project.write(".context/memory/fixed.md", "---\ndescription: x\nread_only: true\n---\n- [2020-01-05] Carved\n")
        save(project, "## Decisions Validated\n- byid0001: holds\n- Yes: chose PKCE because the mobile app is public")
        before = project.files()
        assert "Would apply: 1 stale markers" in project.ok("reflect", "defrag", "--dry-run")
        assert project.files() == before
        assert "Applied: 1 stale markers" in project.ok("reflect", "defrag")
        assert (stale_ids(project), commits(project)[0]) == (["plain001"], "defrag: flagged 1 stale entries")
        after = project.files()
        again = project.ok("reflect", "defrag")
        assert "STALE ENTRIES (1)" in again
        assert "Applied" not in again
        assert project.files() == after

    def test_it_reports_each_kind_of_issue(self, project):
        project.write(".context/memory/bare.md", "# Bare\n")
        project.write(".context/memory/notes.md", "- [2020-01-05] Money is cents\n- [2020-01-06] Money is in cents")
        project.ok("config", "set", "reflection.defrag_threshold", "1")
        out = project.ok("reflect", "defrag")
        for phrase in ("DEFRAG ANALYSIS", "OVERSIZED FILES (1)", "POTENTIAL DUPLICATES (1)", "STRUCTURAL ISSUES (3)"):
            assert phrase in out
        assert "Memory health: NEEDS_ATTENTION (7 issues)" in out

    def test_the_size_and_age_settings_count(self, project):
        project.load([{"text": "word " * 300, "created": OLD}])
        project.ok("config", "set", "reflection.defrag_size_kb", "1")
        project.ok("config", "set", "reflection.stale_days", "99999")
        result = project.memory.reflect_defrag()
        assert (result.health, result.oversized.total, result.marked) == ("FAIR", 1, 0)
