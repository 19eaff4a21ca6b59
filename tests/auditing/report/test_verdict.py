"""The one verdict without logs, and how sure it says that it is."""

from random import Random

import pytest

import toolsearch_kit as tk
from toolsearch_kit.auditing.report.inputs import DIALS
from toolsearch_kit.auditing.report.verdict import WORTH

SAMPLE = tk.sample_catalog()
NEAR_EVEN = SAMPLE.with_tools(SAMPLE.tools[:20])


def tipping_points(catalog, **workload):
    points = tk.audit(catalog, workload=workload).to_dict()["tipping_points"]
    return {point["input"]: point["value"] for point in points}


def test_a_clear_answer_says_that_it_holds():
    for tools, sentence in (
        (SAMPLE.tools, "Turn tool search on."),
        (SAMPLE.tools[:1], "Leave tool search off."),
    ):
        report = tk.audit(SAMPLE.with_tools(tools))
        assert (report.verdict, report.close_call) == (sentence, False)
        assert "The answer holds" in " ".join(report.summary.reasons)


def test_a_close_call_changes_nothing_and_says_what_to_measure():
    report = tk.audit(NEAR_EVEN)
    assert report.verdict == "It is a close call: leave tool search as it is until you know more."
    assert (report.summary.steps, report.to_paste()) == ((), [])
    assert " ".join(report.summary.reasons).count("To measure it") == 1
    assert len(report.decision.doubts) > 1
    for doubt in report.decision.doubts:
        assert " ".join(f"{report} {report.details()}".split()).count(doubt.text) == 1


def test_each_tipping_value_is_the_first_that_changes_the_answer():
    def pays(**workload):
        return tk.estimate_cost(NEAR_EVEN, workload=tk.Workload(**workload)).pays

    points, assumed = tipping_points(NEAR_EVEN), tk.estimate_cost(NEAR_EVEN).resolved
    assert len(points) > 1
    for key, tipping in points.items():
        assert pays(**{key: tipping}) != pays()
        low, high = sorted((tipping, getattr(assumed, key)))
        assert all(pays(**{key: value}) == pays() for value in DIALS[key].plausible if low < value < high)


def test_what_is_given_is_never_varied():
    first, *_ = tipping_points(NEAR_EVEN)
    assumed = float(getattr(tk.estimate_cost(NEAR_EVEN).resolved, first))
    assert first not in tipping_points(NEAR_EVEN, **{first: assumed})


def test_a_default_value_counts_as_given_when_it_is_named():
    inputs = tk.audit(NEAR_EVEN, workload={"turns": 5}).to_dict()["inputs"]
    assert (inputs["turns"]["basis"], inputs["found"]["basis"]) == ("given", "assumed")


def test_a_million_conversations_never_start_cold():
    for size in range(10, 60, 5):
        catalog = SAMPLE.with_tools(SAMPLE.tools[:size])
        assert "shared_cache" not in tipping_points(catalog, conversations=1_000_000)


@pytest.mark.parametrize(
    ("key", "bound", "value", "text"),
    [
        ("searches", "at most", 1, "a conversation needs at most 1 search"),
        ("turns", "at least", 11, "a conversation has at least 11 turns"),
        ("shared_cache", "at least", 0.4, "at least 40% of conversations start with a warm cache"),
    ],
)
def test_conditions_are_whole_phrases(key, bound, value, text):
    assert DIALS[key].condition(bound, value) == text


def test_a_what_if_has_the_verdict_of_an_audit_with_the_same_inputs():
    asked = tk.audit(NEAR_EVEN, mechanism="claude-code").supposing({"turns": 9}, None)
    assert asked.decision == tk.audit(NEAR_EVEN, mechanism="claude-code", workload={"turns": 9}).decision


def test_the_unsure_count_of_japanese_can_make_a_close_call():
    tools = [
        {"name": f"t{n}", "description": "配達の状況を調べます。" * 12, "input_schema": {"type": "object"}}
        for n in range(23)
    ]
    assert "token_share" in tipping_points(tools)
    assert "outside English" in " ".join(tk.audit(tools).details().split())
    assert "token_share" not in tk.audit(NEAR_EVEN).to_dict()["inputs"]


@pytest.mark.parametrize("mechanism", ["api", "agent-sdk", "claude-code"])
def test_without_call_counts_keeping_a_tool_loaded_has_no_saving(mechanism):
    plain, kept = (tk.audit(SAMPLE, mechanism=mechanism, keep_loaded=own) for own in (None, "track_delivery"))
    assert plain.keep_loaded == []
    assert kept.cost.search_cached.dollars > plain.cost.search_cached.dollars
    assert sum(step.saving or 0 for step in kept.changes) <= sum(step.saving for step in plain.changes)


def test_dollars_are_for_a_month_only_if_the_volume_is_given():
    assert "a month" not in " ".join(str(tk.audit(SAMPLE)).split())
    assert "a month" in " ".join(str(tk.audit(SAMPLE, workload={"conversations": 1_000})).split())


@pytest.mark.parametrize("seed", range(6))
def test_recommend_loaded_and_the_audit_choose_tools_that_save_the_same(seed):
    names = Random(seed).sample(SAMPLE.names, 4 + 6 * seed)
    calls = {name: 1000 / rank**1.3 for rank, name in enumerate(names, 1)}
    recommended = tk.recommend_loaded(SAMPLE, calls).names
    advised, chosen = (tk.audit(SAMPLE, calls=calls, keep_loaded=kept) for kept in (None, recommended))
    assert chosen.both_bills[1].dollars == pytest.approx(advised.both_bills[1].dollars, rel=WORTH)
