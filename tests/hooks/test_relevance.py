from agent_mem.ops.session.injection import for_prompt
from agent_mem.workspace.runner import open_workspace, run

DEPLOY, CENTS, CHINESE = (
    "Deploy to staging with make ship",
    "Invoice amounts are kept in cents",
    "部署前重跑gen-api脚本",
)
PADDING = " ".join(f"Paragraph {number} describes weather pattern{number} at length." for number in range(200))


def injected(project, prompt):
    folder = str(project.folder)
    return [row.entry.text for row in run(open_workspace(folder), for_prompt, prompt)]


def test_a_store_of_three_notes(project):
    project.load([{"text": text} for text in (DEPLOY, CENTS, CHINESE)])
    expected = {
        "how do we deploy to staging?": [DEPLOY],
        "please deploy this branch to staging": [DEPLOY],
        f"{PADDING} How are we deploying to staging? {PADDING.upper()}": [DEPLOY],
        "why are the invoice amounts so large": [CENTS],
        "部署前重跑什么脚本？": [CHINESE],
        "thanks, ship it": [],
        "make the header sticky": [],
        PADDING: [],
    }
    assert {prompt: injected(project, prompt) for prompt in expected} == expected


def test_a_subject_that_many_notes_have_is_still_answered(project):
    project.load([{"text": f"Deploy service {number} to staging by hand"} for number in range(30)])
    assert len(injected(project, "how do we deploy to staging?")) == 5


def test_a_part_of_a_compound_name_matches(project):
    text = "The status/dashboard/inspect commands share one cache"
    project.load([{"text": text}, {"text": DEPLOY}, {"text": CENTS}])
    assert injected(project, "the dashboard cache is out of date") == [text]


def test_a_superseded_entry_is_not_injected(project):
    old = project.remember("The dev server listens on port 8080")
    project.remember("The dev server listens on port 9090", "--supersedes", old)
    assert injected(project, "which port does the dev server use?") == ["The dev server listens on port 9090"]
