"""Asking live MCP servers for their tools. No tool is ever called."""

import logging
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO, cast

import anyio
from anyio.from_thread import start_blocking_portal
from mcp import Client, MCPError
from mcp.types import CONNECTION_CLOSED, INVALID_PARAMS

from toolsearch_kit.auditing.mcp import transports
from toolsearch_kit.auditing.mcp.answer import read_answer
from toolsearch_kit.auditing.mcp.server import McpServer
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.catalog.readers import MAX_TOOLS

LAST_WORDS = 4096  # characters of a failed server's log in which to look for its last line
# The transport and the handshake to try, and then another pair if the server refuses those. A program gets
# the older handshake first, because some old ones exit when they are offered the newer.
ATTEMPTS = {
    "stdio": (("stdio", "legacy"), ("stdio", "auto")),
    "http": (("http", "auto"), ("sse", "legacy")),
    "sse": (("sse", "legacy"), ("http", "auto")),
}


class _Stopped(Exception):
    """A cause in the kit's own words, which is safe to show as it is."""


def list_servers(servers: Sequence[McpServer], timeout: float) -> list[Catalog]:
    """A catalog for each server: its tools, or a note on why there are none.

    The work has a thread and an event loop of its own, because a notebook's loop is already running.
    """
    with _without_logging(), start_blocking_portal() as portal:
        spawning = portal.call(anyio.Lock)
        listings = [portal.start_task_soon(_list_server, server, timeout, spawning) for server in servers]
        return [listing.result() for listing in listings]


async def _list_server(server: McpServer, timeout: float, spawning: anyio.Lock) -> Catalog:
    if server.problem:
        return _failed(server, f"it was not started, because {server.problem}")
    catalog, cause = None, ""
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as file:
        log = cast(TextIO, file)
        with anyio.move_on_after(timeout):
            for kind, mode in ATTEMPTS[server.transport]:
                statuses: list[int] = []
                transport = (
                    transports.stdio(server, log, spawning)
                    if kind == "stdio"
                    else transports.http(server, kind, statuses)
                )
                pages, is_connected = _Pages(), False
                try:
                    async with Client(transport, mode=mode, cache=None, middleware=[pages.take]) as client:
                        is_connected = True
                        statuses.clear()
                        catalog = read_answer(server, await pages.ask(client), client.instructions)
                except Exception as error:  # whatever one server does, the others are kept
                    latest, may_retry = _cause(error, statuses, server)
                    # The other transport's refusal says less than the first failure.
                    if not (cause and latest in ("HTTP 404", "HTTP 405")):
                        cause = latest
                    if may_retry and not is_connected:
                        continue
                break
        cause = cause or f"no answer within {timeout:g} s"
        return _failed(server, cause + _last_line(log, server)) if catalog is None else catalog


class _Pages:
    """Collects the pages of tools before `mcp` checks them, as it refuses a whole page for one bad tool."""

    def __init__(self) -> None:
        self.latest: list[Any] = []

    async def take(self, message: Any, call_next: Any) -> Any:
        result = await call_next(message)
        if message.method != "tools/list" or not isinstance(result.get("tools"), list):
            return result
        self.latest = result["tools"]
        return result | {"tools": []}

    async def ask(self, client: Client) -> list[Any]:
        cursor, seen = (await client.list_tools()).next_cursor, set()
        first, entries = self.latest, [*self.latest]
        while cursor is not None:
            if cursor in seen or len(entries) > MAX_TOOLS:
                raise _Stopped("its pages never end")
            seen.add(cursor)
            # An empty cursor is valid. A server that means the end by it refuses it, or starts again.
            try:
                following = (await client.list_tools(cursor=cursor)).next_cursor
            except MCPError as error:
                if cursor or error.code != INVALID_PARAMS:
                    raise
                break
            if not cursor and self.latest == first:
                break
            cursor = following
            entries += self.latest
        if not 0 < len(entries) <= MAX_TOOLS:
            raise _Stopped(f"it has more than {MAX_TOOLS:,}" if entries else "it has none")
        return entries


def _cause(error: BaseException, statuses: list[int], server: McpServer) -> tuple[str, bool]:
    """What went wrong, and whether the server may only want another transport or handshake."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    if isinstance(error, _Stopped):
        return str(error), False
    if status := statuses[-1] if statuses else getattr(getattr(error, "response", None), "status_code", 0):
        if status in (401, 403):
            return f"HTTP {status}. It needs a token in its headers, and the kit cannot sign in", False
        return f"HTTP {status}", status < 500
    if isinstance(error, FileNotFoundError):
        return f"its {'command' if Path(server.cwd).is_dir() else 'folder'} was not found", False
    if isinstance(error, UnicodeEncodeError):
        return "one of its headers holds a character outside ASCII", False
    if callable(getattr(error, "errors", None)):  # pydantic's
        return "its answer is not valid MCP", False
    words = server.given.hide_in_error(str(error).partition("\n")[0]).rstrip(".") or type(error).__name__
    return words, isinstance(error, MCPError) and error.code != CONNECTION_CLOSED


def _last_line(log: TextIO, server: McpServer) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - LAST_WORDS))
    line = server.given.hide_in_error(log.read().strip().rpartition("\n")[2])
    return f" (it printed: {line})" if line else ""


def _failed(server: McpServer, cause: str) -> Catalog:
    return Catalog(notes=(" ".join((f"{server.name}: no tools listed: {cause}.", *server.unused)),))


@contextmanager
def _without_logging() -> Iterator[None]:
    """The MCP and HTTP clients log URLs and whatever a server prints, and either may hold a secret."""
    level = logging.root.manager.disable
    logging.disable()
    try:
        yield
    finally:
        logging.disable(level)
