import os

import pytest

from tests.end_to_end.agents import AGENTS


@pytest.fixture(scope="session")
def npm_folder():
    if not os.environ.get("AMEM_TEST_CLIENTS"):
        pytest.skip("AMEM_TEST_CLIENTS does not name a folder with the real clients; see docs/development.md")
    return os.path.abspath(os.environ["AMEM_TEST_CLIENTS"])


@pytest.fixture(params=AGENTS, ids=lambda agent: agent.name)
def agent(request, npm_folder, git_project, home):
    return request.param(git_project, home, npm_folder)
