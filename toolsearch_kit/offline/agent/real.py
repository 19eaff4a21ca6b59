"""The real Agent SDK, run against the emulator with stand-ins for the user's servers."""

import json
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from toolsearch_kit.api.context import count_tokens
from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.api.tokens import block_text
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.base.browser import IN_BROWSER
from toolsearch_kit.base.names import full_name
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.base.tool import JSON, Copied
from toolsearch_kit.offline.agent import sealed
from toolsearch_kit.offline.agent.session import Step
from toolsearch_kit.offline.emulator.emulator import Emulator
from toolsearch_kit.offline.emulator.script import Call, Pass
from toolsearch_kit.tools.catalog.catalog import Catalog, require_catalog
from toolsearch_kit.tools.catalog.claude_code import on_server

ACTOR = "Stand-in model"
TIME_LIMIT = 120  # seconds for one run, which usually takes a few
SEARCHES_PER_RUN = 250  # they must fit in one reply of the model


@dataclass(frozen=True, repr=False)
class RealRun(View):
    """What Claude Code `version` did. `loaded`, `deferred` and `missing` are MCP tools at the first request.

    `steps` are the searches and calls, `requests` the bodies that it sent to the model, and `unused` the
    options that were not passed on. `subtype` is the SDK's word for the ending, and `error` its message.
    """

    version: str
    on: bool
    loaded: tuple[str, ...]
    deferred: tuple[str, ...]
    missing: tuple[str, ...]
    steps: tuple[Step, ...]
    subtype: str
    error: str
    unused: tuple[str, ...]
    requests: Copied = Copied([])

    template = "offline/agent/real_run.html"

    def __repr__(self) -> str:
        state = f"search {'on' if self.on else 'off'}, {plural(len(self.steps), 'step')}"
        return f"<Claude Code {self.version}: {state}, {self.error or self.subtype}>"

    def _sent(self) -> list[tuple[int, int, int]]:
        """For each request: its loaded MCP tools, its deferred ones, and its estimated tokens."""
        return [(len(_mcp(body, False)), len(_mcp(body, True)), count_tokens(body)) for body in self.requests]


def run_agent_sdk(
    catalog: Catalog, *, options: object = None, prompt: str = "Hello", script: Sequence[Pass] | None = None
) -> RealRun:
    """Runs the real Agent SDK on `prompt`. It needs the `agent-sdk` extra, but no key and no network.

    `options` is a `ClaudeAgentOptions`, or a dict of its arguments. Only those that affect tool search are
    used. The catalog's servers are stand-ins that run nothing. The emulator plays the model, by `script`
    if there is one.
    """
    require_catalog(catalog, "run_agent_sdk")
    given, emulator = sealed.read_options(options), Emulator(script)
    if not isinstance(prompt, str) or not prompt.strip():
        raise ValueError("The prompt is text, such as 'Will it rain in Kyoto?'.")
    _require_client()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, emulator.serve() as url:
        used, unused = sealed.seal(given, catalog, Path(folder))
        job = {"options": used, "prompt": prompt, "seconds": TIME_LIMIT}
        record = _drive(job, sealed.environment(Path(folder), url))
    requests = [body for body in emulator.requests if "max_tokens" in body]  # the others count tokens
    if not requests:
        raise ValueError(f"Claude Code sent no request: {record['error']}")
    loaded = _mcp(requests[0], False)
    served = [full_name(tool) for tool in catalog if on_server(tool).server in used["mcp_servers"]]
    return RealRun(
        version=record["version"],
        on=any(tool["name"] == "ToolSearch" for tool in requests[0].get("tools", ())),
        loaded=loaded,
        deferred=tuple(name for name in record["tools"] if name.startswith("mcp__") and name not in loaded),
        missing=tuple(sorted(set(served) - set(record["tools"]))),
        steps=tuple(map(_step, record["calls"].values())),
        subtype=record["subtype"],
        error=record["error"] or "",
        unused=tuple(unused),
        requests=requests,
    )


def real_search(catalog: Catalog, queries: Iterable[str]) -> dict[str, list[str]]:
    """The full names that the real ToolSearch returns for each query, best first."""
    asked = list(dict.fromkeys(queries))
    found: dict[str, list[str]] = {}
    for start in range(0, len(asked), SEARCHES_PER_RUN):
        batch = asked[start : start + SEARCHES_PER_RUN]
        script = [[Call("ToolSearch", {"query": query}) for query in batch]]
        run = run_agent_sdk(catalog, options={"max_turns": 1, "model": DEFAULT_MODEL}, script=script)
        if len(run.steps) != len(batch):
            raise ValueError(f"Claude Code did not run the searches: {run.error or run.subtype}")
        found |= {query: list(step.matches) for query, step in zip(batch, run.steps, strict=True)}
    return found


def _require_client() -> None:
    if IN_BROWSER:
        raise ValueError(
            "The real Agent SDK cannot run in a browser. Install the kit on your computer for this."
        )
    if not find_spec("claude_agent_sdk"):
        raise ValueError(
            "This needs the real Agent SDK, which takes about 300 MB. "
            'Install it with: pip install "toolsearch-kit[agent-sdk]"'
        )
    if sealed.has_managed_settings():
        raise ValueError(
            "This computer has managed settings for Claude Code. They could run hooks or send requests to a "
            "paid service, so the kit does not start the client here. Use a container, or the simulation."
        )


def _drive(job: JSON, environment: dict[str, str]) -> JSON:
    try:
        done = subprocess.run(
            [sys.executable, "-P", str(Path(__file__).with_name("driver.py"))],
            input=json.dumps(job).encode(),
            env=environment,
            cwd=job["options"]["cwd"],
            capture_output=True,
            check=False,
            timeout=TIME_LIMIT + 30,  # the driver stops first, so that the SDK can close its client
        )
    except subprocess.TimeoutExpired:
        raise ValueError(f"The Agent SDK did not finish in {TIME_LIMIT} seconds.") from None
    if done.returncode:
        last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise ValueError(f"The Agent SDK did not finish: {last_line}")
    record: JSON = json.loads(done.stdout)
    return record


def _mcp(body: JSON, deferred: bool) -> tuple[str, ...]:
    tools = [tool for tool in body.get("tools", ()) if tool["name"].startswith("mcp__")]
    return tuple(tool["name"] for tool in tools if tool.get("defer_loading", False) == deferred)


def _step(call: JSON) -> Step:
    content = blocks(call["content"])
    matches = tuple(block["tool_name"] for block in content if block["type"] == "tool_reference")
    text = f"Loaded {plural(len(matches), 'tool')}" if matches else " ".join(map(block_text, content))
    if call["name"] == "ToolSearch":
        return Step(ACTOR, f"ToolSearch({call['input'].get('query')!r})", text, bool(matches), matches)
    return Step(ACTOR, f"Call {call['name']}", text, not call["failed"])
