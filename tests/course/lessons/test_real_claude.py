import pytest

from tests.learner import attempt_changed

ANSWERS = {"name_the_failure": "outcome", "spot_a_search": "searched", "load_everything": "all_loaded"}
FAILURE, USAGE, LOADED = ANSWERS
COPY = '{key: value for key, value in tool.items() if key != "defer_loading"}'
SEARCH_TOOL = 'tool.get("type", "").startswith("tool_search_tool_")'


def changed(name, old, new):
    return attempt_changed(name, old, new, ANSWERS[name])


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        (FAILURE, "calls[:1] == [wanted]", "wanted in calls", "Only the first call"),
        (FAILURE, "calls[:1] == [wanted]", "calls == [wanted]", "whatever follows it"),
        (FAILURE, "calls[:1] == [wanted]", "calls[0] == wanted", "may have no call"),
        (FAILURE, "if not results", "if not found", "still a search"),
        (FAILURE, "if not results", "if not results and not calls", "a loaded tool"),
        (FAILURE, "if wanted in found", "if found", "not the wanted one"),
        (FAILURE, "if wanted in found", "if wanted in found and calls", "called nothing"),
        (FAILURE, "for b in results", "for b in results[-1:]", "An earlier search"),
        (FAILURE, "for b in results", "for b in results[:1]", "A later search"),
        (USAGE, 'usage["cache_creation_input_tokens"] + ', "", "cold cache"),
        (USAGE, "cached >= 2 * prefix", "sum(usage.values()) >= 2 * prefix", "long history"),
        (USAGE, ">=", "==", "three times"),
        (USAGE, "2 * prefix", "prefix", "read once"),
        (USAGE, "cached >= 2 * prefix", "cached > 3000", "no other pass"),
        (LOADED, "tool_search_tool_", "tool_search_tool_bm25", "regex search tool is still there"),
        (LOADED, SEARCH_TOOL, "tool is tools[0]", "regex search tool is still there"),
        (LOADED, SEARCH_TOOL, '"search" in tool["name"]', "Keep every tool"),
        (LOADED, SEARCH_TOOL, '("type" in tool or "defer_loading" in tool)', "Keep every tool"),
        (LOADED, SEARCH_TOOL, '"type" in tool', "Keep every tool"),
        (LOADED, '!= "defer_loading"', 'not in ("defer_loading", "cache_control")', "Change nothing but"),
        (LOADED, ' if key != "defer_loading"', "", "still deferred"),
        (LOADED, '!= "defer_loading"', 'in ("name", "input_schema")', "Change nothing but"),
        (LOADED, COPY, "tool.update(defer_loading=False) or tool", "You changed `tools`"),
        (LOADED, COPY, 'tool["name"]', "list of tool definitions"),
    ],
)
def test_a_known_wrong_answer_gets_its_own_message(name, old, new, message):
    feedback = changed(name, old, new)
    assert feedback.outcome == "wrong"
    assert message in feedback.message


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        (USAGE, "cached >= 2 * prefix", "cached > prefix"),
        (LOADED, COPY, 'tool | {"defer_loading": False}'),
        (LOADED, SEARCH_TOOL, 'tool["name"].startswith("tool_search_tool")'),
        (FAILURE, "if not results", 'if all(b.type != "server_tool_use" for b in response.content)'),
    ],
)
def test_another_right_answer_passes(name, old, new):
    assert changed(name, old, new).outcome == "right"
