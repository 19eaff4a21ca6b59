import pytest

from tests.learner import words
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.search.index import SearchIndex

NAMES = [f"list_{thing}" for thing in ["cats", "dogs", "eels", "foxes", "geese", "hens", "owls"]]
INDEX = SearchIndex([*map(Tool, NAMES), Tool("feed", "Give food to the owls.")])
BOTH = pytest.mark.parametrize("method", ["regex", "bm25"])


@BOTH
def test_five_are_returned_and_the_rest_counted(method):
    result = INDEX.search("list", method=method)
    assert (result.names, result.total, result.runners_up) == (NAMES[:5], 7, NAMES[5:])
    assert "2 more matched" in result._repr_html_()


@BOTH
def test_no_match_is_not_an_error(method):
    result = INDEX.search("zebra", method=method)
    assert (result.names, result.error) == ([], None)
    assert "No tool matches" in result._repr_html_()


@BOTH
def test_why_tells_returned_from_cut_off_from_unmatched(method):
    result = INDEX.search("list", method=method)
    outcomes = [result.why(name) for name in ("list_cats", "list_dogs", "list_owls", "feed")]
    assert [(why.rank, why.returned, why.beaten_by) for why in outcomes] == [
        (1, True, []),
        (2, True, NAMES[:1]),
        (7, False, NAMES[:5]),
        (None, False, NAMES[:5]),
    ]
    for why, outcome in zip(
        outcomes, ["was returned", "was returned", "was cut off", "was missed"], strict=True
    ):
        assert outcome in why._repr_html_()


def test_why_names_the_terms_that_a_tool_lacks():
    result = INDEX.search("feeding hungry owls")
    assert result.terms == {"feed": 1, "hungri": 0, "owl": 2}
    assert result.why("list_owls").missing_terms == ["feed", "hungri"]


def test_why_after_a_failed_search():
    assert "failed with invalid_tool_input" in INDEX.search("(", method="regex").why("feed")._repr_html_()


def test_why_suggests_a_name():
    with pytest.raises(ValueError, match="Did you mean 'list_owls'"):
        INDEX.search("list").why("list_owl")


@pytest.mark.parametrize(("method", "longest"), [("regex", 200), ("bm25", 500)])
def test_length_limits(method, longest):
    assert INDEX.search("é" * longest, method=method).error is None
    error = INDEX.search("é" * (longest + 1), method=method).error
    assert error.code == "invalid_tool_input"
    assert str(longest) in error.message


@pytest.mark.parametrize(("query", "limit"), [(None, 5), ("a", 0), ("a", 10_001), ("a", "5"), ("a", 2.5)])
def test_bad_input_is_an_error_in_the_result(query, limit):
    result = INDEX.search(query, limit=limit)
    assert result.names == result.runners_up == result.unconfirmed == []
    assert "invalid_tool_input" in result._repr_html_()


def test_an_unknown_method_is_refused():
    with pytest.raises(ValueError, match="'regex', 'bm25' or 'hybrid'"):
        INDEX.search("a", method="fuzzy")


def test_repr():
    assert repr(INDEX.search("food")) == "SearchResult(bm25 'food': ['feed'], 1 matched)"


@BOTH
def test_users_text_stays_text(method):
    tool = Tool("<img>x", "<img> alert <img>", {"properties": {"<img>": {"description": "alert"}}})
    result = SearchIndex([tool]).search("alert|<img>", method=method)
    for html in (result._repr_html_(), result.why(tool.name)._repr_html_()):
        assert "<img>" not in html
        assert "&lt;img&gt;" in html


@BOTH
def test_the_view_stays_small_whatever_is_returned(method):
    tools = [Tool(f"tool_{number}", "word " * 2000) for number in range(200)]
    html = SearchIndex(tools).search("(word )+", method=method, limit=150)._repr_html_()
    assert "130 more returned" in html
    assert len(html) < 20_000


def test_an_excerpt_is_cut_between_words():
    tool = Tool("a", "alphabet " * 20 + "constraints" + " alphabet" * 20)
    (match,) = SearchIndex([tool]).search("rain", method="regex").hits[0].matches
    assert match.excerpt() == ("…" + "alphabet " * 3 + "const", "rain", "ts" + " alphabet" * 4 + "…")


def test_an_excerpt_of_text_without_spaces_is_cut_at_forty_characters():
    (match,) = (
        SearchIndex([Tool("a", "晴" * 50 + "雨" + "雪" * 50)]).search("雨", method="regex").hits[0].matches
    )
    assert match.excerpt() == ("…" + "晴" * 40, "雨", "雪" * 40 + "…")


def test_names_of_tools_that_missed_the_cut_stay_text():
    tools = [Tool(f"<img>{number}") for number in range(8)]
    assert "<img>" not in SearchIndex(tools).search("img")._repr_html_()


def test_tools_that_share_a_name_are_explained_by_position():
    result = SearchIndex([Tool("a", "rain"), Tool("a", "snow")]).search("snow")
    assert [result.why(which).rank for which in ("a", 0, 1)] == [None, None, 1]
    for outside in (-1, 2):
        with pytest.raises(ValueError, match="No tool"):
            result.why(outside)


def test_a_query_of_common_words_says_why_it_has_no_terms():
    assert "are dropped. An empty result" in words(SearchIndex([Tool("a")]).search("the").__html__())
