"""An audit as JSON for programs. docs/audit.md describes each key."""

from dataclasses import asdict, replace

from toolsearch_kit.api.wire import plain
from toolsearch_kit.auditing.logs.usage import Usage
from toolsearch_kit.auditing.report.baseline import FORMAT
from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.summary import Summary
from toolsearch_kit.base.tool import JSON

BILLS = ("all_loaded", "with_search")


def as_dict(report: Findings, summary: Summary) -> JSON:
    """The findings. `Audit.to_dict` adds what to paste, and the catalog."""
    cost, scored, repairs, logs = report.cost, report.evaluation, report.catalog.repairs, report.logs
    scenario, comparison, rate = report.scenario, summary.comparison, report.bills.per_month
    replayed = [round(bill.dollars, 6) for bill in report.replayed_bills]
    monthly = [round(bill.expected * rate, 2) if rate and bill.fits else None for bill in report.both_bills]
    data = {
        "toolsearch_kit_audit": FORMAT,
        "verdict": summary.verdict,
        "today": logs and _today(logs),
        "replay": dict(zip(BILLS, replayed, strict=True)) if replayed else None,
        "problems": [problem._asdict() for problem in report.problems],
        "steps": summary.steps,
        "notes": summary.notes,
        "mechanism": report.mechanism,
        "model": cost.model.id,
        "tool_count": len(report.given),
        "use_search": report.use_search,
        "close_call": report.close_call,
        "tipping_points": [
            {"input": doubt.input, "value": doubt.value} for doubt in report.decision.doubts if doubt.input
        ],
        "inputs": {each.key: {"value": each.value, "basis": each.basis} for each in report.inputs},
        "baseline": comparison and {"passed": comparison.passed, **asdict(comparison)},
        "break_even": None if scenario.replays else cost.break_even,
        "criteria": [criterion._asdict() for criterion in cost.criteria],
        "keep_loaded": report.keep_loaded,
        "unused_servers": report.unused_servers,
        "recall": scored.recall if scored else None,
        "recall_by_kind": {kind: part.recall for kind, part in scored.by_kind.items()} if scored else {},
        "misses": [
            {"query": miss.query, "tool": miss.tool, "rank": miss.rank, "cause": miss.cause._asdict()}
            for miss in (scored.misses if scored else ())
        ],
        "advice": [
            {"rule": each.rule, "tools": each.tools, "problem": each.problem, "fix": each.fix}
            for each in report.advice.suggestions
        ],
        "tokens": {
            "basis": cost.sizes.basis,
            "all_loaded": round(cost.sizes.all_loaded - cost.sizes.also_loaded),
            "with_search": round(cost.sizes.with_search),
            "servers": [row._asdict() for row in report.weights.servers],
            "heaviest": [row._asdict() for row in report.weights.heaviest],
        },
        "monthly_dollars": dict(zip(BILLS, monthly, strict=True)),
        "workload": asdict(cost.resolved),
        "faults": [asdict(fault) for fault in report.faults],
        "warnings": [*report.cautions, *report.warnings],
        "renames": {name: origin._asdict() for name, origin in (repairs.renames if repairs else {}).items()},
        "given": scenario.evidence.choices(),
        # A baseline needs no requests, and must not hold the text of a logged search.
        "logs": logs and replace(logs, history=(), queries=logs.selections).to_dict(),
        "slimmed": bool(report.given.repairs and report.given.repairs.slimmed),
    }
    return dict(plain(data, float))  # tuples become lists, and numpy's numbers become floats


def _today(logs: Usage) -> JSON:
    return {
        "search_on": logs.today.search_on,
        "dollars": logs.dollars,
        "deferred_tools": logs.typical_deferred,
        "loaded_servers": logs.today.loaded_servers,
    }
