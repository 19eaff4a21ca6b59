"""Whether the Agent SDK and Claude Code turn tool search on: the first rule that applies decides.

The rules come from the documentation and changelog as of December 2026, and from running the real client.
Their order is the kit's own: it decides which reason is named when several would turn search off.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from toolsearch_kit.api.models import Model, generation

Version = tuple[int, ...]

MEASURED_VERSION = "2.1.358"  # the Claude Code in claude-agent-sdk 0.2.205
AUTO_PERCENT = 10
SMALL_WINDOW = 200_000

# The client's own tools that search defers: on the measured version, and in most public transcripts.
DEFERRED_BUILT_INS = frozenset(
    re.findall(
        r"\w+",
        "CronCreate CronDelete CronList DesignSync EnterPlanMode EnterWorktree ExitPlanMode ExitWorktree "
        "ListMcpResourcesTool LSP Monitor NotebookEdit PushNotification ReadMcpResourceDirTool "
        "ReadMcpResourceTool RemoteTrigger SendMessage TaskCreate TaskGet TaskList TaskOutput TaskStop "
        "TaskUpdate WebFetch WebSearch",
    )
)

PLATFORMS = {
    "anthropic": "Anthropic API",
    "bedrock": "Amazon Bedrock",
    "google-cloud": "Google Cloud Agent Platform",
    "foundry-azure": "Microsoft Foundry on Azure",
    "gateway": "A gateway (ANTHROPIC_BASE_URL)",
}
CONDITIONS = {
    "already-on": "Search came on earlier in this conversation",
    "betas-disabled": "CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS is set",
    "managed-override": "Managed settings keep search on",
    "toolsearch-denied": "ToolSearch is denied, or left out of --tools",
    "hipaa": "The session is configured for HIPAA",
}

# The Claude Code release that brought each behaviour.
SERVER_ALWAYS_LOAD = (2, 1, 121)
MANAGED_OVERRIDE = (2, 1, 227)
TOOL_OPT_OUT = (2, 1, 285)
SERVER_OPT_OUT = (2, 1, 287)
GATEWAY_DEFAULT = (2, 1, 304)
GATEWAY_LARGE_WINDOW = (2, 1, 285)
CLOUD_LARGE_WINDOW = (2, 1, 287)
GOOGLE_CLOUD_OPT_IN = ((2, 1, 119), (2, 1, 220))  # the first and the last

# From 16 public transcripts: the versions whose first search lost the prompt cache, and the next one seen.
# Versions 2.1.69 to 2.1.78 kept it. No transcript shows those between the spans.
CACHE_LOST = ((2, 1, 98), (2, 1, 205))
CACHE_KEPT_FROM = "2.1.209"


def release_of(text: str) -> Version | None:
    """The three numbers of a version, or None if the text is not one."""
    found = re.match(r"\s*v?(\d{1,9})\.(\d{1,9})\.(\d{1,9})", str(text))
    return tuple(map(int, found.groups())) if found else None


def read_version(text: str) -> Version:
    if release := release_of(text):
        return release
    raise ValueError(
        f"A version looks like {MEASURED_VERSION}, not {text!r}. `claude --version` prints yours."
    )


def within(version: Version, span: tuple[Version, Version]) -> bool:
    return span[0] <= version <= span[1]


class Setting(NamedTuple):
    """How ENABLE_TOOL_SEARCH is read: `mode` is "" (unset), "true", "false" or "auto", with its `percent`."""

    mode: str
    percent: int | None = None


def read_setting(value: str) -> Setting:
    """Claude Code refuses no value. Whatever is neither a way to say no nor a lower-case `auto` means on."""
    if value.strip().lower() in ("false", "0", "no", "off"):
        return Setting("false")
    if value != "auto" and not value.startswith("auto:"):
        return Setting("true" if value else "")
    number = re.match(r"auto:\s*([-+]?[0-9]{1,9})", value)
    return Setting("auto", min(max(int(number[1]), 0), 100) if number else AUTO_PERCENT)


@dataclass(frozen=True)
class Situation:
    """What the rules read. `threshold` is None unless the setting is `auto`."""

    setting: Setting
    threshold: int | None
    deferrable_tokens: int
    generation: Version
    platform: str
    version: Version
    conditions: frozenset[str]

    @property
    def overridden(self) -> bool:
        """Whether managed settings remove the block on experimental betas."""
        return "managed-override" in self.conditions and self.version >= MANAGED_OVERRIDE


class Rule(NamedTuple):
    """If `applies`, tool search is `on` or not, for this `reason`."""

    name: str
    on: bool
    applies: Callable[[Situation], bool]
    reason: str


RULES = (
    Rule(
        "hipaa",
        False,
        lambda s: "hipaa" in s.conditions,
        "HIPAA sessions are reported to have no tool search. No value and no managed setting changes that.",
    ),
    Rule(
        "foundry-azure",
        False,
        lambda s: s.platform == "foundry-azure",
        "A Foundry deployment on Azure rejects tool search. The SDK notices, and loads everything.",
    ),
    Rule(
        "old-model",
        False,
        lambda s: s.generation < (4, 0),
        "Models before Opus 4, Sonnet 4 and Haiku 4.5 load everything, whatever the value.",
    ),
    Rule(
        "google-cloud-old-model",
        False,
        lambda s: s.platform == "google-cloud" and s.generation < (4, 5),
        "On Google Cloud, models before 4.5 refuse the beta header that search needs, whatever the value.",
    ),
    Rule(
        "toolsearch-denied",
        False,
        lambda s: "toolsearch-denied" in s.conditions,
        "Without the `ToolSearch` tool nothing could load a deferred tool, so none is deferred.",
    ),
    Rule(
        "betas-disabled",
        False,
        lambda s: "betas-disabled" in s.conditions and not s.overridden,
        "`CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS` overrides any value. Only managed settings override it.",
    ),
    Rule(
        "false", False, lambda s: s.setting.mode == "false", "`false` loads every definition on every turn."
    ),
    Rule(
        "old-gateway",
        False,
        lambda s: s.platform == "gateway" and not s.setting.mode and s.version < GATEWAY_DEFAULT,
        "Before v2.1.304, search stays off behind a gateway until you set a value.",
    ),
    Rule(
        "old-google-cloud",
        False,
        lambda s: (
            s.platform == "google-cloud" and not s.setting.mode and within(s.version, GOOGLE_CLOUD_OPT_IN)
        ),
        "From v2.1.119 to v2.1.220, search stays off on Google Cloud until you set a value.",
    ),
    Rule("auto-never", False, lambda s: s.setting.percent == 100, "`auto:100` means off, at any size."),
    Rule(
        "auto-reached",
        True,
        lambda s: s.threshold is not None and s.deferrable_tokens >= s.threshold,
        "The deferrable definitions have reached the share of the window that `auto` waits for.",
    ),
    Rule(
        "auto-stays-on",
        True,
        lambda s: s.threshold is not None and "already-on" in s.conditions,
        "Once on, `auto` may stay on below the threshold. `(deferred)` in `/context` then needs no action.",
    ),
    Rule(
        "auto-below",
        False,
        lambda s: s.threshold is not None,
        "The deferrable definitions are below the share of the window that `auto` waits for.",
    ),
    Rule(
        "true", True, lambda s: s.setting.mode == "true", "`true` defers definitions, however few they are."
    ),
    Rule("default", True, lambda s: True, "No value is set, and on is the default."),
)


def decide(situation: Situation) -> Rule:
    """The first rule that applies."""
    return next(rule for rule in RULES if rule.applies(situation))


def context_window(model: Model, asked: str, platform: str, version: Version) -> int:
    """The window behind `auto`. Where 1M is not the default, `[1m]` after the `asked` name gives it."""
    series = generation(model.id) or (5, 0)
    if platform == "gateway":
        by_default = version >= GATEWAY_LARGE_WINDOW
    else:
        by_default = platform == "anthropic" or version >= CLOUD_LARGE_WINDOW or "sonnet-5" in model.id
    if "[1m]" in asked.lower() or (by_default and series >= (4, 7)):
        return model.context_window
    return min(model.context_window, SMALL_WINDOW)


def always_loaded(server: bool | None, tool: bool | None, version: Version) -> bool:
    """Whether a tool is exempt from deferral, given its server's `alwaysLoad` and its own mark."""
    if server is False and version >= SERVER_OPT_OUT:
        return False
    if server and version >= SERVER_ALWAYS_LOAD:
        return not (tool is False and version >= TOOL_OPT_OUT)
    return bool(tool)
