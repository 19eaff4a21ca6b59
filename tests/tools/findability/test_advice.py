from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import toolsearch_kit as tk
from tests.learner import words
from toolsearch_kit.base.tool import Tool

GOOD = "Look up a customer's unpaid bills, to chase late payment."


def flagged(rule, *tools):
    return [each for each in tk.advise(tk.Catalog(tools)).suggestions if each.rule == rule]


def test_the_samples_short_list_is_its_badly_described_tools():
    top = tk.advise(tk.sample_catalog()).top
    assert len(top) == 10
    assert max(Counter(each.rule for each in top).values()) == 3
    assert {each.tools[0] for each in top if len(each.tools) == 1} == {
        *("rebal_v2", "github_get_info", "grafana_proxy_ds", "jira_do_bulk"),
        *("postgres_run_maint", "sentry_run_autofix", "query_slack", "splunk_send_hec"),
    }


def test_a_well_worded_tool_gets_no_advice():
    advice = tk.advise(tk.Catalog((Tool("billing_list_invoices", GOOD),)))
    assert repr(advice) == "<Advice: 0 suggestions>"
    assert "No vague names" in words(advice.__html__())


@pytest.mark.parametrize(
    ("name", "vague"), [("getData", True), ("search", True), ("get_invoice", False), ("run_query", False)]
)
def test_vague_names(name, vague):
    assert bool(flagged("vague name", Tool(name, GOOD))) == vague


def test_a_vague_name_is_offered_the_words_that_its_definition_repeats():
    (suggestion,) = flagged("vague name", Tool("get_item", "Fetch one whole invoice. Invoices are kept."))
    assert suggestion.fix.endswith("offers “invoice”.")


@pytest.mark.parametrize(
    ("text", "thin"),
    [
        ("", True),
        ("Lists the open invoices.", True),
        ("Billing.", True),
        (GOOD, False),
        ("未払いの請求書を調べる", False),
    ],
)
def test_thin_descriptions(text, thin):
    assert bool(flagged("thin description", Tool("list_open_invoices", text))) == thin


@pytest.mark.parametrize(
    ("text", "jargon"),
    [
        ("Runs the EOD job for a BU.", True),
        ("Fetch a URL as PDF.", False),
        ("Search issues with JQL.", False),
    ],
)
def test_jargon(text, jargon):
    assert bool(flagged("jargon", Tool("close_books", text))) == jargon


def test_a_tool_that_loses_the_search_for_its_own_name_is_shadowed():
    rivals = (Tool(f"get_invoice_{part}", "Get an invoice.") for part in ("tax", "pdf", "sum", "due", "note"))
    shadowed = flagged("shadowed", Tool("get_invoice", f"{GOOD} " * 20), *rivals)
    assert shadowed[0].tools == ("get_invoice",)
    assert len(shadowed[1].tools) == 5  # and the rivals, whose descriptions are the same


def test_clashing_servers_are_told_their_prefix_until_they_have_it():
    servers = {
        server: tk.Catalog(tuple(Tool(name, GOOD, server=server) for name in ("list_bills", "pay_bill")))
        for server in ("stripe", "xero")
    }
    first, _ = flagged("missing namespace", *servers["stripe"], *servers["xero"])
    assert "Used more than once: list_bills" in first.problem
    assert "stripe_list_bills" in first.fix
    assert not flagged(
        "missing namespace", *(t for name, own in servers.items() for t in own.namespace(name))
    )


def test_an_argument_described_below_or_by_reference_is_not_bare():
    properties = {"id": {}, "who": {"$ref": "#/$defs/who"}, "tags": {"items": {"description": "A tag."}}}
    (suggestion,) = flagged("undescribed arguments", Tool("tag_bill", GOOD, {"properties": properties}))
    assert suggestion.problem.startswith("1 argument has")
    assert "“id”" in suggestion.fix


def test_the_hint_names_each_service_as_its_tools_spell_it():
    sample = tk.sample_catalog()
    assert "dispatch, GitHub, Grafana, Jira," in tk.category_hint(sample)
    assert tk.category_hint(sample.servers["jira"]).startswith(
        "You can search for Jira tools on these topics: issue"
    )
    assert tk.category_hint(tk.Catalog()) == ""


@pytest.mark.parametrize(("server", "whose"), [("xero-mcp", "Xero tools"), ("export_final", "tools")])
def test_a_lone_servers_name_counts_only_if_its_tools_use_it(server, whose):
    catalog = tk.Catalog((Tool("pay_bill", "Pay a bill in Xero.", server=server),))
    assert tk.category_hint(catalog).startswith(f"You can search for {whose} on")


def test_the_hint_gives_examples_where_a_few_topics_would_leave_out_many_tools():
    things = "apple boat cloud drum egg fork gate harp island jar kite lamp moon nest oven pipe rope sock"
    catalog = tk.Catalog(tuple(Tool(f"get_{thing}", f"Get the {thing}.") for thing in things.split()))
    assert tk.category_hint(catalog).startswith("You can search for tools, such as get_apple, get_drum, ")
    assert "on these topics: apple, boat" in tk.category_hint(catalog.with_tools(catalog.tools[:14]))


def test_the_hint_stays_one_short_sentence_for_a_large_catalog():
    assert len(tk.category_hint(tk.generated_catalog(2000))) < 300


TEXT = st.text("ab_-. <É天A2", max_size=12)
SCHEMAS = st.sampled_from([None, [], {"properties": 3}, {"properties": {"<x": True}}])


@given(st.lists(st.builds(Tool, TEXT, TEXT, SCHEMAS, TEXT), max_size=12))
def test_faulty_tools_get_advice_as_text(tools):
    catalog = tk.Catalog(tuple(tools))
    advice = tk.advise(catalog)
    assert all(set(each.tools) <= set(catalog.names) and each.fix for each in advice.suggestions)
    assert "<x" not in advice.__html__()
    assert bool(tk.category_hint(catalog)) == bool(tools)


@pytest.mark.parametrize("function", [tk.advise, tk.category_hint])
def test_a_list_of_definitions_is_pointed_to_load_catalog(function):
    with pytest.raises(ValueError, match="load_catalog"):
        function([{"name": "a"}])


@pytest.mark.parametrize(
    ("tools", "topics"),
    [
        ({"merge_pull_request": "Merge a pull request.", "get_pull_request": "Read one."}, "pull request"),
        ({"read_multiple_files": "Read multiple files.", "move_file": "Move a file."}, "files"),
        ({"void_invoice": "Void an invoice.", "calc_kt": "Find a fare.", "think": "Think."}, "invoice"),
        (
            {"void_invoice": "請求書を取り消します。", "find_user_by_id": "社員を探します。"},
            "invoice and user",
        ),
    ],
)
def test_topics_are_whole_terms_and_not_verbs_adjectives_or_abbreviations(tools, topics):
    catalog = tk.Catalog(tuple(Tool(*each) for each in tools.items()))
    assert tk.category_hint(catalog) == f"You can search for tools on these topics: {topics}."
