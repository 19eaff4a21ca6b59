"""The description editor: reword tools, and see what each gains and what it costs the others."""

from collections.abc import Iterable, Mapping, Sized
from pathlib import Path
from typing import Any

import ipywidgets
from markupsafe import Markup

from toolsearch_kit.base.files import json_bytes
from toolsearch_kit.base.render.html import frame, note, plural, render
from toolsearch_kit.course.workspace.rewording import change_list, effect, searches_for, with_searches
from toolsearch_kit.course.workspace.tool_set import ToolSet
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.findability.evaluation import evaluate
from toolsearch_kit.tools.findability.queries import Query, as_queries, load_queries
from toolsearch_kit.tools.findability.rewrite import Rewrite, name_fault
from toolsearch_kit.widgets import controls
from toolsearch_kit.widgets.catalog_picker import MINE, SAMPLE, sample_work
from toolsearch_kit.widgets.download import Download
from toolsearch_kit.widgets.file_input import FileInput
from toolsearch_kit.widgets.tool_editor import ToolEditor

EXAMPLE_TOOL = "query_slack"
EXAMPLES = {
    "A clear name": ("search_slack_messages", "Query Slack"),
    "A description": ("search_slack_messages", "Search Slack messages by keyword, channel, or date range"),
    "Users' words": (
        "slack_search_messages",
        "Search Slack messages by keyword, channel or date range. Use it to find a past conversation, "
        "or what people mentioned in chat.",
    ),
    "Every keyword": (
        "slack_search_find_get_list_post_send_message_channel",
        "Slack chat message channel thread reply conversation mention people saying search find post send "
        "create update list read upload file user status schedule private direct reaction issue ticket "
        "alert error log query comment delivery rider",
    ),
}


class DescriptionEditor(ToolEditor):
    """Reword tools and test them on labelled `queries`. Read the results from `catalog` and `queries`."""

    def __init__(
        self,
        catalog: Catalog | None = None,
        *,
        queries: Iterable[Query | Mapping[str, Any]] | None = None,
        mine: bool = False,
    ) -> None:
        self.prepare(catalog, mine=mine)
        self.searches = self.field(
            controls.text("Should find it", lines=3, placeholder="one search a line"),
            lambda tools, at: "\n".join(searches_for(tools, at)),
            lambda tools, at, text: with_searches(tools, at, _lines(text), earlier=searches_for(tools, at)),
            lambda _: f"Edited the searches for {self.tool.name}",
        )
        self._measured: tuple[object, Rewrite] | None = None
        self.files = FileInput(self, "Your queries", self._add_queries)
        self.status = ipywidgets.HTML(layout={"width": "99%"})
        self.changes, self.download = Download(), Download()
        self._tries = self.presets("Try", EXAMPLES, self._try)
        self._button = self.button("Measure", self._measure, primary=True)
        restore = self.button("Restore the original", self._restore)
        form = [
            self.name,
            self.purpose,
            self.searches,
            controls.labelled("", self._button, restore, self.copy),
        ]
        results = controls.labelled(
            "All rewrites",
            self.button("Evaluate", self._evaluate),
            self.button("Export", self._export),
            self.changes,
            self.download,
        )
        super().__init__(
            "Description editor",
            [self.top_row(), self._tries, self.columns([], form)],
            below=[results, self.files, self.status],
        )
        if self.picker.value == SAMPLE:
            self.refresh(lambda: self.pick(self.picker.chosen, _example_place()))
        if queries is not None:
            given, is_mine = as_queries(queries), self.picker.value == MINE
            self.save(
                lambda tools: (tools if is_mine else tools.labelled(())).with_queries(given), "Added queries"
            )

    @property
    def queries(self) -> list[Query]:
        """The labelled queries, whose labels follow each new name."""
        return list(self.picker.history().current().tools.queries)

    def draw(self) -> Markup:
        messages, tools = self.show_form(), self.picker.work.tools
        is_large = len(tools.catalog) > controls.LIVE_INDEX_LIMIT
        self._tries.layout.display = None if self.picker.value == SAMPLE else "none"
        self.files.layout.display = None if self.picker.value == MINE else "none"
        self._button.layout.display = None if is_large else "none"
        self._tries.mark(lambda label: EXAMPLES[label] == (self.name.value, self.purpose.value))
        self.status.value = frame(render("widgets/description_editor.html", edits=tools.edits))
        self.changes.withdraw_if_stale(tools)
        self.download.withdraw_if_stale(tools)
        if not self.picker.catalog or self.tools.value is None:
            return note("info", "Pick a tool in the list.")
        if fault := name_fault(self.tool.name):
            messages += note("warning", f"The API would refuse this name. {fault}")
        if not is_large:
            self._measure()
        if self._measured and self._measured[0] == self._question():
            return messages + Markup(self._measured[1])
        return messages + note("info", "A catalog this large takes a moment to index. Click Measure.")

    def _question(self) -> tuple[ToolSet, int, tuple[str, ...]]:
        return self.picker.chosen, self.tools.value, _lines(self.searches.value)

    def _measure(self) -> None:
        question = self._question()
        if self.tools.value is not None and not (self._measured and self._measured[0] == question):
            self._measured = question, effect(*question)

    def _restore(self) -> None:
        def restored(tools: ToolSet) -> ToolSet:
            original = tools.original(at := self.place(tools))
            return self.edit(tools, at, name=original.name, description=original.description)

        self.save(restored, f"Restored the wording of {self.tool.name}")

    def _try(self, label: str) -> None:
        at, (name, description) = _example_place(), EXAMPLES[label]
        tools = self.save(
            lambda old: self.edit(old, at, name=name, description=description), f"Tried “{label}”"
        )
        self.pick(tools, at)

    def _add_queries(self, paths: list[Path]) -> Markup:
        added = [query for path in paths for query in load_queries(path)]
        tools = self.save(lambda old: old.with_queries(added), f"Added {_counted(added)}")
        return note("good", f"Mine now has {_counted(tools.queries)}.")

    def _evaluate(self) -> Markup:
        after = self.picker.chosen
        if not after.queries:
            raise ValueError("No query is labelled yet. Upload some, or type them under Should find it.")
        tool_sets = after.edited(dict(after.originals)), after
        old, new = (evaluate(tools.catalog, tools.queries) for tools in tool_sets)
        was, now = (evaluate(tools.catalog, tools.queries, search="claude-code") for tools in tool_sets)
        return note(
            "info",
            f"Recall@5 on {_counted(after.queries)}: {old.recall:.2f} before your rewrites, and "
            f"{new.recall:.2f} with them. "
            f"With Claude Code's search (simulated), it goes from {was.recall:.2f} to {now.recall:.2f}. "
            f"{new.caveat}".strip(),
        )

    def _export(self) -> None:
        tools = self.picker.chosen
        changes, catalog = change_list(tools), json_bytes(tools.catalog.stored())
        self.changes.offer(
            "changes.md", changes, source=tools, label="Download the list of changes", copy=True
        )
        self.download.offer("my_tools.json", catalog, source=tools, label="Download the catalog")


def _example_place() -> int:
    return sample_work().tools.catalog.names.index(EXAMPLE_TOOL)


def _lines(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.splitlines())))


def _counted(queries: Sized) -> str:
    return plural(len(queries), "labelled query", "labelled queries")
