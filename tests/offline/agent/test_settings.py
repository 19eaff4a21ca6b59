import pytest

from toolsearch_kit.base.tool import Tool
from toolsearch_kit.offline.agent.rules import RULES
from toolsearch_kit.offline.agent.settings import agent_settings
from toolsearch_kit.tools.catalog.catalog import Catalog

VALUES = [None, "true", "false", "auto", "auto:0"]
POST, SEARCH = "mcp__slack__post_message", "mcp__slack__search_messages"
OVERRIDDEN = ["betas-disabled", "managed-override"]

BLOCKS = [
    ({"conditions": ["hipaa"]}, "hipaa"),
    ({"conditions": ["hipaa", *OVERRIDDEN]}, "hipaa"),
    ({"platform": "foundry-azure"}, "foundry-azure"),
    ({"model": "claude-3-7-sonnet-20250219"}, "old-model"),
    ({"model": "claude-3-5-haiku-latest"}, "old-model"),
    ({"platform": "google-cloud", "model": "claude-opus-4-1"}, "google-cloud-old-model"),
    ({"platform": "google-cloud", "model": "claude-sonnet-4@20250514"}, "google-cloud-old-model"),
    ({"conditions": ["toolsearch-denied"]}, "toolsearch-denied"),
    ({"conditions": "betas-disabled"}, "betas-disabled"),
    ({"conditions": OVERRIDDEN, "version": "2.1.226"}, "betas-disabled"),
]
CHOICES = [
    ({}, True, "default"),
    ({"enable_tool_search": ""}, True, "default"),
    ({"enable_tool_search": " true "}, True, "true"),
    ({"enable_tool_search": "false"}, False, "false"),
    ({"enable_tool_search": "false", "conditions": ["already-on"]}, False, "false"),
    ({"enable_tool_search": "auto"}, False, "auto-below"),
    ({"enable_tool_search": "auto:100", "builtin_tokens": 2_000_000}, False, "auto-never"),
    ({"platform": "google-cloud", "version": "2.1.220"}, False, "old-google-cloud"),
    ({"platform": "google-cloud", "version": "2.1.220", "enable_tool_search": "true"}, True, "true"),
    ({"platform": "google-cloud", "version": "2.1.221"}, True, "default"),
    ({"enable_tool_search": "auto:0"}, True, "auto-reached"),
    ({"enable_tool_search": "auto", "conditions": ["already-on"]}, True, "auto-stays-on"),
    ({"model": "claude-opus-4-20250514"}, True, "default"),
    ({"model": "claude-mythos-preview"}, True, "default"),
    ({"platform": "bedrock"}, True, "default"),
    ({"platform": "google-cloud", "model": "claude-haiku-4-5"}, True, "default"),
    ({"conditions": OVERRIDDEN, "version": "2.1.227"}, True, "default"),
    ({"platform": "gateway", "version": "v2.1.303"}, False, "old-gateway"),
    ({"platform": "gateway", "version": "2.1.99"}, False, "old-gateway"),
    ({"platform": "gateway", "version": "2.1.303", "enable_tool_search": "true"}, True, "true"),
    ({"platform": "gateway", "version": "2.1.304 (Claude Code)"}, True, "default"),
]


@pytest.mark.parametrize("value", VALUES)
@pytest.mark.parametrize(("options", "rule"), BLOCKS)
def test_no_value_lifts_a_block(catalog, options, rule, value):
    decision = agent_settings(catalog, enable_tool_search=value, **options)
    assert (decision.on, decision.rule, len(decision.loaded), decision.deferred) == (False, rule, 5, ())


@pytest.mark.parametrize(("options", "on", "rule"), CHOICES)
def test_the_rule_that_decides(catalog, options, on, rule):
    decision = agent_settings(catalog, **options)
    assert (decision.on, decision.rule, len(decision.deferred)) == (on, rule, 5 if on else 0)


def test_every_rule_has_a_case():
    assert {case[-1] for case in BLOCKS + CHOICES} == {rule.name for rule in RULES}


@pytest.mark.parametrize(
    ("value", "model", "threshold"),
    [
        ("auto", "claude-opus-5", 100_000),
        ("auto", "claude-haiku-4-5", 20_000),
        ("auto:7", "claude-haiku-4-5", 14_000),
    ],
)
def test_search_comes_on_exactly_at_the_threshold(catalog, value, model, threshold):
    options = {"enable_tool_search": value, "model": model}
    gap = threshold - agent_settings(catalog, **options).deferrable_tokens
    at = agent_settings(catalog, builtin_tokens=gap, **options)
    assert (at.on, at.threshold, at.deferrable_tokens) == (True, threshold, threshold)
    assert not agent_settings(catalog, builtin_tokens=gap - 1, **options).on


def test_always_loaded_tools_do_not_count_toward_the_threshold(catalog):
    rest = Catalog(tuple(tool for tool in catalog if tool.server != "slack"))
    exempt = agent_settings(catalog, always_load={"slack": True})
    assert exempt.deferrable_tokens == agent_settings(rest).deferrable_tokens
    assert exempt.deferrable_tokens < agent_settings(catalog).deferrable_tokens


@pytest.mark.parametrize(
    ("marks", "version", "loaded", "warning"),
    [
        ({"slack": True}, "2.1.121", (POST, SEARCH), "5 seconds"),
        ({"slack": True}, "2.1.120", (), "needs v2.1.121"),
        ({POST: True}, "2.1.300", (POST,), ""),
        ({"slack": False, POST: True}, "2.1.287", (), ""),
        ({"slack": False, POST: True}, "2.1.286", (POST,), "needs v2.1.287"),
        ({"slack": True, POST: False}, "2.1.285", (SEARCH,), "--mcp-config"),
        ({"slack": True, POST: False}, "2.1.284", (POST, SEARCH), "needs v2.1.285"),
    ],
)
def test_always_load(catalog, marks, version, loaded, warning):
    decision = agent_settings(catalog, always_load=marks, version=version)
    assert decision.loaded == loaded
    assert warning in " ".join(decision.warnings)


@pytest.mark.parametrize("value", VALUES)
def test_always_load_wins_over_any_value(catalog, value):
    assert POST in agent_settings(catalog, enable_tool_search=value, always_load={"slack": True}).loaded


def test_search_has_a_cost_of_its_own_that_five_small_tools_do_not_repay(catalog):
    off = agent_settings(catalog, enable_tool_search="false")
    assert agent_settings(catalog).upfront_tokens > off.upfront_tokens == off.deferrable_tokens


@pytest.mark.parametrize("value", ["true", "false"])
def test_instructions_take_context_up_to_the_cut_but_do_not_count_toward_auto(catalog, value):
    none, long, longer = (
        agent_settings(Catalog(catalog.tools, instructions=texts), enable_tool_search=value)
        for texts in ({}, {"slack": "word " * 1_000}, {"slack": "word " * 5_000})
    )
    assert none.upfront_tokens + 800 < long.upfront_tokens == longer.upfront_tokens
    assert none.deferrable_tokens == long.deferrable_tokens


def test_a_mark_in_the_catalog_holds_unless_the_server_is_set_to_false():
    catalog = Catalog((Tool("a", server="s", always_load=True), Tool("b", server="s")))
    assert agent_settings(catalog).loaded == ("mcp__s__a",)
    assert agent_settings(catalog, always_load={"s": False}).loaded == ()


@pytest.mark.parametrize(
    ("options", "window"),
    [
        ({"platform": "gateway", "version": "2.1.284"}, 200_000),
        ({"platform": "gateway", "version": "2.1.285"}, 1_000_000),
        ({"platform": "bedrock", "version": "2.1.286"}, 200_000),
        ({"platform": "bedrock", "version": "2.1.286", "model": "claude-opus-5[1m]"}, 1_000_000),
        ({"platform": "bedrock", "version": "2.1.286", "model": "claude-sonnet-5"}, 1_000_000),
        ({"model": "claude-sonnet-4-6"}, 200_000),
        ({"model": "claude-sonnet-4-6[1m]"}, 1_000_000),
    ],
)
def test_the_window_depends_on_the_platform_and_the_version(catalog, options, window):
    assert agent_settings(catalog, **options).window == window


@pytest.mark.parametrize(
    ("patch", "lost"),
    [(50, False), (78, False), (90, False), (98, True), (205, True), (207, False), (209, False)],
)
def test_which_versions_lose_the_cache(catalog, patch, lost):
    assert ("prompt cache" in str(agent_settings(catalog, version=f"2.1.{patch}").warnings)) is lost


def test_a_tool_that_is_left_out_is_named_and_takes_no_context(catalog):
    faulty = Tool("bad", "", {"type": "object", "properties": {"a b": {}}}, "slack")
    decision = agent_settings(Catalog((*catalog, faulty)))
    assert "`mcp__slack__bad`: left out" in decision.warnings[0]
    assert decision.upfront_tokens == agent_settings(catalog).upfront_tokens


def test_built_in_tools_take_context_only_when_search_is_off(catalog):
    for value, extra in (("true", 0), ("false", 900)):
        with_them, without = (
            agent_settings(catalog, enable_tool_search=value, builtin_tokens=size) for size in (900, 0)
        )
        assert with_them.upfront_tokens - without.upfront_tokens == extra


def test_a_list_of_definitions_is_not_a_catalog():
    with pytest.raises(ValueError, match=r"tk\.load_catalog"):
        agent_settings([{"name": "add"}])


def test_a_long_description_counts_up_to_the_cut():
    long, longer = (agent_settings(Catalog((Tool("t", "word " * n),))) for n in (1_000, 5_000))
    assert long.deferrable_tokens == longer.deferrable_tokens


@pytest.mark.parametrize(("size", "warning"), [(9, "faster"), (10, None), (10_001, "10,000")])
def test_warnings_about_size(size, warning):
    warnings = agent_settings(Catalog(tuple(Tool(f"t{n}", server="s") for n in range(size)))).warnings
    assert [warning in text for text in warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    ("value", "meaning"),
    [
        *((value, "false") for value in ("0", "no", "off", " FALSE ")),
        *((value, "true") for value in ("1", "on", "flase", "AUTO", " auto")),
        ("auto:", "auto:10"),
        ("auto:101", "auto:100"),
        ("auto:-1", "auto:0"),
        ("auto:2.9", "auto:2"),
        ("auto:5%", "auto:5"),
    ],
)
def test_an_undocumented_value_is_read_as_the_client_reads_it_with_a_warning(catalog, value, meaning):
    odd, plain = (agent_settings(catalog, enable_tool_search=each) for each in (value, meaning))
    assert (odd.rule, odd.threshold, odd.warnings[1:]) == (plain.rule, plain.threshold, plain.warnings)
    assert f"reads it as `{meaning}`" in odd.warnings[0]


@pytest.mark.parametrize("value", [True, 5])
def test_a_value_must_be_text(catalog, value):
    with pytest.raises(ValueError, match="from 0 to 100"):
        agent_settings(catalog, enable_tool_search=value)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"platform": "azure"}, "foundry-azure"),
        ({"conditions": ["hippa"]}, "Try: hipaa"),
        ({"version": "latest"}, "claude --version"),
        ({"builtin_tokens": -1}, "0 or more"),
        ({"always_load": ["slack"]}, "True or False"),
        ({"always_load": {"slack": "true"}}, "True or False"),
        ({"always_load": {"slack__post_message": True}}, POST),
    ],
)
def test_other_bad_input_is_explained(catalog, options, message):
    with pytest.raises(ValueError, match=message):
        agent_settings(catalog, **options)


def test_the_view_shows_the_reason_and_the_gauge_and_escapes_names():
    catalog = Catalog((Tool("<b>x", server="<i>"),))
    decision = agent_settings(catalog, enable_tool_search="auto:0", always_load={"<i>": True})
    html = decision._repr_html_() + decision.snippets._repr_html_()
    assert "have reached the share of the window" in html
    assert "0% of 1,000,000" in html
    assert "&lt;i&gt;" in html
    assert "<i>" not in html


@pytest.mark.parametrize(("value", "warned"), [(None, True), ("true", True), ("false", False)])
def test_another_vendors_model_is_warned_of_while_search_is_on(catalog, value, warned):
    with pytest.warns(UserWarning, match="does not name a Claude model"):
        decision = agent_settings(catalog, model="acme/otter-1", platform="gateway", enable_tool_search=value)
    assert ("set `ENABLE_TOOL_SEARCH=false`" in decision.warnings[0]) == warned
    assert any("those of `claude-opus-5`" in warning for warning in decision.warnings)
