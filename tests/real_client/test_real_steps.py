"""Each step for a client: audit the real client's transcripts, paste the advice, and do the work again."""

import json
from dataclasses import dataclass, field, replace
from statistics import fmean

import pytest

import toolsearch_kit as tk
from tests.auditing.report.traffic import SAMPLE, SENTENCE, of_servers
from tests.real_client.conversation import Puppet, conversation, search
from toolsearch_kit.auditing.logs.traffic import BUILT_IN_TOKENS
from toolsearch_kit.base.names import full_name
from toolsearch_kit.offline.agent import sealed
from toolsearch_kit.offline.agent.rules import DEFERRED_BUILT_INS

pytestmark = pytest.mark.anyio

CONVERSATIONS = 4
SMALL = SAMPLE.with_tools(of_servers("dispatch").tools[:3])
LARGE = SAMPLE.with_tools((*SMALL, *of_servers("jira", "github")))


@dataclass(frozen=True)
class User:
    """Someone who calls each tool of the small server once in every conversation."""

    catalog: tk.Catalog
    env: dict = field(default_factory=dict)
    marks: dict = field(default_factory=dict)  # what each server's entry says about alwaysLoad
    built_ins: bool = False

    async def work(self, folder):
        """Hold the conversations, and audit their transcripts."""
        folder.mkdir()
        entries = sealed.seal({}, self.catalog, folder)[0]["mcp_servers"]
        options = {
            "servers": {name: entry | self.marks.get(name, {}) for name, entry in entries.items()},
            "env": self.env,
            "model": Puppet(),  # one emulator, so that the conversations share its cache
            "system_prompt": SENTENCE * 300,
            "tools": None if self.built_ins else ["ToolSearch"],
        }
        for number in range(CONVERSATIONS):
            async with conversation(self.catalog, folder, **options) as talk:
                for name in entries:
                    await talk.until(name, "connected")
                await talk.turn(prompt=f"This is conversation {number}.")
                for tool in map(full_name, SMALL):
                    searches = [] if tool in talk.in_context else [search(f"select:{tool}")]
                    await talk.turn(*searches, (tool, {}))
        return tk.audit(self.catalog, logs=folder / "projects")

    def following(self, report):
        """The same user, after pasting the settings and disconnecting what the report names."""
        env = json.loads(report.agent_sdk.settings_json or "{}").get("env", {})
        marks = json.loads(report.agent_sdk.mcp_json or "{}").get("mcpServers", {})
        gone = [tool.name for tool in self.catalog if full_name(tool) in report.changes[-1].after.gone]
        return replace(self, catalog=self.catalog.remove(*gone), env=self.env | env, marks=self.marks | marks)


LOADED, OFF = {"alwaysLoad": True}, {"ENABLE_TOOL_SEARCH": "false"}
CASES = {
    "load": (User(LARGE, built_ins=True), "Set alwaysLoad on dispatch"),
    "defer": (User(LARGE, marks={"dispatch": LOADED, "jira": LOADED}), "Set alwaysLoad to false on jira"),
    "turn on": (User(LARGE, OFF), "Set ENABLE_TOOL_SEARCH to true"),
    "turn on for the built-in tools": (User(SMALL, OFF, built_ins=True), "Set ENABLE_TOOL_SEARCH to true"),
    "turn off": (User(SMALL), "Set ENABLE_TOOL_SEARCH to false"),
}


@pytest.mark.parametrize(("user", "opening"), CASES.values(), ids=CASES)
async def test_the_steps_save_what_they_promised_and_then_are_gone(user, opening, tmp_path):
    before = await user.work(tmp_path / "before")
    assert before.changes[0].text.startswith(opening)
    after = await user.following(before).work(tmp_path / "after")
    promised = sum(step.saving for step in before.changes)
    assert before.logs.dollars - after.logs.dollars == pytest.approx(promised, rel=0.15)
    assert (after.problems, after.summary.steps, after.to_paste()) == ((), (), [])


async def test_the_kit_knows_each_built_in_tool_that_the_client_defers(tmp_path):
    async with conversation(SMALL, tmp_path, tools=None) as talk:
        await talk.turn()
    deferred = set(tk.read_logs(tmp_path / "projects").today.deferred) - set(map(full_name, SMALL))
    assert deferred
    assert deferred <= DEFERRED_BUILT_INS


async def test_the_assumed_size_of_a_built_in_tool_is_near_the_real_mean(tmp_path):
    async with conversation(SMALL, tmp_path, tools=None) as talk:
        await talk.turn(search(f"select:{','.join(DEFERRED_BUILT_INS)}"))
    sizes = [each.new for each in tk.read_logs(tmp_path / "projects").defined]
    assert fmean(sizes) == pytest.approx(BUILT_IN_TOKENS, rel=0.2)
