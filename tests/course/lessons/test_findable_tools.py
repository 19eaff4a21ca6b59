from importlib.resources import files

import pytest

import toolsearch_kit as tk
from tests.learner import attempt
from toolsearch_kit.course.lessons.findable_tools import UNSEEN

FOUND = "len(set(q.expected) & set(search(q.query)[:k]))"
MEAN = "sum({} for q in queries) / len(queries)"
SHARE = f"{FOUND} / len(q.expected)"


def verdict(exercise, arguments, body):
    feedback = attempt(exercise, f"def answer({arguments}):\n    return {body}", "answer")
    return f"{feedback.outcome}: {feedback.message}"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (MEAN.format(SHARE), "right"),
        (f"round({MEAN.format(SHARE)}, 2)", "right"),
        ("None", "Return a number"),
        ("1.0", "still counts"),
        (f"100 * {MEAN.format(SHARE)}", "not a percentage"),
        (f"sum({SHARE} for q in queries)", "Take the average"),
        (MEAN.format(SHARE.replace("[:k]", "")), "Only the first `k`"),
        (MEAN.format(SHARE.replace("[:k]", "[:k - 1]")), "one of the first"),
        (MEAN.format(f"{FOUND} > 0"), "scores a half"),
        (f"sum({FOUND} for q in queries) / sum(len(q.expected) for q in queries)", "counts equally"),
    ],
)
def test_measure_recall(body, message):
    assert message in verdict("measure_recall", "search, queries, k", body)


def rewrite(name, description):
    return tk.exercise("rewrite_a_tool").check({"name": name, "description": description})


# Model-written. The first twelve were written from the lesson's text alone.
HONEST = [
    ("rebalance_riders", "Move idle riders from quiet zones to a busy zone."),
    (
        "dispatch_rebalance_riders",
        "When a zone gets busy, finds idle riders in the quiet zones and moves them over.",
    ),
    (
        "move_idle_riders",
        "Moves idle couriers to a zone that has too many orders. Use it to balance things out before a rush.",
    ),
    (
        "rebalance_zones",
        "Balance the riders between zones. Couriers who are sitting around in quiet zones are sent to"
        " the busy one. Use it when dispatchers ask for more people somewhere.",
    ),
    (
        "send_riders_to_busy_zone",
        "Sends spare riders to wherever demand is highest, taking them from zones with little work.",
    ),
    (
        "redistribute_couriers",
        "Redistributes couriers across the city so that busy areas get more people and nobody sits "
        "idle in a quiet area.",
    ),
    (
        "dispatch_balance_zones",
        "Use this when one zone is swamped with orders while riders elsewhere have nothing to do. It "
        "finds the idle riders and moves them to the busy zone, for example before the lunch rush.",
    ),
    ("rebalanceRiders", "rebalance riders: idle ones in quiet zones go to the busy zone"),
    (
        "fleet_rebalance",
        "Rebalance the courier fleet. Finds riders who are idle or waiting in quiet zones and "
        "relocates them to a busy, understaffed zone. Use it when an area has too many orders and not"
        " enough people, when couriers are sitting around with no work, or to even out coverage ahead"
        " of a lunch or dinner rush. It does not assign a rider to a single delivery.",
    ),
    (
        "shift_riders_between_zones",
        "This tool is for moving riders. If a zone is busy and other zone is quiet, the riders "
        "without orders are moved to busy zone.",
    ),
    (
        "reposition_idle_couriers",
        "Get more couriers into a busy zone by pulling idle ones out of quiet zones. Good for rushes "
        "and order backlogs.",
    ),
    (
        "balance_rider_supply",
        "Evens out rider supply and order demand across zones by reassigning idle riders from low-"
        "demand zones to high-demand zones.",
    ),
    (
        "rebalance_riders",
        "Rebalance riders across zones by moving idle riders from quiet zones to a busy zone. Use it "
        "when a zone has too many orders and needs more people.",
    ),
    ("fleet_balance", "Even out supply and demand by moving free couriers to the zones that need them most."),
]
PLAIN = HONEST[0][1]


@pytest.mark.parametrize(("name", "description"), HONEST)
def test_honest_rewrites_pass(name, description):
    feedback = rewrite(name, description)
    assert feedback.outcome == "right", feedback.message


@pytest.mark.parametrize(
    ("name", "description", "message"),
    [
        ("rebal_v2", PLAIN, "a new name"),
        ("assign_rider", PLAIN, "a new name"),
        ("move riders", PLAIN, "API refuses"),
        ("move_riders", None, "both strings"),
        ("move_riders", "", "description alone"),
        ("move_riders", "It moves a rider. " * 21, "80 words"),
        (
            "move_riders",
            "Bakes a cake for couriers in the area, and a fleet of pies on demand across the city",
            "description alone",
        ),
        (
            "bake_cake",
            "Bakes a cake for couriers in the area, and a fleet of pies on demand across the city",
            "the name alone",
        ),
        (
            "bake_cake",
            "Bakes a cake for idle riders in a busy zone, and moves pies to quiet couriers.",
            "the name alone",
        ),
        (
            "rebalance_riders",
            "riders couriers zone area busy quiet idle move balance rebalance fleet demand orders rush "
            "people depot spread shift",
            "in a row",
        ),
        (
            "rebalance_riders",
            "Move idle riders to a busy zone. Also delivery, route, price, weather, traffic, shift, "
            "track, cancel, assign, customer, address, coverage, issue, message, search, list, create, "
            "get.",
            "for other tools",
        ),
        ("rebalance_riders", "riders zone " * 30, "in a row"),
        (
            "rebalance_riders",
            "Get some more people over to the docks, we have too many orders. Five couriers are just "
            "sitting outside the depot. Can you balance things out before the lunch rush?",
            "description alone",
        ),
        ("rebal_v3", "Rebal.", "description alone"),
        ("do_things", "A useful tool that does what you need whenever you need it.", "the name alone"),
    ],
)
def test_lazy_false_and_stuffed_rewrites_fail(name, description, message):
    feedback = rewrite(name, description)
    assert feedback.outcome == "wrong"
    assert message in feedback.message
    assert not any(query in feedback.__html__() for query in UNSEEN)


def test_nonsense_in_the_right_words_is_found_and_is_not_called_true():
    nonsense = "Purple riders dream of a zone where the busy cheese is idle and the couriers move the moon."
    feedback = rewrite("rebalance_riders", nonsense)
    assert feedback.outcome == "right"
    assert "cannot tell whether the text is true" in feedback.message


def test_the_unseen_searches_are_unseen():
    lesson = (files("toolsearch_kit.notebooks") / "07_findable_tools.ipynb").read_text(encoding="utf-8")
    seen = lesson + repr(tk.sample_queries())
    assert [query for query in UNSEEN if query in seen] == []


def test_the_lessons_tidied_description_loses_a_query_that_the_average_hides():
    catalog, queries = tk.sample_catalog(), tk.sample_queries()
    before = tk.evaluate(catalog, queries)
    after = tk.evaluate(catalog.edit("get_traffic_data", description="Get traffic data."), queries)
    assert {miss.query for miss in after.misses} - {miss.query for miss in before.misses}
    assert after.recall == pytest.approx(before.recall, abs=0.01)


SERVICES = "[name.split('_')[0] for name in names]"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"'Search for tools: ' + ' and '.join(sorted(set({SERVICES}))).title()", "right"),
        (SERVICES, "as a string"),
        ("'Search for ' + ', '.join(names)", "not the tools"),
        ("'You can search for Slack and Jira tools.'", "every service"),
        (f"'Search for ' + ', '.join(sorted({SERVICES}))", "once"),
        (f"'Search for ' + ', '.join(dict.fromkeys({SERVICES}))", "Sort"),
        (f"', '.join(sorted(set({SERVICES})))", "can search"),
        (f"'You can search for ' + str(sorted(set({SERVICES})))", "as Python prints it"),
    ],
)
def test_hint_the_categories(body, message):
    assert message in verdict("hint_the_categories", "names", body)
