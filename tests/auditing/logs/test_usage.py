import json
from dataclasses import replace
from pathlib import Path

import pytest

import toolsearch_kit as tk
from tests.auditing.logs.lines import assistant, call, init, refusal, result, search
from tests.auditing.logs.test_api_logs import pairs
from tests.learner import words
from toolsearch_kit.auditing.logs.adding import added
from toolsearch_kit.auditing.logs.reading import record
from toolsearch_kit.auditing.logs.usage import Usage

RELEASED = Path(__file__).parents[2] / "released/8bf1af1/state/logs.json"
SAMPLE = tk.read_logs(tk.sample_logs())


def test_the_sample_says_that_it_is_simulated_and_fits_the_sample_catalog():
    assert "(simulated)" in repr(SAMPLE)
    assert SAMPLE.unused_servers == ["github", "splunk"]
    assert "never used: github" in words(SAMPLE.__html__())
    estimate = tk.estimate_cost(tk.sample_catalog(), workload=SAMPLE.workload)
    assert estimate.search_cached.dollars * SAMPLE.conversations == pytest.approx(SAMPLE.dollars, rel=0.1)


def test_it_survives_json_and_passes_through_read_logs():
    assert Usage.from_dict(json.loads(json.dumps(SAMPLE.to_dict()))) == tk.read_logs(SAMPLE) == SAMPLE


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format": 3}, "this version"), ({"requests": "x"}, "damaged"), ({"queries": [1]}, "damaged")],
)
def test_a_summary_that_cannot_be_read_says_so(change, message):
    with pytest.raises(ValueError, match=message):
        Usage.from_dict(SAMPLE.to_dict() | change)


def test_only_a_conversation_may_be_stored_without_its_last_value():
    data = SAMPLE.to_dict()
    assert Usage.from_dict(data | {"history": [row[:-1] for row in data["history"]]}) == SAMPLE
    with pytest.raises(ValueError, match="“today” holds a wrong kind of value"):
        Usage.from_dict(data | {"today": data["today"][:-1]})


def test_a_wrong_value_in_a_stored_request_is_refused():
    data = SAMPLE.to_dict()
    data["history"][0][1][0][0] = "noon"  # the time of the first request
    with pytest.raises(ValueError, match="“history” holds a wrong kind of value"):
        Usage.from_dict(data)


def test_adding_logs_without_searches_keeps_the_variant_of_search(tmp_path):
    request = {"messages": [{"role": "user", "content": "Hi"}], "tools": [{"name": "a", "input_schema": {}}]}
    response = {"model": "claude-opus-5", "content": [], "usage": {"input_tokens": 9, "output_tokens": 9}}
    line = {"time": 1_900_000_000, "request": request, "response": response}
    (tmp_path / "later.jsonl").write_text(json.dumps(line))
    both = added(replace(SAMPLE, regex=True), record([tmp_path], progress=False))
    assert (both.requests, both.regex) == (SAMPLE.requests + 1, True)


def test_what_it_hands_out_cannot_change_it():
    before = SAMPLE.to_dict()
    for value in (SAMPLE.calls, SAMPLE.tokens, SAMPLE.servers, SAMPLE.to_dict()["workload"]):
        value.clear()
    assert (SAMPLE.to_dict(), bool(SAMPLE.calls)) == (before, True)


def test_text_from_logs_stays_text(read):
    usage = read(assistant(1, search(1, "<i>q"), call(2, "<i>t"), version="\x1b[2J<i>"), result(1))
    assert (usage.__html__().count("&lt;i&gt;"), "<i>" in usage.__html__()) == (4, False)
    assert "\x1b" not in str(usage)


def test_a_stored_summary_of_any_log_equals_the_one_that_was_read(read):
    usage = read(*pairs("A"), *pairs("B", caching=False), assistant(1), refusal(2, "No."))
    stored = Usage.from_dict(json.loads(json.dumps(usage.to_dict())))
    assert all((usage.defined, usage.incidents, usage.queries, usage.history))
    assert (stored, stored.__html__()) == (usage, usage.__html__())


def test_a_summary_of_format_1_opens_whole():
    old = json.loads(RELEASED.read_text(encoding="utf-8"))["value"]
    usage = Usage.from_dict(old)
    new = usage.to_dict()
    changed = {key for key in old if old[key] != new.get(key)}
    assert changed == {
        "format",
        "workload",
        "measured",
        "search_on",
        "deferred_shares",
        "definition_tokens",
        "first_searches",
    }
    assert (usage.today.search_on, usage.typical_deferred) == (True, len(old["deferred_shares"]))
    assert usage.workload.system_tokens == 16_496 + 2_510  # with what that format called the opening
    assert (usage.workload.turns, usage.workload.conversations, usage.history) == (3.0625, 147.7, ())
    assert Usage.from_dict(new) == usage


def test_the_average_says_nothing_that_was_only_assumed(read):
    assert str(read(assistant(1, call(1, "mcp__jira__get")))).endswith("On average: 1 turn, 1 tool call.")
    assert "On average" not in read(assistant(1)["message"] | {"type": "message"}).__html__()


def test_the_view_names_refusals_and_servers_without_tools(read):
    gone = "Tool reference 'gone' not found in available tools"
    shown = words(read(init("ToolSearch", charts="failed"), assistant(1), refusal(2, gone)).__html__())
    assert "refused 1 request with a 400: Tool reference" in shown
    assert "The server charts gave no tools" in shown
