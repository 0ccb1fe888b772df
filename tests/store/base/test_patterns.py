import pytest

from slowtui.store.base import patterns
from slowtui.store.base.patterns import PatternError, UserPattern


def test_a_pattern_finds_its_matches():
    assert [found[1] for found in UserPattern(r"is (\d)").find_all("is 1, is 2")] == ["1", "2"]
    assert UserPattern("agree", ignore_case=True).search("I AGREE")


def test_an_invalid_pattern_is_named():
    with pytest.raises(PatternError, match=r"“\(” is no regular expression"):
        UserPattern("(")


@pytest.mark.parametrize("method", ["search", "find_all"])
def test_a_pattern_that_would_run_for_ever_is_stopped(monkeypatch, method):
    monkeypatch.setattr(patterns, "_SECONDS", 0.05)
    with pytest.raises(PatternError, match="Simplify it"):
        getattr(UserPattern("(a|aa)+$"), method)("a" * 100 + "!")


def test_a_pattern_that_would_fill_the_memory_is_refused():
    with pytest.raises(PatternError, match="multiply to over 100,000"):
        UserPattern("((a{1000}){1000}){1000}")
