"""The page's tests run in Chromium, or in Firefox if AMEM_TEST_BROWSER is `firefox`."""

import os

import pytest

from tests.views.page.chromium import Chromium

IS_FIREFOX = os.environ.get("AMEM_TEST_BROWSER") == "firefox"


def _started(folder, scheme="light"):
    if not IS_FIREFOX:
        return Chromium(folder)
    from tests.views.page.firefox import Firefox

    return Firefox(folder, scheme)


@pytest.fixture(scope="session")
def running_browser(tmp_path_factory):
    started = _started(tmp_path_factory.mktemp("browser"))
    yield started
    started.close()


@pytest.fixture
def browser(running_browser):
    """It fails the test if the last page threw an exception."""
    yield running_browser
    assert running_browser.problems() == []


@pytest.fixture
def dark_browser(browser, tmp_path):
    """Firefox cannot change its colour scheme while it runs, so it needs a second one."""
    started = _started(tmp_path / "dark", "dark") if IS_FIREFOX else browser
    yield started
    if started is not browser:
        started.close()


@pytest.fixture(scope="session")
def made():
    """What the first test to ask for it has made, under that test's scratch home, for later tests to read."""
    return {}
