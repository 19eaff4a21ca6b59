"""Planning a trial, and running it within a budget."""

import time
from collections.abc import Iterable, Mapping
from typing import Any

from toolsearch_kit.api.models import DEFAULT_MODEL, find_model
from toolsearch_kit.auditing.captures.failures import without_keys
from toolsearch_kit.auditing.trial.judging import Attempt, failure, judge
from toolsearch_kit.auditing.trial.log import Answer, Log
from toolsearch_kit.auditing.trial.result import Trial
from toolsearch_kit.auditing.trial.setups import MOST_EXPENSIVE, SEARCHES, Setup, three_setups
from toolsearch_kit.base.amounts import require_number
from toolsearch_kit.base.files import File
from toolsearch_kit.base.names import without_account
from toolsearch_kit.base.render.html import dollars, plural
from toolsearch_kit.base.render.progress import progress_bar
from toolsearch_kit.base.render.words import listed
from toolsearch_kit.offline.emulator.emulator import SIMULATED_HEADER
from toolsearch_kit.tools.catalog.catalog import Catalog, require_catalog
from toolsearch_kit.tools.findability.evaluation import checked_queries
from toolsearch_kit.tools.findability.queries import Query

DEFAULT_BUDGET = 5.0
MAX_REQUESTS = 3  # for one task in one set-up, while the turn is paused
MAX_FAILURES = 3  # tasks in a row that failed in every set-up

Queries = Iterable[Query | Mapping[str, Any]]


def trial(
    catalog: Catalog,
    queries: Queries,
    *,
    client: Any,
    budget: float = DEFAULT_BUDGET,
    log: File | None = None,
    model: str = DEFAULT_MODEL,
    keep_loaded: Iterable[str] = (),
    system: str | None = None,
) -> Trial:
    """Put each labelled task to the model with every tool loaded, with regex search and with BM25.

    Only the first call is judged, and no tool is run. `budget` is the most dollars that the whole trial may
    cost. Paid answers are kept in `log`, or else in trial.jsonl, so a second run sends only what is missing.
    """
    if not (hasattr(client, "messages") and hasattr(client, "__enter__")):
        raise ValueError("client is tk.Emulator().client(), or anthropic.Anthropic() for the real API.")
    plan = Plan(catalog, queries, Log(log, str(client.base_url)), budget, model, keep_loaded, system)
    if not plan.log.offline:
        print(f"{plan}\nResponses go to {plan.log.path}.")
    return plan.run(client)


class Stopped(Exception):
    """No more requests may be sent. The message tells the user why."""


class Plan:
    """A trial's tasks and set-ups, and the answers that it has so far. Only `run` sends anything."""

    def __init__(
        self,
        catalog: Catalog,
        queries: Queries,
        log: Log,
        budget: float,
        model: str,
        keep_loaded: Iterable[str],
        system: str | None,
    ) -> None:
        require_catalog(catalog, "trial")
        require_number("budget", budget)
        self.model, self.log, self.budget = without_account(str(model)), log, budget
        repaired = catalog.repaired()
        self.setups = three_setups(repaired, model, keep_loaded, system)
        self.tasks: dict[str, tuple[str, ...]] = {}  # a repeated task is put once, and keeps every label
        for query in checked_queries(repaired, queries):
            self.tasks[query.query] = tuple(dict.fromkeys(self.tasks.get(query.query, ()) + query.expected))

        self.notes = [f"{setup.name}: {setup.too_large}" for setup in self.setups if setup.too_large]
        if repaired.repairs and (changed := {change.tool for change in repaired.repairs.changes}):
            self.notes.append(f"Repaired {plural(len(changed), 'tool')} first, as catalog.repaired() does.")
        if not find_model(model):
            self.notes.append(
                f"The prices of {self.model} are not known, so the budget and the dollars use the highest "
                f"in the kit's table, those of {MOST_EXPENSIVE.id}."
            )

        self.spent = dict.fromkeys(SEARCHES, 0.0)
        self.held = 0.0  # for requests that got no answer, and may have been billed
        self.answers = {
            setup: {task: self._logged(setup, task) for task in self.tasks} for setup in self.setups
        }

    def __str__(self) -> str:
        missing = [
            (setup, tasks)
            for setup, by_task in self.answers.items()
            if not setup.too_large and (tasks := [task for task in by_task if _unfinished(by_task[task])])
        ]
        usual = sum(setup.usual_dollars(len(tasks)) for setup, tasks in missing)
        most = max((setup.most_dollars(max(tasks, key=len), []) for setup, tasks in missing), default=0)
        spent = sum(self.spent.values()) + self.held
        lines = [
            f"{plural(len(self.tasks), 'task')} for {self.model}, three ways: loaded, regex and bm25.",
            f"To send: {plural(sum(len(tasks) for _, tasks in missing), 'request')}. "
            f"Estimated cost: {dollars(usual)}, if each task takes one search.",
            f"Budget: {dollars(self.budget)}, of which the requests in the log have used {dollars(spent)}.",
            *self.notes,
        ]
        if missing and spent + usual + most > self.budget:
            lines.append(
                f"The trial may stop early, because it keeps {dollars(most)} free for the worst case of one "
                f"request. To finish, it needs a budget of about {dollars(spent + usual + most)}."
            )
        return "\n".join(lines)

    def run(self, client: Any) -> Trial:
        """Send what is missing. After a stop, the tasks that the log already answers still count."""
        client = client.with_options(max_retries=0)  # a try that the SDK repeats could be billed unseen
        self.log.prepare()
        rows: list[dict[str, Attempt]] = []
        stopped, failures = "", 0
        with progress_bar(not self.log.offline, desc="Trial", total=len(self.tasks), unit="task") as advance:
            for task in self.tasks:
                try:  # search has the larger worst case, so it goes first, and a stop wastes little
                    row = {
                        each.name: self._attempt(client, each, task, stopped) for each in self.setups[::-1]
                    }
                except (Stopped, KeyboardInterrupt) as reason:
                    stopped = stopped or str(reason) or "You interrupted it."
                    continue
                rows.append({name: row[name] for name in SEARCHES})
                failures = failures + 1 if all(each.outcome == "failed" for each in row.values()) else 0
                if failures == MAX_FAILURES:
                    stopped = stopped or f"Every request failed for {MAX_FAILURES} tasks in a row."
                advance(1)
        return self._result(rows, stopped)

    def _result(self, rows: list[dict[str, Attempt]], stopped: str) -> Trial:
        notes = list(self.notes)
        if len(rows) < len(self.tasks):
            notes.append(f"Stopped with {len(rows):,} of {plural(len(self.tasks), 'task')} done. {stopped}")
        if unseen := sum(each.called_unseen for row in rows for each in row.values()):
            notes.append(
                f"A deferred tool was called {plural(unseen, 'time')} before any search found it. If a "
                "gateway dropped defer_loading, the results for regex and bm25 say nothing about search."
            )
        answers = [each for by_task in self.answers.values() for some in by_task.values() for each in some]
        simulated = self.log.offline or any(answer.simulated for answer in answers)
        model = self._answered_by(answers)
        if model != self.model:
            notes.append(f"The answers came from {model}, but the dollars are at the prices of {self.model}.")
        return Trial(model, len(self.tasks), simulated, tuple(notes), tuple(rows), dict(self.spent))

    def _answered_by(self, answers: list[Answer]) -> str:
        """The model that was asked for, unless the answers name another. A gateway may swap it."""
        models = {known.id for each in answers if (known := find_model(str(each.response.get("model"))))}
        return listed(sorted(models), 3) if models - {self.setups[0].model.id} else self.model

    def _logged(self, setup: Setup, task: str) -> list[Answer]:
        """Count what the task has cost. Give its latest answers, or none if it must be put again."""
        key = self.log.key(setup.digest, task)
        tries = self.log.tries[key]
        self.held += self.log.held[key]
        self.spent[setup.name] += sum(setup.dollars(each.response) for answers in tries for each in answers)
        latest = tries[-1] if tries else []
        return [] if not _unfinished(latest) and failure(latest) else latest

    def _attempt(self, client: Any, setup: Setup, task: str, stopped: str) -> Attempt:
        answers, error = self.answers[setup][task], setup.too_large
        while not error and _unfinished(answers):
            if stopped:
                raise Stopped(stopped)
            error = self._send(client, setup, task, answers)
        return judge(setup, task, self.tasks[task], answers, error)

    def _send(self, client: Any, setup: Setup, task: str, answers: list[Answer]) -> str:
        """Add the task's next answer to `answers` and to the log, or say why there is none."""
        import anthropic
        import httpx2

        request, most = setup.request(task, answers), setup.most_dollars(task, answers)
        key = self.log.key(setup.digest, task)
        self._require_budget(most)
        started = time.perf_counter()
        try:
            raw = client.messages.with_raw_response.create(**request).http_response
        except (anthropic.AuthenticationError, anthropic.PermissionDeniedError) as error:
            return f"{error.status_code}: the key was refused."  # a gateway's own words may quote the key
        except anthropic.APIStatusError as error:
            if error.status_code in (502, 504):  # a gateway stopped waiting
                self._hold(key, most)
            detail = error.body.get("error") if isinstance(error.body, dict) else None
            message = detail.get("message") if isinstance(detail, dict) else error.message
            return f"{error.status_code}: {without_account(without_keys(str(message)))[:300]}"
        except anthropic.APIConnectionError as error:
            if not isinstance(error.__cause__, httpx2.ConnectError):
                self._hold(key, most)
            return error.message
        except KeyboardInterrupt:  # the request may be billed all the same
            self._hold(key, most)
            raise
        seconds = time.perf_counter() - started
        try:
            answer = Answer(raw.json(), seconds, SIMULATED_HEADER in raw.headers)
            # It is judged before it is logged, so that one which cannot be read never stops a later run.
            self.spent[setup.name] += judge(setup, task, (), [answer], "").dollars
        except (ValueError, KeyError, TypeError, AttributeError):
            self._hold(key, most)
            return "The answer was not a message of the API."
        self.log.add(key, request, answer)
        answers.append(answer)
        return ""

    def _hold(self, key: str, most: float) -> None:
        self.held += most
        self.log.hold(key, most)

    def _require_budget(self, most: float) -> None:
        left = self.budget - sum(self.spent.values()) - self.held
        if most > left:
            held = f" {dollars(self.held)} is held for requests that got no answer." if self.held else ""
            raise Stopped(
                f"At worst the next request could cost {dollars(most)}, and {dollars(max(left, 0))} of the "
                f"budget is left.{held} Raise the budget to go on."
            )


def _unfinished(answers: list[Answer]) -> bool:
    paused = all(answer.response.get("stop_reason") == "pause_turn" for answer in answers)
    return paused and len(answers) < MAX_REQUESTS
