"""A team's traffic, played through the emulator. The same tasks can be played again with another set-up."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any

import toolsearch_kit as tk

SAMPLE = tk.sample_catalog()
START = datetime(2026, 12, 1, tzinfo=UTC)
SENTENCE = "The rider is on the way, and the order is still warm. "


@dataclass(frozen=True)
class Team:
    """Each question names one of the `used` tools, which the emulator's rule then finds and calls."""

    catalog: tk.Catalog
    used: tuple[str, ...]
    search: bool
    kept: tuple[str, ...] = ()
    conversations: int = 6
    turns: int = 2
    minutes_apart: float = 20  # from one conversation's end to the next one's start
    pause_minutes: float = 1
    models: tuple[str, ...] = ("claude-opus-5",)
    caching: bool = True
    marks_history: bool = True  # or else only the system prompt has a cache marker
    window: int = 0  # the most earlier messages that a turn keeps, or 0 for all
    ttl: str = "5m"
    thinking: bool = False  # whether a model that need not think is asked to
    clock: bool = False  # whether the system prompt tells the time
    drops_deferral: bool = False  # as some gateways do
    seed: int = 1

    @cached_property
    def lines(self):
        """The log: each request with its response."""
        emulator, random, lines, now = tk.Emulator(), Random(self.seed), [], START
        client = emulator.client()

        def wait(minutes):
            nonlocal now
            emulator.advance(60 * minutes)
            now += timedelta(minutes=minutes)

        def send(model, messages):
            request = self._request(model, messages, now)
            sent = request | {"tools": self.catalog.to_tools(search=None)} if self.drops_deferral else request
            response = client.post("/v1/messages", body=sent, cast_to=dict[str, Any])
            lines.append({"time": now.isoformat(), "request": request, "response": response})
            messages.append({"role": "assistant", "content": response["content"]})
            wait(0.1)
            return [block for block in response["content"] if block["type"] == "tool_use"]

        for number in range(self.conversations):
            model, messages = self.models[number % len(self.models)], []
            for name in random.choices(self.used, k=self.turns):
                messages = messages[-self.window :]
                messages.append({"role": "user", "content": name})
                [call] = send(model, messages)
                assert call["name"] == name, "Twins must make the same calls."
                result = {"type": "tool_result", "tool_use_id": call["id"]}
                messages.append(
                    {"role": "user", "content": [result | {"content": SENTENCE * random.randint(1, 9)}]}
                )
                send(model, messages)
                wait(self.pause_minutes)
            wait(self.minutes_apart)
        return lines

    def _request(self, model, messages, now):
        marker = {"cache_control": {"type": "ephemeral", "ttl": self.ttl}} if self.caching else {}
        system = (f"It is {now:%H:%M:%S}. " if self.clock else "") + SENTENCE * 100
        thinking = {"thinking": {"type": "enabled", "budget_tokens": 1_024}} if self.thinking else {}
        return (
            (marker if self.marks_history else {})
            | thinking
            | {
                "model": model,
                "max_tokens": 2_000,
                "system": [{"type": "text", "text": system, **marker}],
                "tools": self.catalog.to_tools(search="bm25" if self.search else None, keep_loaded=self.kept),
                "messages": list(messages),
            }
        )

    @property
    def dollars(self):
        """The bill, worked out apart from the kit's reader of logs."""
        total = 0
        for line in self.lines:
            usage, prices = line["response"]["usage"], tk.model_info(line["request"]["model"]).prices
            total += usage["input_tokens"] * prices.input + usage["output_tokens"] * prices.output
            total += usage["cache_creation_input_tokens"] * prices.cache_write_5m
            total += usage["cache_read_input_tokens"] * prices.cache_read
        return total / 1e6

    @cached_property
    def logs(self):
        return read(self.lines)

    @cached_property
    def report(self):
        return tk.audit(self.catalog, logs=self.logs)


def one_after_another(*teams):
    """The teams' logs as one, each a day after the one before."""
    return read(
        line | {"time": (datetime.fromisoformat(line["time"]) + timedelta(days=day)).isoformat()}
        for day, team in enumerate(teams)
        for line in team.lines
    )


def read(lines):
    with TemporaryDirectory() as folder:
        path = Path(folder, "log.jsonl")
        path.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
        return tk.read_logs(path)


def of_servers(*names):
    return SAMPLE.with_tools(tuple(tool for tool in SAMPLE if tool.server in names))


USED = ("track_delivery", "plan_route", "slack_send_webhook", "jira_get_issue")
LOADING = Team(of_servers("dispatch", "slack", "jira"), USED, search=False)
SEARCHING = replace(LOADING, search=True)
HEALTHY = replace(SEARCHING, kept=("track_delivery", "plan_route", "jira_get_issue"))  # the ones it calls
