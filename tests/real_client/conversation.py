"""A conversation of several turns with the real client, in which a test acts for the model and the user."""

import asyncio
import json
import os
import time
from contextlib import asynccontextmanager, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace
from unittest.mock import patch

import toolsearch_kit as tk
from toolsearch_kit.api.context import read_context
from toolsearch_kit.api.tokens import block_text
from toolsearch_kit.api.wire import blocks
from toolsearch_kit.offline.agent import sealed
from toolsearch_kit.offline.agent.stand_in_server import answer
from toolsearch_kit.offline.emulator.response import make_id


def search(query):
    return ("ToolSearch", {"query": query})


class Puppet(tk.Emulator):
    """Makes the `calls` in turn, even those that the emulator's own model could not see."""

    def __init__(self):
        super().__init__()
        self.calls = []

    def _write(self, response):
        message = response.write(lambda *_: [tk.Say("Done.")])
        if self.calls:
            name, arguments = self.calls.pop(0)
            use = {
                "type": "tool_use",
                "id": make_id("toolu", len(self.requests)),
                "name": name,
                "input": arguments,
            }
            message |= {"content": [use], "stop_reason": "tool_use"}
        return message


class Conversation:
    def __init__(self, client, model):
        self.client, self.model = client, model

    async def turn(self, *calls, prompt="Go on."):
        """What each call returned: the names of the tools that were found, or else text."""
        self.model.calls, results = list(calls), []
        await self.client.query(prompt)
        async for message in self.client.receive_response():
            content = getattr(message, "content", ())
            results += [blocks(block.content) for block in content if hasattr(block, "tool_use_id")]
        assert not message.is_error, message.result
        return [
            [part["tool_name"] for part in parts if "tool_name" in part] or parts[0]["text"]
            for parts in results
        ]

    async def status(self, server):
        servers = (await self.client.get_mcp_status())["mcpServers"]
        return next(each["status"] for each in servers if each["name"] == server)

    async def until(self, server, status):
        async with asyncio.timeout(60):
            while await self.status(server) != status:
                await asyncio.sleep(0.1)

    @property
    def told(self):
        """All that the client itself has said to the model in the latest request."""
        return notices(self.model.requests[-1])

    @property
    def in_context(self):
        return definitions(self.model.requests[-1])


def notices(body):
    said = [message["content"] for message in body["messages"] if message["role"] == "system"]
    return "\n".join(block_text(block) for content in said for block in blocks(content))


def definitions(body):
    """The MCP tools whose definitions the model can read."""
    context = read_context(body)
    return [name for name in (*context.loaded, *context.discovered) if name.startswith("mcp__")]


@asynccontextmanager
async def conversation(catalog, folder, *, servers=None, env=None, model=None, **changes):
    """Sealed as `run_agent_sdk` is. `servers`, `env` and `changes` add what only a test may."""
    from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient

    model = model or Puppet()
    options, _ = sealed.seal({"model": "claude-opus-5"}, catalog, folder)
    options["mcp_servers"] |= servers or {}
    options |= {
        "allowed_tools": [f"mcp__{name}" for name in options["mcp_servers"]],
        "verbatim_prompts": False,
    }
    with (
        model.serve() as url,
        patch.dict(os.environ, sealed.environment(folder, url) | (env or {}), clear=True),
    ):
        async with ClaudeSDKClient(ClaudeAgentOptions(**options | changes)) as client:
            yield Conversation(client, model)


@contextmanager
def http_server(listing):
    """An MCP server that drops each connection while it is `down`, and times the tries to reconnect."""
    state = SimpleNamespace(down=False, tries=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(405)

        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["content-length"])))
            if state.down:
                if request["method"] == "initialize":
                    state.tries.append(time.monotonic())
                return
            self.send_response(200 if "id" in request else 202)
            self.send_header("content-type", "application/json")
            self.end_headers()
            if "id" in request:
                self.wfile.write(json.dumps(answer(listing, request)).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        state.entry = {"type": "http", "url": f"http://127.0.0.1:{server.server_port}/"}
        try:
            yield state
        finally:
            server.shutdown()
