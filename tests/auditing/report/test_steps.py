"""Each kind of step: follow it, play the same tasks again, and audit again."""

from copy import deepcopy
from dataclasses import replace

import pytest

import toolsearch_kit as tk
from tests.auditing.report.traffic import HEALTHY, LOADING, SAMPLE, SEARCHING, USED, Team, of_servers, read
from toolsearch_kit.base.render.html import dollars

MANUAL = " ".join(["It follows each rule in the company's handbook for riders."] * 150)
UNUSED_DEFINITIONS = {f"Thing{n}": {"type": "string", "description": "Never used. " * 40} for n in range(5)}


def tools(*names):
    return SAMPLE.with_tools(tuple(SAMPLE[name] for name in names))


def follow(team, step):
    """The team after the change that a step stands for."""
    after = step.after
    catalog = team.catalog.remove(*after.gone) if after.gone else team.catalog
    kept = tuple(sorted(after.keeps_loaded(frozenset(team.kept))))
    return replace(team, catalog=catalog.slimmed() if after.slim else catalog, search=after.search, kept=kept)


SMALL = Team(tools(*USED), USED, search=True, conversations=8, minutes_apart=1)
TEAMS = {
    "Add the search tool": LOADING,
    "Remove the search tool": SMALL,
    "Keep ": SEARCHING,
    "Defer rebal_v2": replace(
        HEALTHY,
        catalog=HEALTHY.catalog.edit("rebal_v2", description=MANUAL),
        kept=(*HEALTHY.kept, "rebal_v2"),
    ),
    "Remove the tools of splunk": replace(
        SMALL, catalog=tools(*USED, *of_servers("splunk").names[:2]), search=False
    ),
    "Remove the parts of the schemas": replace(
        HEALTHY,
        catalog=HEALTHY.catalog.edit(
            "plan_route", input_schema=SAMPLE["plan_route"].input_schema | {"$defs": UNUSED_DEFINITIONS}
        ),
    ),
}


@pytest.mark.parametrize("opening", TEAMS)
def test_a_step_saves_what_it_promised_and_then_is_gone(opening):
    team = TEAMS[opening]
    [step] = team.report.changes
    assert step.text.startswith(opening)
    changed = follow(team, step)
    assert team.dollars - changed.dollars == pytest.approx(step.saving, rel=0.1)
    assert (changed.report.summary.steps, changed.report.to_paste()) == ((), [])


def test_the_savings_of_several_steps_add_up():
    team = replace(TEAMS["Remove the parts of the schemas"], search=False, kept=())
    steps = team.report.changes
    assert len(steps) == 2
    assert team.dollars - follow(team, steps[-1]).dollars == pytest.approx(
        sum(step.saving for step in steps), rel=0.1
    )


@pytest.mark.parametrize("team", [LOADING, SEARCHING], ids=["off", "on"])
def test_the_tools_array_carries_out_the_advice(team):
    [step] = team.report.changes
    assert team.report.tools == team.catalog.to_tools(keep_loaded=follow(team, step).kept)


def test_a_healthy_log_has_nothing_to_change_or_to_paste():
    report = HEALTHY.report
    data = report.to_dict()
    assert [data[key] for key in ("problems", "warnings", "notes", "steps")] == [[]] * 4
    assert (report.verdict, report.to_paste()) == ("Keep tool search on.", [])
    assert str(report).endswith("Nothing to change.")
    assert "To paste" not in report.details()


def test_a_choice_that_costs_money_says_so():
    chosen = (*HEALTHY.kept, *of_servers("jira").names)
    [step] = tk.audit(HEALTHY.catalog, logs=HEALTHY.logs, keep_loaded=chosen).changes
    assert "That is your choice, and it costs" in step.text
    assert HEALTHY.dollars - replace(HEALTHY, kept=chosen).dollars == pytest.approx(step.saving, rel=0.1)


def test_search_that_costs_clearly_more_is_changed_although_the_two_ways_out_are_close():
    team = replace(SMALL, catalog=tools(*USED, "quote_price"))
    report = team.report
    loaded, _ = report.both_bills
    assert report.bills.bill(report.decision.searching).dollars == pytest.approx(loaded.dollars, rel=0.05)
    assert not report.close_call
    assert follow(team, report.changes[-1]).dollars < 0.7 * team.dollars


def test_tools_chosen_on_short_logs_save_on_other_traffic_what_was_forecast():
    names = of_servers("dispatch").names[:12]
    used = tuple(
        name for rank, name in enumerate(names, 1) for _ in range(12 // rank)
    )  # a few get most calls
    teams = [replace(SEARCHING, used=used, conversations=5, turns=3, seed=seed) for seed in range(6)]
    logged = forecast = later = 0
    for team, other in zip(teams, [*teams[1:], teams[0]], strict=True):
        setup = team.report.decision.searching
        bill = team.report.bills.bill(setup)
        logged += team.dollars - bill.dollars
        forecast += team.dollars - bill.expected
        later += other.dollars - replace(other, kept=tuple(setup.load)).dollars
    assert logged > 1.25 * later
    assert forecast == pytest.approx(later, rel=0.2)


def test_a_month_is_priced_by_the_forecast():
    report = tk.audit(logs=SEARCHING.logs, workload={"conversations": 100 * SEARCHING.conversations})
    [step] = report.changes
    expected = SEARCHING.dollars - report.bills.bill(step.after).expected
    assert expected < step.saving
    assert step.text.endswith(
        f"expect {dollars(expected)} next time, or about {dollars(100 * expected)} a month."
    )


def test_the_tools_array_keeps_a_logged_cache_marker_on_its_last_loaded_tool():
    marker, lines = {"type": "ephemeral", "ttl": "1h"}, deepcopy(LOADING.lines)
    for line in lines:
        line["request"]["tools"][-1]["cache_control"] = marker
    report = tk.audit(logs=read(lines))
    loaded = [tool for tool in report.tools if not tool.get("defer_loading")]
    assert [tool for tool in report.tools if tool.get("cache_control") == marker] == loaded[-1:]
    assert (report.use_search, report.faults) == (True, ())
