"""From a team's Work to its audit. Every panel, page and thing to paste starts here."""

from collections import deque
from dataclasses import fields, replace

from toolsearch_kit.auditing.logs.usage import MECHANISMS
from toolsearch_kit.auditing.report.audit import Audit
from toolsearch_kit.auditing.report.evidence import gather
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.base.render.html import plural
from toolsearch_kit.base.tool import JSON
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.cost.workload import Workload

USES: dict[str, JSON] = {
    "Short chat": {"turns": 5, "calls_per_turn": 1},
    "One question": {"turns": 1, "calls_per_turn": 1},
    "Slow chat": {"turns": 8, "pause_minutes": 10},
    "Long agent run": {"turns": 4, "calls_per_turn": 10, "result_tokens": 2_000},
    "Busy": {"turns": 2, "calls_per_turn": 1, "searches": 2, "shared_cache": True},
}
MEANINGS = {
    "Short chat": "a short chat of 5 turns",
    "One question": "one question with one tool call",
    "Slow chat": "8 turns with pauses of 10 minutes",
    "Long agent run": "4 turns of 10 tool calls",
    "Busy": "2 turns and 2 searches, so busy that the tools are always cached",
}
OWN_USE = "Our own numbers"

_latest: deque[tuple[object, Audit]] = deque(maxlen=6)  # so that panels share the slow work


def audit_of(work: Work) -> Audit:
    """The audit of `work`. An input that the team has not set comes from its logs, or is assumed."""
    key = replace(work, reason=""), work.logs and work.logs.catalog
    if report := next((report for known, report in _latest if known == key), None):
        return report
    evidence = gather(
        work.tools.catalog,
        logs=work.logs,
        mechanism=work.mechanism or None,
        model=work.model or None,
        workload=work.traffic,
        calls=work.calls or None,
        queries=work.tools.queries or None,
        keep_loaded=work.keep_loaded,
        renames=work.tools.renames or None,
    )
    _latest.append((key, report := Audit(Scenario(evidence), choice=work.decision)))
    return report


def use_changes(use: str) -> JSON:
    """The changes that set the traffic to one of USES, or clear it for "". The monthly volume stays."""
    return {each.name: None for each in fields(Workload) if each.name != "conversations"} | USES.get(use, {})


def use_of(work: Work) -> str:
    """One of USES, OWN_USE, or "" if the team has not said what a conversation is like."""
    given = {name: value for name, value in work.traffic.items() if name != "conversations"}
    return next((name for name, use in USES.items() if use == given), OWN_USE) if given else ""


def set_up(work: Work) -> str:
    """How the team runs Claude, in a few words."""
    scenario, volume = audit_of(work).scenario, work.traffic.get("conversations")
    use = use_of(work) or ("traffic as in the logs" if work.logs else "a short chat (assumed)")
    parts = [MECHANISMS[scenario.mechanism.key], scenario.model.id, MEANINGS.get(use, use.lower())]
    return ", ".join(parts if volume is None else [*parts, f"{plural(volume, 'conversation')} a month"])
