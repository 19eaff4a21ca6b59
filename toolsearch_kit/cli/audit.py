"""The `audit` command."""

import json
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

import click

import toolsearch_kit as tk
from toolsearch_kit.auditing.mcp.config import McpConfig, NothingListed
from toolsearch_kit.auditing.overwriting import refuse_another_kind, refuse_to_overwrite
from toolsearch_kit.auditing.report.audit import Audit, report_path
from toolsearch_kit.auditing.report.regressions import silent_servers
from toolsearch_kit.auditing.report.terminal import comparison
from toolsearch_kit.base.files import output_path, write_json, write_text
from toolsearch_kit.tools.catalog.shapes import FILE_SHAPES

FILE = click.Path(dir_okay=False, path_type=Path)


@click.command(epilog=f"A file of tools may have any of these shapes: {FILE_SHAPES}.")
@click.argument("sources", nargs=-1, metavar="[SOURCE]...")
@click.option(
    "--logs",
    type=click.Path(path_type=Path),
    multiple=True,
    help="A log file, or a folder such as ~/.claude/projects/NAME. Repeatable.",
)
@click.option(
    "--for",
    "mechanism",
    type=click.Choice(["api", "agent-sdk", "claude-code"]),
    help="How you run Claude. The default follows the logs, or else is api.",
)
@click.option(
    "--mcp-config", type=FILE, help="An MCP config. Its servers are shown, and run only with --start."
)
@click.option("--reveal", is_flag=True, help="Show exactly what the config would run, with any secret in it.")
@click.option("--start", is_flag=True, help="Run the config's servers, list their tools and stop them.")
@click.option(
    "--server", "servers", metavar="NAME", multiple=True, help="Start only this server. Repeatable."
)
@click.option("--timeout", default=30.0, show_default=True, help="Seconds to wait for each server.")
@click.option("--calls", type=FILE, help='Call counts as JSON, {"name": 120}, to choose what stays loaded.')
@click.option(
    "--keep-loaded", metavar="NAME", multiple=True, help="Keep this tool or server loaded. Repeatable."
)
@click.option("--queries", type=FILE, help="Labelled queries as JSON Lines or CSV, to measure recall.")
@click.option("--model", metavar="ID", help="The model to price.")
@click.option("--assume", metavar="KEY=VALUE", multiple=True, help="Set an input, as in turns=3. Repeatable.")
@click.option(
    "--live", is_flag=True, help="Send the definitions to the API's count_tokens, for exact counts."
)
@click.option("--real-search", is_flag=True, help="Score the queries with the real ToolSearch, offline.")
@click.option("--slim", is_flag=True, help="First remove the parts of the schemas that have no effect.")
@click.option(
    "--baseline", type=FILE, help="A saved JSON report. Exit with 1 if things are worse than in it."
)
@click.option(
    "--tolerance",
    default=10.0,
    show_default=True,
    metavar="PERCENT",
    help="How much context and cost may grow over the baseline.",
)
@click.option("--save", type=FILE, multiple=True, help="Save the report as .html or .json. Repeatable.")
@click.option("--tools", "tools_file", type=FILE, help="Write the repaired tools array, ready to send.")
@click.option(
    "--save-catalog", type=FILE, help="Write the tools as they came, with their servers and faults."
)
@click.option("--starter-queries", type=FILE, help="Write a CSV file of queries to fill in, for --queries.")
@click.option("--details", is_flag=True, help="Print the whole report, with what to paste.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
@click.option(
    "--fail-on-faults", is_flag=True, help="Exit with 1 if a tool is refused or a server lists none."
)
def audit(sources: Sequence[str], save: Sequence[Path], tools_file: Path | None, **options: Any) -> None:
    """Should tool search be on for your tools, what will it cost, and what will the API refuse?

    A SOURCE is a JSON, JSON Lines or YAML file of tools, or a folder of them. Give sources, --logs or both.
    """
    if not (sources or options["mcp_config"] or options["logs"]):
        raise click.UsageError("Give a file or a folder of tools, --mcp-config, or --logs.")
    if (options["start"] or options["servers"]) and not options["mcp_config"]:
        raise click.UsageError("--start and --server go with --mcp-config.")
    starter = options["starter_queries"]
    exports = [tools_file, options["save_catalog"], starter]
    if starter and output_path(starter).exists():
        raise ValueError(f"{starter} exists, and may hold your queries. Choose another name.")
    baseline = options["baseline"] and options["baseline"].expanduser().resolve()
    reports = [path for path in map(report_path, save) if path.resolve() != baseline]
    accepting = len(reports) < len(save)  # the one case in which an input is replaced
    inputs = [options[name] for name in ("mcp_config", "calls", "queries", "baseline")]
    refuse_to_overwrite([*reports, *exports], files=inputs, tools=sources, logs=options["logs"])
    for path in reports:
        refuse_another_kind(path, "report")
    refuse_another_kind(options["save_catalog"], "saved catalog")
    refuse_another_kind(tools_file, "tools array")
    if tools_file and not (sources or options["mcp_config"]) and output_path(tools_file).exists():
        raise ValueError(
            f"{tools_file} would be written over. To audit its tools, leave out the word --tools. "
            "To replace it, delete it first."
        )
    workload, client = _workload(options["assume"]), live_client() if options["live"] else None

    catalog, silent = tk.load_catalog(sources), set[str]()
    if options["mcp_config"]:
        config = tk.read_mcp_config(options["mcp_config"])
        refuse_to_overwrite([*reports, *exports], files=config.settings_files, tools=())
        listed, silent = _from_servers(config, options, alone=not catalog)
        catalog = catalog.merge(listed)
    report = tk.audit(
        catalog.slimmed() if options["slim"] else catalog,
        logs=options["logs"] or None,
        keep_loaded=options["keep_loaded"] or None,
        tolerance=options["tolerance"] / 100,
        workload=workload,
        client=client,
        **{
            key: options[key] for key in ("mechanism", "calls", "queries", "model", "baseline", "real_search")
        },
    )
    if accepting and (unanswered := silent_servers(catalog)):
        raise ValueError(f"{unanswered[0]} The baseline was not changed. Fix that, or choose with --server.")

    whole = report.scenario.evidence.whole
    if any(exports) and not whole:
        raise click.UsageError("--tools, --save-catalog and --starter-queries need your tools' definitions.")
    _write(report, catalog or whole, save, exports)
    if options["as_json"]:
        click.echo(json.dumps(report.to_dict(), indent=2))
    else:
        click.echo(_text(report, details=options["details"], accepting=accepting))
    faulty = options["fail_on_faults"] and (report.faults or silent)
    worse = report.baseline and not (report.baseline.passed or accepting)
    raise SystemExit(1 if faulty or worse else 0)


def _write(report: Audit, given: tk.Catalog, save: Sequence[Path], exports: Sequence[Path | None]) -> None:
    tools, catalog, queries = exports
    for path in save:
        report.save(path)
    if tools:
        write_json(output_path(tools), report.tools)
    if catalog:
        given.save(catalog)
    if queries:
        write_text(output_path(queries), report.starter_queries())


def _text(report: Audit, *, details: bool, accepting: bool) -> str:
    """The text to print. It ends with what to do next, since people read the last lines of a CI log."""
    whole = f"{report}\n{report.details()}" if details else ""
    if not (check := report.baseline):
        rest = "the rest, and for what to paste" if report.to_paste(most=0) else "the rest"
        return whole or f"{report}\n\nAdd --details for {rest}."
    if accepting:
        return whole or comparison("The baseline is updated.", check.changes + check.failures)
    text = whole or comparison(check.sentence, check.changes, check.failures)
    advice = "To accept this change, run the command again with --save and the baseline's file name."
    if silent_servers(report.given):
        advice = "Fix the server that did not answer, and run the command again."
    return text if check.passed else f"{text}\n{advice}"


def _from_servers(config: McpConfig, options: dict[str, Any], *, alone: bool) -> tuple[tk.Catalog, set[str]]:
    """The tools of the config's servers, and the names of the servers that listed none."""
    names = options["servers"]
    shown = config.revealed() if options["reveal"] else config
    click.echo(f"The config names these servers:\n{shown}\n", err=True)
    if not options["start"]:
        raise ValueError(
            "Nothing was started. They would run with your permissions: if you trust them, add --start."
        )
    try:
        listed = config.start_and_list(*names, timeout=options["timeout"])
    except NothingListed as error:
        if alone:  # or else the tools from files are still audited
            raise
        listed = tk.Catalog(notes=error.notes)
    return listed, set(names or (server.name for server in config.servers)) - listed.servers.keys()


def _workload(assumptions: Sequence[str]) -> dict[str, Any]:
    known = [field.name for field in fields(tk.Workload)]
    values = {}
    for assumption in assumptions:
        key, _, value = assumption.partition("=")
        if key not in known or not value:
            raise ValueError(
                f"--assume takes KEY=VALUE, not {assumption!r}. The keys are {', '.join(known)}."
            )
        try:
            values[key] = json.loads(value.lower())
        except ValueError:
            values[key] = value  # cache_ttl=1h, or a mistake that Workload names
    tk.Workload(**values)  # refuses a bad value before any server is started
    return values


def live_client() -> Any:
    import anthropic

    client = anthropic.Anthropic()
    if not (client.api_key or client.auth_token):
        raise ValueError("--live needs an API key in ANTHROPIC_API_KEY.")
    return client
