"""The audit as a panel: bring tools and logs, say how they are used, and read the report a part at a time."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from markupsafe import Markup

from toolsearch_kit.auditing.report.baseline import read_baseline
from toolsearch_kit.auditing.report.comparison import TOLERANCE, compare
from toolsearch_kit.auditing.report.evidence import Evidence, gather, load_calls
from toolsearch_kit.base.files import json_bytes
from toolsearch_kit.base.render.html import note, plural, render
from toolsearch_kit.course.workspace.mine import change_mine, load_mine, own_history
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog
from toolsearch_kit.tools.findability.queries import Query, load_queries
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import MINE
from toolsearch_kit.widgets.file_input import FileInput, ToolsInput
from toolsearch_kit.widgets.tool_audit_panel import AuditPanel

SECTIONS = {"summary": "Summary", "on": "Turn on?", "loaded": "Loaded", "found": "Found?", "cost": "Cost"}
SECTIONS |= {"faults": "Faults", "paste": "To paste"}


class ToolAudit(AuditPanel):
    """Audits Mine, or `catalog` with its `logs`, `calls` and `queries`. `report` is the audit shown."""

    def __init__(
        self,
        catalog: Catalog | None = None,
        *,
        logs: Any = None,
        calls: Mapping[str, float] | None = None,
        queries: Iterable[Query | Mapping[str, Any]] | None = None,
    ) -> None:
        given = gather(Catalog(), logs=logs, calls=calls, queries=queries)
        has_evidence = given != gather(Catalog())
        if catalog is None and has_evidence:  # logs name their own tools, and counts or queries need some
            catalog = Catalog() if given.logs else sample_catalog()
        self.prepare(catalog, mine=True)
        if has_evidence:
            tools = replace(self.picker.work.tools, labels=given.queries or ())
            self.picker.history().start = Work(tools, given.logs, dict(given.calls or {}))
        takes = {"Call counts": self._take_calls, "Queries": self._take_queries, "A baseline": self._compare}
        self._kind = controls.toggles("Bring", takes.items())
        self.inputs = {
            "tools": ToolsInput(self, self.picker),
            "logs": FileInput(self, "Your logs", self.add_logs),
            "other": FileInput(self, "Its file", self._take_other),
        }
        actions = controls.labelled(
            "",
            self.button("Get a starter file of queries", self._offer_queries),
            self.button("Slim my schemas", self._slim),
            self.button("Forget my logs and counts", self._forget),
        )
        self.section = controls.toggles("Show", [(label, key) for key, label in SECTIONS.items()])
        self.run = self.button("Run the audit", self._run, primary=True)
        self._ran: Evidence | None = None
        page = self.button("Save as a page", self.save_page)
        baseline = self.button("Save as a baseline", self._save_json)
        super().__init__(
            "Tool audit",
            [
                controls.row(self.picker, self.undo),
                self.inputs["tools"],
                self.inputs["logs"],
                self.set_up,
                controls.folded("More inputs", self._kind, self.inputs["other"], actions),
                self.section,
            ],
            watch=[self.section],
            below=[controls.row(self.run, page, baseline, self.download)],
        )

    def draw(self) -> Markup:
        self.run.layout.display = "none"
        unsaved, report = self.show_fields(), self.report
        evidence = report.scenario.evidence
        if self._ran not in (None, evidence) and (size := len(evidence.catalog)) > controls.LIVE_INDEX_LIMIT:
            self.run.layout.display = None
            return unsaved + note("info", f"An audit of {size:,} tools takes a while. Click Run the audit.")
        self._run()
        return unsaved + render(
            "widgets/tool_audit.html", view=report, reason=self.work.reason, key=self.section.value
        )

    def _run(self) -> None:
        self._ran = self.report.scenario.evidence

    def _take_other(self, paths: list[Path]) -> Markup:
        return Markup(self._kind.value(paths))

    def _take_calls(self, paths: list[Path]) -> Markup:
        calls = load_calls(_only(paths))
        self.picker.choice.value = MINE
        own_history().save(lambda work: replace(work, calls=calls), "Read your call counts")
        return note("good", f"Saved the call counts of {plural(len(calls), 'tool')}.")

    def _take_queries(self, paths: list[Path]) -> Markup:
        queries = [query for path in paths for query in load_queries(path)]
        if not load_mine():
            raise ValueError("Load your tools first, then the queries for them.")
        change_mine(lambda tools: tools.with_queries(queries), "Added labelled queries")
        self.picker.show_mine()
        return note("good", f"Added {plural(len(queries), 'query', 'queries')} to Mine.")

    def _compare(self, paths: list[Path]) -> Markup:
        return Markup(compare(read_baseline(_only(paths)), self.report, TOLERANCE))

    def _slim(self) -> Markup:
        if not load_mine():
            raise ValueError("Load your tools first.")
        saved = change_mine(
            lambda tools: replace(tools, catalog=tools.catalog.slimmed()), "Slimmed the schemas"
        )
        self.picker.show_mine()
        return note("good", f"Slimmed {plural(len(saved.replaced or ()), 'tool')} in Mine.")

    def _forget(self) -> Markup:
        self.picker.choice.value = MINE  # where Undo takes this back
        own_history().save(lambda work: replace(work, logs=None, calls={}), "Forgot your logs and counts")
        return note("good", "Your logs and call counts are removed from Mine. The history still has them.")

    def _offer_queries(self) -> Markup:
        self.download.offer("queries.csv", self.report.starter_queries(), source=self.picker.work)
        return note("info", "Download queries.csv below, fill in some rows, and bring it as Queries.")

    def _save_json(self) -> Markup:
        self.picker.follow()
        saved = self.save_file(".json", json_bytes(self.report.stored()))
        if self.report.given:
            return saved
        return saved + note(
            "warning", "CI cannot check tools against this file. Add Your tools and save again."
        )


def _only(paths: list[Path]) -> Path:
    if len(paths) != 1:
        raise ValueError("Choose one file for this.")
    return paths[0]
