"""What the cost explorer, the audit and the decision share: one Work, from which each gets the same audit."""

from dataclasses import replace
from functools import cache
from itertools import count
from pathlib import Path
from typing import Any

from markupsafe import Markup

from toolsearch_kit.api.models import MODELS
from toolsearch_kit.auditing.logs.adding import added
from toolsearch_kit.auditing.logs.reading import read_logs, record, sample_logs
from toolsearch_kit.auditing.report.audit import Audit
from toolsearch_kit.base.files import write_bytes
from toolsearch_kit.base.render.html import note, plural
from toolsearch_kit.course.workspace.history import History
from toolsearch_kit.course.workspace.mine import own_history
from toolsearch_kit.course.workspace.store import Store, own_store
from toolsearch_kit.course.workspace.team_audit import OWN_USE, USES, audit_of, set_up, use_changes, use_of
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import sample_catalog
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import MINE, CatalogPicker
from toolsearch_kit.widgets.download import Download
from toolsearch_kit.widgets.number_box import NumberBox
from toolsearch_kit.widgets.panel import Panel
from toolsearch_kit.widgets.saving import Field, Undo

AUTOMATIC = ("Automatic", "")  # the logs decide, or else a default
WAYS = [("Messages API", "api"), ("Agent SDK", "agent-sdk"), ("Claude Code", "claude-code")]
SEARCHING_MODELS = [(name, name) for name, model in MODELS.items() if model.tool_search is not False]
USE_OPTIONS = (AUTOMATIC, *((use, use) for use in USES))


class WorkPanel(Panel):
    """A panel that shows the audit of the chosen work. A subclass calls `prepare` before anything else."""

    def prepare(self, catalog: Catalog | None, *, mine: bool) -> None:
        self.picker = CatalogPicker(catalog, mine=mine, sample=practice(own_store("sample")), or_logs=True)
        self.undo = Undo(self, self.picker.history)
        self.on_change(self.picker)

    @property
    def work(self) -> Work:
        """The chosen work. If it has neither tools nor logs, this raises the error that the panel shows."""
        work = self.picker.work
        return work if work.logs else replace(work, tools=self.picker.chosen)

    @property
    def report(self) -> Audit:
        return audit_of(self.work)

    def add_logs(self, paths: list[Path]) -> Markup:
        recording, before = record(paths, progress=False), own_history().current().logs
        saved = own_history().save(lambda work: replace(work, logs=added(work.logs, recording)), "Added logs")
        self.picker.choice.value = MINE
        if saved.logs is None or saved.logs == before:
            return note("info", "Mine has these logs already, so nothing was added.")
        if before and before.requests and not before.history:
            return note("warning", "These logs replace an earlier release's summary. Undo brings it back.")
        new = plural(saved.logs.requests - (before.requests if before else 0), "new request")
        return note("good", f"Added {new} to Mine. Only counts, tool names and search queries are saved.")


class AuditPanel(WorkPanel):
    """Adds `set_up`, a fold whose controls save at once, and a `download` link for saved files."""

    def prepare(self, catalog: Catalog | None, *, mine: bool) -> None:
        super().prepare(catalog, mine=mine)
        way = controls.dropdown("We use", [AUTOMATIC, *WAYS])
        model = controls.dropdown("Model", [AUTOMATIC, *SEARCHING_MODELS])
        self._use = controls.dropdown("Typical use", USE_OPTIONS)
        volume = NumberBox("Monthly volume", None, low=1, placeholder="Automatic")
        self.fields = [
            self._field(way, lambda work: work.mechanism, lambda key: {"mechanism": key}),
            self._field(model, lambda work: work.model, lambda name: {"model": name}),
            self._field(self._use, use_of, use_changes),
            self._field(
                volume, lambda work: work.traffic.get("conversations"), lambda n: {"conversations": n}
            ),
        ]
        self.set_up = controls.folded("Our set-up", controls.row(way, model), controls.row(self._use, volume))
        self.download = Download()

    def _field(self, control: Any, read: Any, changes: Any) -> Field:
        def words(value: Any) -> str:
            label = getattr(control, "label", None) or ("Automatic" if value is None else f"{value:,}")
            return f"Set “{control.description}” to {label}"

        def write(work: Work, value: Any) -> Work:
            return work.changed(changes(value))

        return Field(self, self.picker.history, control, read=read, write=write, words=words)

    def show_fields(self) -> Markup:
        """Put the saved values into the controls. Return a message for each value that was not saved."""
        work = self.picker.work
        options = (*USE_OPTIONS, (OWN_USE, OWN_USE)) if use_of(work) == OWN_USE else USE_OPTIONS
        if options != self._use.options:
            self._use.options = options
            self._use.value = use_of(work)
        self.undo.show()
        self.download.withdraw_if_stale(work)
        unsaved = Markup().join(field.show(work, self.picker.value) for field in self.fields)
        self.set_up.titles = [
            f"Our set-up: {set_up(work)}" if work.logs or work.tools.catalog else "Our set-up"
        ]
        return unsaved

    def save_page(self) -> Markup:
        self.picker.follow()  # another notebook may have decided since
        page = self.report.page(reason=self.work.reason)
        return self.save_file(".html", page.encode(errors="backslashreplace"))

    def save_file(self, suffix: str, content: bytes) -> Markup:
        names = (Path(f"audit{'' if n == 1 else f'-{n}'}{suffix}") for n in count(1))
        path = next(name for name in names if not name.exists())
        write_bytes(path, content)
        self.download.offer(path.name, content, source=self.picker.work)
        return note("good", f"Saved {path.name} beside this notebook. You can also download it.")


@cache
def practice(store: Store) -> History:
    """Sample: the company's tools and its simulated logs. Its decision is stored apart from Mine."""
    return History(store, Work(ToolSet(sample_catalog()), read_logs(sample_logs(), progress=False)))
