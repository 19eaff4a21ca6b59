"""The transcripts of Claude Code and the Agent SDK, and their `stream-json` output."""

import re
from collections.abc import Hashable

from toolsearch_kit.auditing.captures.failures import answer_in_value
from toolsearch_kit.auditing.logs.prefix import Prefix, loaded_digest
from toolsearch_kit.auditing.logs.recording import (
    TOOLSEARCH,
    Agent,
    Entry,
    Recording,
    Refused,
    Shape,
    Thread,
    name_of,
    time_of,
    tokens_of,
)
from toolsearch_kit.auditing.logs.traffic import can_defer
from toolsearch_kit.auditing.logs.usage import other_refusal
from toolsearch_kit.base.names import cleaned
from toolsearch_kit.base.tool import JSON

STATUSES = ("connected", "failed", "needs-auth", "pending", "disabled")
TROUBLE = {"failedMcpServers": "failed", "needsAuthMcpServers": "needs-auth"}
LEFT_OUT = re.compile(r'^"(.*)" \(MCP server "([^"]+)"\)', re.MULTILINE)


class TranscriptReader:
    """Reads one file. The client keeps adding kinds of line, so those that are not needed are passed over."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self._threads: dict[Hashable, Thread] = {}
        self._streamed: dict[Hashable, dict[int, Entry]] = {}  # each session's requests, in `stream-json`
        self._shapes: dict[Hashable, Shape] = {}
        self._sent: dict[Thread, tuple[Shape, Prefix]] = {}  # each thread's latest request
        self._just_refused = False

    def read(self, line: JSON) -> None:
        match line["type"]:
            case "assistant":
                self._response(line)
            case "user":
                self._results(line)
            case "attachment":
                self._attachment(line)
            case "system":
                self._notice(line)
            case "api-request-shape":
                self._definitions(line)
            case "api-request":
                self._request(line)
            case "cost-state":
                self.recording.starts[line.get("sessionId")] = line.get("startTime")
                self._state_dollars(line.get("sessionId"), line.get("totalCostUSD"))
            case "result":
                self._total(line)
            case "progress" if isinstance(inner := (line.get("data") or {}).get("message"), dict):
                # Old versions put a subagent's lines inside its parent's transcript.
                agent = line["data"].get("agentId") or line.get("parentToolUseID")
                self.read(line | {"type": ""} | inner | {"agentId": agent, "data": None})

    def _thread(self, line: JSON) -> Thread:
        session = line.get("sessionId") or line.get("session_id")
        subagent = line.get("agentId") or line.get("parent_tool_use_id") or line.get("isSidechain") or None
        if (session, subagent) not in self._threads:
            agents = self.recording.agents
            agent = agents.setdefault((session, None), Agent("agent-sdk"))
            if subagent:
                agent = agents.setdefault((session, subagent), Agent("agent-sdk", parent=agent))
            self._threads[session, subagent] = Thread(self.recording, agent)
        return self._threads[session, subagent]

    def _response(self, line: JSON) -> None:
        message, thread = line["message"], self._thread(line)
        self._just_refused = False
        if "sessionId" in line and line.get("entrypoint") not in ("sdk-py", "sdk-ts"):
            thread.agent.mechanism = "claude-code"
        if message.get("model") == "<synthetic>":  # the client wrote it, to show an error
            self._refusal(line)
            return
        # `stream-json` has the message's id too, so a session counts once if both of its logs are given.
        identity, request_id = hash(message.get("id") or line["uuid"]), hash(line.get("requestId") or 0)
        known = self.recording.entries.get(identity)
        if known and request_id and known.request_id not in (0, request_id):  # a gateway reused the id
            identity = hash((identity, request_id))
        entry = thread.respond(identity, message, line)
        if thread in self._sent:
            entry.shape, entry.prefix = self._sent[thread]
            thread.agent.folder = hash(line.get("cwd"))
        if "sessionId" not in line:
            if not thread.agent.parent:
                self._streamed.setdefault(line.get("session_id"), {})[id(entry)] = entry
        elif not entry.version:
            entry.request_id, entry.version = request_id, name_of(line.get("version") or "")
            self.recording.simulated |= line.get("simulated") is True

    def _refusal(self, line: JSON) -> None:
        status, message = answer_in_value(line)
        # Older versions leave out some statuses. Newer ones do so only where they sent no request.
        if status == 400 or (status is None and other_refusal(message) and not self._shapes):
            key, time = line.get("uuid") or object(), time_of(line)
            if time or key not in self.recording.refused:  # a stream repeats it without its time
                self.recording.refused[key] = Refused(message, time)
            self._just_refused = True

    def _results(self, line: JSON) -> None:
        thread = self._thread(line)
        thread.take_results(line["message"]["content"])
        result = line.get("toolUseResult") or line.get("tool_use_result")
        if isinstance(result, dict) and isinstance(total := result.get("total_deferred_tools"), int):
            thread.agent.total_deferred = max(thread.agent.total_deferred or 0, total)

    def _attachment(self, line: JSON) -> None:
        match line["attachment"]:
            case {"type": "deferred_tools_delta"}:
                self._deferred(line)
            case {"type": "mcp_dropped_tools_delta", "addedEntries": entries}:
                found = LEFT_OUT.findall("\n".join(entries))
                names = (cleaned(f"mcp__{server}__{tool}") for tool, server in found)
                self._thread(line).agent.left_out |= self.recording.names(names)

    def _notice(self, line: JSON) -> None:
        if line.get("subtype") == "compact_boundary":
            self._thread(line).restart()
        elif line.get("subtype") == "init":
            self._start(line)

    def _deferred(self, line: JSON) -> None:
        agent, change, time = self._thread(line).agent, line["attachment"], time_of(line) or 0
        added, removed = change.get("addedNames", ()), change.get("removedNames", ())
        agent.search_on = True
        agent.deferred = self.recording.names([*(agent.deferred or ()), *added])
        if time >= agent.lost_at:  # or else this file is an older copy
            agent.lost, agent.lost_at = agent.lost.union(removed).difference(added), time
        for key, status in TROUBLE.items():
            names = (each["name"] if isinstance(each, dict) else each for each in change.get(key) or ())
            agent.servers += tuple((cleaned(name_of(name)), status) for name in names)

    def _start(self, line: JSON) -> None:
        agent = self._thread(line).agent
        agent.offered = self.recording.names([*(agent.offered or ()), *line["tools"]])
        agent.search_on = TOOLSEARCH in agent.offered
        agent.servers = tuple(
            (cleaned(name_of(each["name"])), each["status"] if each["status"] in STATUSES else "absent")
            for each in line.get("mcp_servers") or ()
        )

    def _definitions(self, line: JSON) -> None:
        """Newer transcripts hold each distinct system prompt once, with the loaded and found tools."""
        tools = line["shape"].get("tools") or ()
        deferrable = [tool for tool in tools if can_defer(tool["name"])]
        self.recording.define(deferrable, time_of(line))
        can_search = any(tool["name"] == TOOLSEARCH for tool in tools)
        self._shapes[line.get("shapeHash")] = Shape(
            search_on=can_search if can_search or deferrable else None,
            loaded=self.recording.names(tool["name"] for tool in deferrable if not tool.get("defer_loading")),
            prefix=Prefix.of(loaded_digest(tools), line["shape"].get("system")),
        )
        self._request(line)

    def _request(self, line: JSON) -> None:
        """A request names its shape. It keeps some messages of the one before it, and adds a tail."""
        if shape := self._shapes.get(line.get("shapeHash")):
            messages = line.get("keep", 0) + len(line.get("tail", ()))
            prefix = shape.prefix.sent_with(line.get("params", {}), messages=messages)
            self._sent[self._thread(line)] = shape, prefix

    def _state_dollars(self, session: Hashable, dollars: float | None) -> None:
        """A total includes the earlier ones of its session, and of the session that it was forked from."""
        totals, start = self.recording.stated_dollars, self.recording.starts.get(session) or session
        totals[start] = max(totals.get(start, 0), float(dollars or 0))

    def _total(self, line: JSON) -> None:
        """In `stream-json`, a response's count of output is a placeholder, and this line has the total."""
        if line.get("is_error") and not self._just_refused:
            self._refusal(line)
        self._state_dollars(line.get("session_id"), line.get("total_cost_usd"))
        if not line.get("usage"):
            return
        total, covered, prompts = tokens_of(line["usage"]), [], 0
        for entry in reversed(self._streamed.get(line.get("session_id"), {}).values()):
            if prompts >= total.prompt:
                break
            covered.append(entry)
            prompts += entry.tokens.prompt
        self.recording.output_totals.append((covered, total.output))
