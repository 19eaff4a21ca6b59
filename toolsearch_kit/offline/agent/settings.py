"""Is tool search on in the Agent SDK or Claude Code, what is loaded up front, and why? A simulation."""

import math
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from toolsearch_kit.api.limits import MAX_DEFERRED_TOOLS
from toolsearch_kit.api.models import DEFAULT_MODEL, generation, model_info, resembles_claude
from toolsearch_kit.api.tokens import definition_tokens
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.render.html import View
from toolsearch_kit.base.render.words import once_each
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.offline.agent import rules
from toolsearch_kit.offline.agent.footprint import instruction_tokens, name_tokens, search_tokens
from toolsearch_kit.offline.agent.snippets import Snippets, write_snippets
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.claude_code import changes, has_entry, mcp_tools, require, require_all
from toolsearch_kit.tools.findability.advice import category_hint

SMALL_CATALOG = 10
SHOWN_MISSING = 3
NO_ENTRY = "`{}` names a server that comes with a plugin or an app. It has no entry that you can mark."
PLATFORM_SWITCHES = {
    "bedrock": "CLAUDE_CODE_USE_BEDROCK",
    "google-cloud": "CLAUDE_CODE_USE_VERTEX",
    "foundry-azure": "CLAUDE_CODE_USE_FOUNDRY",
}


@dataclass(frozen=True, repr=False)
class Decision(View):
    """Whether search is `on`, the `rule` that decided, and the MCP tools that are `loaded` and `deferred`.

    Token figures are estimates. `threshold` is None unless the setting is `auto`. `upfront_tokens` is what
    these tools take before the first message: loaded definitions, the servers' instructions and, with search
    on, the deferred names and ToolSearch itself.
    """

    on: bool
    rule: str
    reason: str
    loaded: tuple[str, ...]
    deferred: tuple[str, ...]
    deferrable_tokens: int
    threshold: int | None
    window: int
    upfront_tokens: int
    warnings: tuple[str, ...]
    snippets: Snippets

    template = "offline/agent/decision.html"

    def __repr__(self) -> str:
        counts = f"{len(self.loaded):,} loaded, {len(self.deferred):,} deferred"
        return f"<Tool search {'on' if self.on else 'off'} by rule {self.rule!r}: {counts}>"


def agent_settings(
    catalog: Catalog,
    *,
    enable_tool_search: str | None = None,
    model: str = DEFAULT_MODEL,
    always_load: Mapping[str, bool] | None = None,
    builtin_tokens: int = 0,
    platform: str = "anthropic",
    version: str = rules.MEASURED_VERSION,
    conditions: Collection[str] = (),
) -> Decision:
    """What an agent with this catalog as its MCP and custom tools would do, by the rules of December 2026.

    enable_tool_search: the variable's value: None for unset, "true", "false", "auto" or "auto:N".
    always_load: `alwaysLoad` by server, and `anthropic/alwaysLoad` marks by `mcp__server__tool` name.
        They are added to the marks that the catalog holds.
    builtin_tokens: the size of the built-in tools that load on demand, which `/context` shows.
    platform: "anthropic", "bedrock", "google-cloud", "foundry-azure" or "gateway".
    version: the Claude Code release, which the SDK runs underneath.
    conditions: any of "already-on", "betas-disabled", "managed-override", "toolsearch-denied", "hipaa".
    """
    tools, info, release = mcp_tools(catalog), model_info(model), rules.read_version(version)
    value = _read_value(enable_tool_search)
    setting = rules.read_setting(value)
    asked = _read_marks(always_load or {}, tools)
    marks = {name: on for name, on in asked.items() if name in tools or has_entry(name)}
    require(platform, rules.PLATFORMS, "platform")
    active = require_all(conditions, rules.CONDITIONS, "condition")
    require_number("builtin_tokens", builtin_tokens, whole=True)

    sizes = {
        name: definition_tokens(tool.definition() | {"name": name}, info) for name, tool in tools.items()
    }
    kept = {
        name
        for name, tool in tools.items()
        if rules.always_loaded(marks.get(tool.server), marks.get(name, tool.always_load or None), release)
    }
    tokens = builtin_tokens + sum(size for name, size in sizes.items() if name not in kept)
    window = rules.context_window(info, model, platform, release)
    threshold = None if setting.percent is None else math.ceil(window * setting.percent / 100)
    series = generation(info.id) or (5, 0)  # a model with no number in its name is taken for a recent one
    situation = rules.Situation(setting, threshold, tokens, series, platform, release, active)
    rule = rules.decide(situation)
    loaded = tuple(name for name in tools if name in kept or not rule.on)
    deferred = tuple(name for name in tools if name not in kept and rule.on)
    upfront = instruction_tokens(catalog, info) + sum(sizes[name] for name in loaded)
    upfront += search_tokens(info) + name_tokens(deferred, info) if rule.on else builtin_tokens
    hint = category_hint(catalog) if rule.on else ""
    return Decision(
        on=rule.on,
        rule=rule.name,
        reason=rule.reason,
        loaded=loaded,
        deferred=deferred,
        deferrable_tokens=tokens,
        threshold=threshold,
        window=window,
        upfront_tokens=upfront,
        warnings=(
            *_model_warnings(model, rule),
            *_value_warnings(value, setting),
            *_missing_warnings(catalog),
            *(NO_ENTRY.format(name) for name in asked if name not in marks),
            *_mark_warnings(marks, tools, release),
            *_warnings(situation, rule, tools),
        ),
        snippets=write_snippets(catalog, _environment(value, situation), marks, model=model, hint=hint),
    )


def _read_value(value: str | None) -> str:
    if not isinstance(value, str | None):
        raise ValueError(
            f"ENABLE_TOOL_SEARCH cannot be {value!r}. Leave it unset, or use the text 'true', 'false', "
            "'auto' or 'auto:N', with N a whole number from 0 to 100, as in 'auto:5'."
        )
    return value or ""


def _environment(value: str, situation: rules.Situation) -> dict[str, str]:
    env = {"ENABLE_TOOL_SEARCH": value} if value else {}
    if situation.platform in PLATFORM_SWITCHES:
        env[PLATFORM_SWITCHES[situation.platform]] = "1"
    if "betas-disabled" in situation.conditions:
        env["CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS"] = "1"
    return env


def _read_marks(always_load: Mapping[str, bool], tools: Mapping[str, Tool]) -> Mapping[str, bool]:
    if not isinstance(always_load, Mapping) or not all(isinstance(v, bool) for v in always_load.values()):
        raise ValueError("always_load maps servers and tools to True or False, as in {'slack': True}.")
    known = dict.fromkeys([*(tool.server for tool in tools.values()), *tools])
    require_all(always_load, known, "server or tool")
    return always_load


def _model_warnings(model: str, rule: rules.Rule) -> Iterator[str]:
    if resembles_claude(model):
        return
    if rule.on:
        yield (
            f"`{model}` does not name a Claude model, so its endpoint may not support deferred tools. "
            "If requests fail or the agent stops early, set `ENABLE_TOOL_SEARCH=false`."
        )
    yield f"The context window and the token figures are those of `{DEFAULT_MODEL}`, not of `{model}`."


def _value_warnings(value: str, setting: rules.Setting) -> Iterator[str]:
    meaning = f"auto:{setting.percent}" if setting.mode == "auto" else setting.mode
    if value not in (meaning, "auto"):
        yield (
            f"`{value}` is not a documented value. Claude Code {rules.MEASURED_VERSION} reads it as "
            f"`{meaning}`, and shows no error."
        )


def _missing_warnings(catalog: Catalog) -> list[str]:
    missing = (change for change in changes(catalog) if change.left_out)
    remark = "left out by Claude Code, which shows no error."
    return once_each(
        ((f"`{each.name}`", f"{remark} {each.what} {each.fix}") for each in missing), SHOWN_MISSING
    )


def _mark_warnings(
    marks: Mapping[str, bool], tools: Mapping[str, Tool], version: rules.Version
) -> Iterator[str]:
    used = {(name in tools, value) for name, value in marks.items()}
    for is_tool, value, what, since in (
        (False, True, "A server's `alwaysLoad: true`", rules.SERVER_ALWAYS_LOAD),
        (False, False, "A server's `alwaysLoad: false`", rules.SERVER_OPT_OUT),
        (True, False, "A tool's own `false` mark", rules.TOOL_OPT_OUT),
    ):
        if (is_tool, value) in used and version < since:
            yield f"{what} needs v{'.'.join(map(str, since))}, so it is ignored here."
    if (False, True) in used and version >= rules.SERVER_ALWAYS_LOAD:
        yield "Start-up waits up to 5 seconds for a server with `alwaysLoad: true`."
    if (True, False) in used and version >= rules.TOOL_OPT_OUT:
        yield "A tool's `false` mark holds only for servers from the SDK, `--mcp-config` or a plugin."


def _warnings(situation: rules.Situation, rule: rules.Rule, tools: Mapping[str, Tool]) -> Iterator[str]:
    if rule.on and len(tools) < SMALL_CATALOG:
        yield f"Below about {SMALL_CATALOG} tools, `false` is usually faster: a search is a round trip."
    if len(tools) > MAX_DEFERRED_TOOLS:
        yield f"The documented limit is {MAX_DEFERRED_TOOLS:,} tools, and this catalog has {len(tools):,}."
    if rule.on and situation.platform == "gateway":
        yield "A gateway can drop deferral and still answer 200. Check with `/context`."
    if rule.on and rules.within(situation.version, rules.CACHE_LOST):
        yield f"This version loses the prompt cache at its first search. v{rules.CACHE_KEPT_FROM} keeps it."
