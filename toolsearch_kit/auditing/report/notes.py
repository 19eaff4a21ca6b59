"""The notes under an audit's advice, which say what was set aside or filled in."""

from collections.abc import Iterator

from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.scenario import Scenario
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.offline.agent.rules import SERVER_ALWAYS_LOAD, release_of


def notes(report: Findings) -> Iterator[str]:
    yield from report.given.notes
    if logs := report.logs:
        yield from logs.notes
        yield from _on_the_logs(report, logs)
    yield from _on_unknown_names(report)


def _on_the_logs(report: Findings, logs: Usage) -> Iterator[str]:
    scenario = report.scenario
    seen = {*scenario.calls, *scenario.present}
    if scenario.evidence.catalog and logs.calls and seen.isdisjoint(report.catalog.names):
        yield "The logs show none of the given tools. Are they the logs of the same agent?"
    release = release_of(logs.versions[-1]) if logs.versions else None
    if release and release < SERVER_ALWAYS_LOAD and report.plan.load:
        needed = ".".join(map(str, SERVER_ALWAYS_LOAD))
        yield f"Update Claude Code first. A server's alwaysLoad needs {needed}."
    if scenario.replays and report.bills is not report.replay:
        if scenario.added:
            yield f"The replay adds {listed(scenario.added, 2)} to the conversations that had older tools."
        if scenario.removed:
            yield f"The replay leaves out {listed(scenario.removed, 2)}, which today's tools do not include."
    if not (scenario.replays or report.decision.too_little):
        why = _why_no_replay(scenario, logs)
        yield f"{why}, so the bills are estimates for the logs' average conversation on {scenario.model.id}."


def _why_no_replay(scenario: Scenario, logs: Usage) -> str:
    if scenario.busier:
        return "At the given volume, the cache is warm more often than in the logs"
    if not logs.history:
        return "This summary of logs has no requests to replay"
    return "A replay needs to know whether search was on" if scenario.setting_unseen else "This is a what-if"


def _on_unknown_names(report: Findings) -> Iterator[str]:
    scenario, evidence, catalog = report.scenario, report.scenario.evidence, report.catalog
    unknown = [name for name in scenario.calls if name not in report.what_if.sizes.by_name]
    if unknown and evidence.calls is not None:
        yield (
            f"Calls of {listed(unknown, 3)} do not count toward what stays loaded, because the catalog has "
            "no such tool. They may be built-in tools."
        )
    labels = (scenario.name(name) for query in evidence.queries or () for name in query.expected)
    if lost := [name for name in dict.fromkeys(labels) if name not in catalog]:
        yield f"The queries for {listed(lost, 3)} are not scored, because Claude gets no such tool."
