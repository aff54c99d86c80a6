"""Which rows a reader sees."""

from agent_mem.index.scope import Scope


def test_an_empty_list_is_no_filter_so_that_search_takes_its_quick_path():
    assert Scope(prose=True, path_scopes=[], tags=[], unexpired_at=5).is_plain
    assert not Scope(prose=True, tags=["auth"]).is_plain
