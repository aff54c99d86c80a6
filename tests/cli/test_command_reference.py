from tests import command_reference


def test_the_page_says_what_help_says():
    page = command_reference.PAGE.read_text(encoding="utf-8")
    # By words, because releases of click wrap lines differently.
    assert page.split() == command_reference.render().split(), "Run `python -m tests.command_reference`."
