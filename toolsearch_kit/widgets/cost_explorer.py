"""The cost explorer: everything loaded against tool search, as the workload changes."""

from dataclasses import replace
from functools import partial
from typing import Any

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.auditing.report.findings import Findings
from toolsearch_kit.auditing.report.summary import reasons, verdict_sentence
from toolsearch_kit.base.render.html import frame, plural, render
from toolsearch_kit.course.workspace.team_audit import MEANINGS, USES, audit_of, set_up, use_changes, use_of
from toolsearch_kit.course.workspace.work import Work
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.sample import SAMPLE_KEEP_LOADED
from toolsearch_kit.tools.cost.curves import charts
from toolsearch_kit.tools.cost.workload import LIFETIME_MINUTES, MAX_CALLS
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import MINE, SAMPLE
from toolsearch_kit.widgets.file_input import FileInput
from toolsearch_kit.widgets.number_box import NumberBox
from toolsearch_kit.widgets.tool_audit_panel import SEARCHING_MODELS, WAYS, WorkPanel

LOGS = "From the logs"
FOLDS = {
    "bills": "The bills, and what they assume",
    "tokens": "Tokens: sent, in context and billed",
    "criteria": "The documented criteria",
    "chart_tables": "The charts as tables",
}
WARM = "Cache is warm: how often other conversations have left the tools and the system prompt in the cache."


class CostExplorer(WorkPanel):
    """What a conversation costs with and without tool search, and the catalog size at which they meet.

    It opens on the audit of the saved work. What its controls change is only tried, until the user saves it.
    """

    def __init__(self, catalog: Catalog | None = None, *, mine: bool = False) -> None:
        self.prepare(catalog, mine=mine)
        count = partial(NumberBox, value=1, high=MAX_CALLS, kind="decimal")
        main = {
            "tools": NumberBox("Tools", 1, low=1, high=10_000, slider=1_000),
            "turns": count("Turns", low=1, slider=40),
            "searches": count("Searches", slider=20),
            "pause_minutes": NumberBox("Pause (minutes)", 0, kind="decimal", slider=90),
        }
        more: dict[str, Any] = {
            "mechanism": controls.dropdown("We use", WAYS),
            "model": controls.dropdown("Model", SEARCHING_MODELS),
            "cache_ttl": controls.dropdown("Cache lifetime", LIFETIME_MINUTES),
            "conversations": NumberBox("Monthly volume", 1, low=1),
            "calls_per_turn": count("Calls a turn"),
            "found": count("Found a search"),
            "system_tokens": NumberBox("System tokens", 0),
            "result_tokens": NumberBox("Result tokens", 0),
            "reply_tokens": NumberBox("Reply tokens", 0),
            "thinking_tokens": NumberBox("Thinking tokens", 0),
            "shared_cache": NumberBox("Cache is warm", 0, high=1, kind="percent"),
        }
        self.settings: dict[str, Any] = main | more
        for name, control in self.settings.items():
            self.on_change(control, partial(self._try, name))
        self._tried: dict[str, Any] = {}
        self._tried_on: object = None
        self._sample_logs = False
        self._drawn: dict[str, Any] = {}

        self._uses = self.presets("Typical use", (LOGS, *USES), self._start)
        self.logs = FileInput(self, "Your logs", self.add_logs)
        self.reset = self.button("Reset", self._tried.clear)
        self.save = self.button("Save as our set-up", self._save)
        self.parts = {part: ipywidgets.HTML(layout={"width": "99%"}) for part in ("charts", *FOLDS)}
        folds = (controls.folded(title, self.parts[part]) for part, title in FOLDS.items())
        self.estimates = ipywidgets.VBox([self.parts["charts"], *folds])
        super().__init__(
            "Cost explorer",
            [
                controls.row(self.picker, self.reset, self.save, self.undo),
                self._uses,
                controls.row(*main.values()),
                controls.folded(
                    "More settings", controls.row(*more.values()), ipywidgets.Label(WARM), self.logs
                ),
            ],
            below=[self.estimates],
        )

    @property
    def work(self) -> Work:
        """The work to price. Sample's logs are left out until the learner chooses them or saves a set-up."""
        work = super().work
        if self.picker.value != SAMPLE or self._sample_logs or work.traffic or work.mechanism or work.model:
            return work
        work = replace(work, logs=None)
        return work.keeping(SAMPLE_KEEP_LOADED) if work.keep_loaded is None else work

    def draw(self) -> Markup:
        self.undo.show()
        self._drawn = {}
        try:
            self._drawn = self._figures()
        finally:  # bad input leaves no old figures, and a replay has no estimates beside it
            has_charts = bool(self._drawn.get("charts"))
            self.estimates.layout.display = None if has_charts else "none"
            for part, widget in self.parts.items():
                widget.value = frame(self._part(part)) if has_charts else ""
        return self._part("verdict")

    def preview(self) -> Markup:
        return self._part("preview") if self._drawn else super().preview()

    def _part(self, part: str) -> Markup:
        return render("widgets/cost_explorer.html", part=part, **self._drawn)

    def _figures(self) -> dict[str, Any]:
        stored = self.picker.work
        basis = self.picker.value, stored.logs, stored.mechanism, stored.model, stored.traffic
        if basis != self._tried_on:  # a what-if must not hide what another panel has just saved
            self._tried.clear()
            self._tried_on = basis
        saved, tools = self.work, self._tried.get("tools")
        work = self._with_tried(saved)
        plain = audit_of(replace(work, traffic={}))  # measured once, however the traffic changes
        sizes = plain.cost.sizes
        tools = None if tools == sizes.tools else tools
        is_tried = work != saved or bool(tools)
        self.reset.disabled, self.save.disabled = not is_tried, work == saved
        self.save.layout.display = self.undo.layout.display = None if self.picker.value == MINE else "none"
        if tools and tools <= sizes.kept:
            raise ValueError(f"Type more than the {plural(sizes.kept, 'tool')} that you keep loaded.")
        shown = plain.supposing(work.traffic, tools) if is_tried else audit_of(saved)
        self._show(shown, use_of(work) or (LOGS if work.logs else "Short chat"))
        estimated = not (shown.scenario.replays or shown.decision.too_little)
        return {
            "shown": shown,
            "logged": audit_of(replace(saved, traffic={})) if saved.logs and saved.logs.history else None,
            "real_size": sizes.tools,
            "unlisted": sizes.tools - len(saved.tools.catalog),
            "is_tried": is_tried,
            "meaning": MEANINGS.get(use_of(work)) if work.traffic != saved.traffic else None,
            "is_mine": self.picker.value == MINE,
            "set_up": set_up(saved),
            "verdict": verdict_sentence(shown),
            "reasons": list(reasons(shown)),
            "charts": charts(shown.cost) if estimated else None,
        }

    def _show(self, shown: Findings, use: str) -> None:
        """Put the estimate's inputs into the controls, including those that were measured or assumed."""
        cost = shown.cost
        values = vars(cost.resolved).copy()
        values.update(tools=cost.sizes.tools, mechanism=shown.mechanism, model=cost.model.id)
        for name, control in self.settings.items():
            control.value = round(values[name]) if name.endswith("_tokens") else values[name]
        self._uses.mark(lambda name: name == use)

    def _with_tried(self, work: Work) -> Work:
        return work.changed({name: value for name, value in self._tried.items() if name != "tools"})

    def _try(self, name: str) -> None:
        self._tried[name] = self.settings[name].value

    def _start(self, use: str) -> None:
        if use == LOGS and not self.picker.work.logs:
            raise ValueError("There are no logs yet. Add yours under More settings.")
        if use == LOGS:
            self._tried.clear()
        self._sample_logs = use == LOGS
        self._tried.update(use_changes(use), tools=None)

    def _save(self) -> None:
        self.picker.history().save(self._with_tried, "Saved the set-up from the cost explorer")
