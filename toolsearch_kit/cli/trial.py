"""The `trial` command."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

import click
import httpx2

import toolsearch_kit as tk
from toolsearch_kit.api.models import DEFAULT_MODEL
from toolsearch_kit.auditing.overwriting import refuse_to_overwrite
from toolsearch_kit.auditing.trial.log import DEFAULT_LOG, Log
from toolsearch_kit.auditing.trial.run import DEFAULT_BUDGET, Plan
from toolsearch_kit.base.render.terminal import printable_lines
from toolsearch_kit.cli.audit import FILE, live_client

TIMEOUT_SECONDS = 120


@click.command()
@click.argument("sources", nargs=-1, required=True, metavar="TOOLS...")
@click.option("--queries", type=FILE, required=True, help="Labelled tasks as JSON Lines or CSV.")
@click.option("--live", is_flag=True, help="Send the requests, with the key in ANTHROPIC_API_KEY.")
@click.option("--budget", default=DEFAULT_BUDGET, show_default=True, help="The most dollars to spend in all.")
@click.option("--log", type=FILE, default=DEFAULT_LOG, show_default=True, help="Where responses are kept.")
@click.option("--model", metavar="ID", default=DEFAULT_MODEL, show_default=True, help="The model to try.")
@click.option("--keep-loaded", metavar="NAME", multiple=True, help="Keep this tool loaded. Repeatable.")
@click.option("--system", metavar="TEXT", help="A system prompt for all three set-ups.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def trial(
    sources: tuple[str, ...], queries: Path, log: Path, live: bool, as_json: bool, **options: Any
) -> None:
    """Put each labelled task to a model three ways: every tool loaded, regex search and BM25.

    Without --live, it prints the plan and its estimated cost, and sends nothing. No tool is ever run.
    A second run sends only what the log lacks. Exits with 1 if a task failed or was not sent.
    """
    refuse_to_overwrite([log], files=[queries], tools=sources)
    address = _address()
    plan = Plan(tk.load_catalog(sources), tk.load_queries(queries), Log(log, str(address)), **options)
    click.echo(
        printable_lines(f"{plan}\nRequests go to {address.host}, and responses to {log}.\n"), err=as_json
    )
    if not live:
        click.echo("Nothing was sent. Add --live to run the trial.", err=as_json)
        return
    result = plan.run(live_client().with_options(base_url=address, timeout=TIMEOUT_SECONDS))
    click.echo(json.dumps(result.to_dict(), indent=2) if as_json else str(result))
    raise SystemExit(0 if result.complete else 1)


def _address() -> httpx2.URL:
    """Where the requests go. A faulty address is not shown, since it may hold a password."""
    with suppress(httpx2.InvalidURL):
        address = httpx2.URL(os.environ.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
        if address.host:
            return address
    raise ValueError("ANTHROPIC_BASE_URL is not an address such as http://127.0.0.1:8750.")
