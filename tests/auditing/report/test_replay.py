"""The replay's two bills, against what the emulator bills for the same tasks played both ways."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import toolsearch_kit as tk
from tests.auditing.report.traffic import (
    HEALTHY,
    LOADING,
    SAMPLE,
    SEARCHING,
    USED,
    of_servers,
    one_after_another,
    read,
)
from toolsearch_kit.auditing.logs.usage import Usage

RELEASED = Path(__file__).parents[2] / "released/8bf1af1/state/logs.json"
FEW = SAMPLE.with_tools(SAMPLE[name] for name in USED)
SMALL = replace(LOADING, catalog=FEW)
MIXED = ("claude-opus-5", "claude-haiku-4-5")
TRAFFIC = {
    "cold starts": {},
    "warm starts": {"minutes_apart": 1, "seed": 2},
    "long pauses": {"pause_minutes": 10, "seed": 3},
    "long conversations": {"conversations": 2, "turns": 8, "seed": 4},
    "no caching": {"caching": False, "seed": 5},
    "a clock in the system prompt": {"clock": True, "seed": 6},
    "two models": {"models": MIXED, "seed": 7},
    "a tool kept loaded": {"kept": USED[:1], "seed": 8},
}


def bills(report):
    return report.to_dict()["replay"]


def first_screen(report):
    return " ".join(str(report).split())


@pytest.mark.parametrize("traffic", TRAFFIC.values(), ids=TRAFFIC)
def test_each_side_has_its_own_bill_and_predicts_that_of_its_twin(traffic):
    off, on = replace(LOADING, **traffic), replace(SEARCHING, **traffic)
    from_off, from_on = bills(tk.audit(logs=off.logs, keep_loaded=on.kept)), bills(tk.audit(logs=on.logs))
    assert (from_off["all_loaded"], from_on["with_search"]) == pytest.approx(
        (off.dollars, on.dollars), abs=1e-5
    )
    assert from_on["all_loaded"] == pytest.approx(off.dollars, rel=0.05)
    assert from_off["with_search"] == pytest.approx(on.dollars, rel=0.15)


def test_a_prefix_too_short_to_cache_would_be_kept_when_the_model_drops_its_thinking():
    on = replace(SEARCHING, models=MIXED[1:], turns=4, thinking=True)
    assert on.logs.history[0].requests[0].first_prompt().cached == 0
    assert bills(on.report)["all_loaded"] == pytest.approx(replace(on, search=False).dollars, rel=0.05)


def test_logs_without_search_give_a_range_for_how_much_a_search_finds():
    assert "A search is assumed to find 3 to 8 tools, so search saves between" in first_screen(
        tk.audit(logs=LOADING.logs, keep_loaded=[])
    )
    assert "is assumed to find" not in first_screen(SEARCHING.report)


@pytest.mark.parametrize("size", [10, 14], ids=["it may cost more", "it may save under 5%"])
def test_it_is_a_close_call_if_the_number_of_tools_found_decides(size):
    jira = of_servers("jira")
    team = replace(LOADING, catalog=jira.with_tools(jira.tools[:size]), used=("jira_get_issue",))
    report = tk.audit(logs=team.logs, keep_loaded=[])
    [point] = report.to_dict()["tipping_points"]
    assert (point["input"], report.close_call, report.summary.steps) == ("found", True, ())
    assert f"only if a search finds at most {point['value']} tools" in first_screen(report)


def test_two_models_are_each_priced_at_their_own_prices():
    off, on = replace(LOADING, models=MIXED), replace(SEARCHING, models=MIXED)
    assert on.dollars < 0.8 * off.dollars
    assert (off.report.verdict, on.report.verdict) == ("Turn tool search on.", "Keep tool search on.")
    assert on.report.to_dict()["warnings"] == []


@pytest.mark.parametrize("team", [LOADING, SEARCHING], ids=["off", "on"])
@pytest.mark.parametrize("with_tools", [False, True])
def test_a_stored_summary_gives_the_same_bills_and_steps(team, with_tools):
    stored = Usage.from_dict(json.loads(json.dumps(team.logs.to_dict())))
    fresh, again = (tk.audit(team.catalog if with_tools else None, logs=logs) for logs in (team.logs, stored))
    assert bills(again) == bills(fresh)
    assert (again.verdict, again.summary.steps) == (fresh.verdict, fresh.summary.steps)


def test_a_summary_of_an_earlier_release_is_priced_as_a_workload():
    logs = Usage.from_dict(json.loads(RELEASED.read_bytes())["value"])
    report = tk.audit(tk.sample_catalog(), logs=logs)
    data = report.to_dict()
    assert (data["replay"], data["today"]["dollars"], data["use_search"]) == (None, logs.dollars, True)
    assert data["monthly_dollars"]["with_search"] == round(report.cost.search_cached.monthly, 2)
    assert data["inputs"]["turns"] == {"value": logs.workload.turns, "basis": "measured"}
    assert "has no requests to replay" in first_screen(report)


def test_another_input_makes_it_a_what_if():
    report = tk.audit(logs=SEARCHING.logs, workload={"turns": 9})
    assert "This is a what-if" in first_screen(report)
    assert bills(report) == bills(SEARCHING.report)


def test_there_are_no_monthly_dollars_without_a_volume():
    report = SEARCHING.report
    assert report.to_dict()["monthly_dollars"] == {"all_loaded": None, "with_search": None}
    assert "a month" not in " ".join(f"{report} {report.details()} {report.page()}".split())


def test_a_given_volume_scales_the_replay():
    report = tk.audit(logs=SEARCHING.logs, workload={"conversations": 100 * SEARCHING.conversations})
    assert report.to_dict()["monthly_dollars"]["with_search"] == round(100 * SEARCHING.dollars, 2)
    assert "a month" in first_screen(report)


def test_logs_of_ten_days_measure_the_volume():
    team = replace(SEARCHING, conversations=10, turns=1, minutes_apart=24 * 60)
    assert team.report.to_dict()["monthly_dollars"]["with_search"] == pytest.approx(
        3 * team.dollars, rel=0.02
    )


def test_a_few_requests_are_too_little_for_advice():
    report = replace(LOADING, conversations=1).report
    assert report.verdict == "The logs show too little: leave tool search off until you know more."
    assert (report.close_call, report.use_search, report.summary.steps) == (True, False, ())


@pytest.mark.parametrize("search", [False, True])
@pytest.mark.parametrize("change", ["grown", "shrunk"])
def test_advice_is_priced_with_the_tools_that_were_given(change, search):
    small, large = (replace(LOADING, catalog=catalog, search=search) for catalog in (FEW, SAMPLE))
    then, now = (small, large) if change == "grown" else (large, small)
    report = tk.audit(now.catalog, logs=then.logs, keep_loaded=[])
    assert report.both_bills[0].dollars == pytest.approx(replace(now, search=False).dollars, rel=0.05)
    assert report.use_search == (change == "grown") or report.close_call
    assert f"The replay {'adds' if change == 'grown' else 'leaves out'}" in first_screen(report)
    assert bills(report)["with_search" if search else "all_loaded"] == pytest.approx(then.dollars, abs=1e-5)


@pytest.mark.parametrize("then", [LOADING, SEARCHING])
def test_advice_is_priced_with_the_definitions_as_they_are_now(then):
    longer = then.catalog.with_tools(replace(t, description=t.description * 4) for t in then.catalog)
    report = tk.audit(longer, logs=then.logs)
    today = report.bills.bill(report.scenario.today)
    assert today.dollars == pytest.approx(replace(then, catalog=longer).dollars, rel=0.05)
    assert today.dollars > 1.1 * then.dollars
    assert "With today's tools and settings, they would cost" in first_screen(report)


def test_a_volume_that_keeps_the_cache_warm_is_not_priced_by_cold_logs():
    report = tk.audit(logs=LOADING.logs, workload={"conversations": 100_000})
    warm = replace(LOADING, minutes_apart=0.4, conversations=40)
    assert report.to_dict()["monthly_dollars"]["all_loaded"] == pytest.approx(warm.dollars * 2_500, rel=0.2)
    assert "the cache is warm more often than in the logs" in first_screen(report)
    assert report.verdict == "Turn tool search on."
    assert tk.audit(logs=warm.logs, workload={"conversations": 100_000}).scenario.replays


@pytest.mark.parametrize("model", MIXED)
def test_one_of_two_logged_models_is_a_what_if(model):
    assert not tk.audit(logs=replace(LOADING, models=MIXED).logs, model=model).scenario.replays
    assert tk.audit(logs=replace(LOADING, models=(model,)).logs, model=model).scenario.replays


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize("today", [0, 1])
def test_logs_that_span_a_change_of_definitions_are_each_priced_from_their_own(order, today):
    longer = SAMPLE.with_tools(replace(t, description=t.description * 4) for t in LOADING.catalog)
    teams = LOADING, replace(LOADING, catalog=longer)
    report = tk.audit(teams[today].catalog, logs=one_after_another(*teams[::order]))
    assert report.both_bills[0].dollars == pytest.approx(2 * teams[today].dollars, rel=0.02)


def test_tools_that_are_given_without_schemas_keep_their_logged_sizes():
    bare = SAMPLE.with_tools(replace(tool, input_schema=None) for tool in LOADING.catalog)
    assert tk.audit(bare, logs=LOADING.logs).both_bills[0].dollars == pytest.approx(LOADING.dollars)


def test_logs_from_before_and_after_a_change_are_priced_as_they_are_run_today():
    report = tk.audit(
        logs=one_after_another(LOADING, HEALTHY), workload={"conversations": 2 * HEALTHY.conversations}
    )
    assert report.to_dict()["monthly_dollars"]["with_search"] == pytest.approx(2 * HEALTHY.dollars, rel=0.05)
    assert f"Search was on in {HEALTHY.conversations} conversations and off in" in first_screen(report)
    assert report.summary.steps == ()


def test_a_tool_that_was_loaded_before_search_was_turned_off_is_advised_again():
    report = tk.audit(logs=one_after_another(HEALTHY, replace(LOADING, conversations=1, seed=2)))
    assert report.changes[0].after.load >= {"jira_get_issue", "track_delivery"}  # the busy ones


def test_an_added_search_finds_as_many_tools_as_the_logged_ones(monkeypatch):
    monkeypatch.setattr("toolsearch_kit.offline.emulator.toolbox.DEFAULT_RESULTS", 1)
    team = replace(SEARCHING, kept=USED[:2])
    report = tk.audit(logs=team.logs, keep_loaded=[])
    assert team.dollars - report.changes[0].saving == pytest.approx(replace(team, kept=()).dollars, rel=0.05)


def test_an_audit_for_another_mechanism_says_that_it_is_for_a_move():
    report = tk.audit(logs=LOADING.logs, mechanism="agent-sdk")
    assert "The rest is for a move to the Agent SDK, where search starts on." in first_screen(report)


@pytest.mark.parametrize("with_tools", [False, True])
@pytest.mark.parametrize("change", ["grown", "shrunk"])
def test_after_a_deploy_the_advice_is_for_the_new_tools(change, with_tools):
    then, now = (SMALL, LOADING) if change == "grown" else (LOADING, SMALL)
    report = tk.audit(now.catalog if with_tools else None, logs=one_after_another(then, now))
    assert sorted(report.catalog.names) == sorted(now.catalog.names)
    assert report.both_bills[0].dollars == pytest.approx(2 * now.dollars, rel=0.05)


def test_after_several_deploys_the_advice_is_for_the_latest_tools():
    now = replace(LOADING, catalog=of_servers("dispatch", "slack", "jira", "github"))
    report = tk.audit(logs=one_after_another(LOADING, SMALL, now))
    assert sorted(report.catalog.names) == sorted(now.catalog.names)
    assert report.both_bills[0].dollars == pytest.approx(3 * now.dollars, rel=0.05)


@pytest.mark.parametrize(
    "teams",
    [(SMALL, LOADING, SMALL), (LOADING, replace(SMALL, clock=True))],
    ids=["in turns", "another prompt"],
)
def test_a_second_agent_is_no_deploy(teams):
    report = tk.audit(logs=one_after_another(*teams))
    assert (len(report.catalog), report.bills) == (len(LOADING.catalog), report.replay)
    assert f"2 sets of tools, with up to {len(LOADING.catalog)} tools" in first_screen(report)


def test_responses_alone_never_say_that_search_is_off_today():
    report = tk.audit(SAMPLE, logs=read(line["response"] for line in HEALTHY.lines))
    assert report.verdict == "Make sure that tool search is on."
    assert report.summary.steps[0].startswith("Skip this step if search is on already.")


@pytest.mark.parametrize("spelling", ["{}", "ops_{}"])
def test_a_tool_of_the_connector_is_one_tool_when_found_and_when_called(spelling):
    lines = json.loads(json.dumps(SEARCHING.lines))
    for line in lines:
        toolset = {"type": "mcp_toolset", "mcp_server_name": "ops", "default_config": {"defer_loading": True}}
        line["request"]["tools"][1:] = [toolset]
        for block in line["response"]["content"]:
            if block["type"] == "tool_use":
                block.update(type="mcp_tool_use", server_name="ops")
            for found in block.get("content", {}).get("tool_references", ()):
                found["tool_name"] = spelling.format(found["tool_name"])
    logs = read(lines)
    assert logs.calls.keys() <= set(logs.found)
    assert logs.today.loaded == ()
