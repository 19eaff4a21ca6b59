import pytest

import toolsearch_kit as tk
from tests.learner import attempt

FULL = '[f"mcp__{server}__{tool}" for server, tool in wanted]'


@pytest.mark.parametrize(
    ("body", "outcome", "message"),
    [
        (f'return "select:" + ",".join({FULL})', "wrong", "Nothing was searched for"),
        (f'[session.tool_search("select:" + name) for name in {FULL}]', "wrong", "Use only one"),
        ('session.tool_search("select:" + ",".join(tool for _, tool in wanted))', "right", "One round trip"),
        (f'session.tool_search("select:" + " ".join({FULL}))', "wrong", "with commas"),
        (f'session.tool_search(",".join({FULL}))', "wrong", "Write `select:` once"),
        ('session.tool_search("select:" + ",".join(session.deferred))', "wrong", "Other tools were loaded"),
        (f"session.tool_search({FULL})", "wrong", "A query is one string"),
        ("session.tool_search(...)", "not tried", "Replace each"),
        (f'session.tool_search("select:" + ", ".join(sorted({FULL})))', "right", "One round trip"),
    ],
)
def test_batch(body, outcome, message):
    feedback = attempt("toolsearch_batch", f"def load_all(session, wanted):\n    {body}", "load_all")
    assert (feedback.outcome, message in feedback.message) == (outcome, True)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('return "not connected"', 'return "wrong name"', "does not prove a typo"),
        ('status != "connected"', 'status == "disabled"', "`failed` server"),
        ('status != "connected"', 'set(session.mcp().values()) != {"connected"}', "own server"),
        ("status is None", "False", "no such server"),
        ('return "restart"', 'return "wrong name"', "none of its tools"),
        ("if any(", "if not any(", "suspect the name"),
        ("status is None", 'status is None or "make" in name', "Check the server first"),
        (
            "status is None:",
            'status is None:\n        if "__" not in name:\n            return "restart"',
            "prefix",
        ),
        (".matches:", ":", "only if its `.matches` is not empty"),
        ('return "found"', "return True", "four verdicts"),
        ('return "not connected"', 'session.connect(server)\n        return "found"', "Only diagnose"),
    ],
)
def test_diagnose_mistakes(right, wrong, message):
    code = tk.exercise("toolsearch_diagnose").solution().code
    assert right in code
    assert message in attempt("toolsearch_diagnose", code.replace(right, wrong), "diagnose").message


def test_a_diagnosis_without_a_search_is_right_too():
    def diagnose(session, name):
        for server, status in session.mcp().items():
            if name.startswith(prefix := f"mcp__{server}__"):
                listed = [other for other in session.deferred if other.startswith(prefix)]
                if status != "connected":
                    return "not connected"
                return "found" if name in listed else "wrong name" if listed else "restart"
        return "wrong name"

    assert tk.exercise("toolsearch_diagnose").check(diagnose).outcome == "right"


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("jira search issues", "Require a word"),
        ("+jira issue", "another tool is first"),
        ("jira.*search", "not a pattern"),
        ("select:jira_search_issues", "a few keywords"),
        ("", "a few keywords"),
        ("search issues +jira", "is never loaded"),
    ],
)
def test_keywords(query, message):
    assert message in tk.exercise("toolsearch_keywords").check(query).message
