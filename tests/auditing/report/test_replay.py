"""The replay's two bills, against what the emulator bills for the same tasks played both ways."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

import toolsearch_kit as tk
from tests.auditing.report.traffic import LOADING, SEARCHING, USED, of_servers
from toolsearch_kit.auditing.logs.usage import Usage

RELEASED = Path(__file__).parents[2] / "released/8bf1af1/state/logs.json"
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
    assert "The logs do not show how many tools a search finds, so search saves between" in first_screen(
        tk.audit(logs=LOADING.logs, keep_loaded=[])
    )
    assert "how many tools a search finds" not in first_screen(SEARCHING.report)


def test_it_is_a_close_call_if_the_number_of_tools_found_decides():
    jira = of_servers("jira")
    team = replace(LOADING, catalog=jira.with_tools(jira.tools[:10]), used=("jira_get_issue",))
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
