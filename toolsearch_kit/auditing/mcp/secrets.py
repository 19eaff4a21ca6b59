"""Keeping what a server is given out of everything that may be shared.

A secret cannot be recognised by its look. So each function here hides every value, except for the few kinds
that it names.
"""

import base64
import json
import re
import shlex
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any
from urllib.parse import quote, quote_plus, unquote

from toolsearch_kit.base.schema import NESTING

MASK = "***"

OPTION = re.compile(r"-[A-Za-z]|--|--[a-z]{1,15}(-[a-z]{1,15})*")
LAUNCHERS = re.compile(r"(npx|bunx)( -y| --yes)?|uvx|pipx run|(py|python[\d.]*) -m|node")
PACKAGE = re.compile(r"[\w@./\\-]+")
ORIGIN = re.compile(r"(?P<scheme>\w+://)(?:.*@)?(?P<host>[\w.-]+(?::\d+)?(?=[/?#]|$))(?P<rest>.*)", re.DOTALL)

PART = re.compile(r"""[^\s=:/\\@?#&|,;"'<>{}()\[\]]+""")
WORD = re.compile(r"[A-Z]?[a-z_-]{0,15}|[A-Z_]{0,15}|.{0,5}", re.DOTALL)
REGION = re.compile(r"[a-z]{2,12}(-[a-z]{2,12}){1,2}-?\d")  # such as us-east-1, which schemas often list
SECRET_NAME = re.compile(
    r"(token|key|secret|pass(word|wd|phrase|code)?|pwd|auth(orization)?|credential|cookie|bearer"
    r"|(?<![a-z])(pat|pin|pw)|^-p$)s?(?![a-z])(?!.*(url|uri|file|path|dir|mode|type)$)",
    re.IGNORECASE,
)
ORDINARY = re.compile(
    r"[('\"\[]*([A-Za-z]?[a-z]{0,15}([A-Z][a-z]{2,15})*|[A-Z_]{1,40}|\d{1,3})[)'\"\].,:;!]*"
)
BOUND = re.compile(r"(min|max)(imum|Length|Items|Properties|Contains)|exclusiveM..imum|multipleOf")
SCRIPT_PARTS = 12  # a value with this many parts is a script or a document, which may define the tools
STRUCTURE = {
    *("name", "description", "inputSchema", "type", "required", "enum", "default", *NESTING),
    *("object", "string", "number", "integer", "boolean", "array", "null", "true", "false"),
    *("Bearer", "Basic"),
}


def shown_command(address: Sequence[str], variable: re.Pattern[str]) -> str:
    """The program, the package that a launcher runs, the names of options, and references to variables."""
    program, *arguments = address
    launcher = PureWindowsPath(program).name.removesuffix(".exe").removesuffix(".cmd")
    shown = [
        program if PACKAGE.fullmatch(program) or shutil.which(program) else _reference(program, variable)
    ]
    for position, argument in enumerate(arguments):
        option, equals, value = argument.partition("=")
        if OPTION.fullmatch(option):
            shown.append(option + equals + (value and _reference(value, variable)))
        elif LAUNCHERS.fullmatch(" ".join((launcher, *arguments[: min(position, 3)]))):
            shown.append(argument if PACKAGE.fullmatch(argument) else _reference(argument, variable))
        else:
            shown.append(_reference(argument, variable))
    return " ".join(shown)


def shown_url(url: str, variable: re.Pattern[str]) -> str:
    """The scheme and the host. A token may be in any other part."""
    if not (parts := ORIGIN.fullmatch(url)):
        return _reference(url, variable)
    if "@" in url and re.search(r"[/?#]", url[parts.end("scheme") : parts.start("host")]):
        return parts["scheme"] + MASK  # what follows the @ may be a part of the path
    labels = parts["host"].split(".")  # some services give each account a secret subdomain
    host = ".".join([*(each if WORD.fullmatch(each) else MASK for each in labels[:-2]), *labels[-2:]])
    return parts["scheme"] + host + (parts["rest"] if parts["rest"] in ("", "/mcp") else f"/{MASK}")


def _reference(text: str, variable: re.Pattern[str]) -> str:
    use = variable.fullmatch(text)
    if not use:
        return MASK
    return text[: use.start("default")] + MASK + "}" if use.groupdict().get("default") else text


def exact_command(address: Iterable[str]) -> str:
    return " ".join(shlex.quote(part) if re.search(r"\s|^$", part) else part for part in address)


@dataclass(frozen=True)
class Given:
    """Every value that a server is given, paired with its name or with the argument before it."""

    values: tuple[tuple[str, str], ...] = field(repr=False)

    def hide_in_error(self, text: str) -> str:
        """Mask all of an error's text except the ordinary words that are not part of a given value."""
        given = {form.casefold() for pair in self.values for _, form in _forms(*pair)}
        runs = {run for value in given for run in re.findall(r"[^\W_]+", value)}

        def is_safe(chunk: str) -> bool:
            if not (match := ORDINARY.fullmatch(chunk)):
                return False
            word = match[1].casefold()
            return not any(
                run in word.split("_") or (len(run) >= 6 and run in word) or (len(word) >= 6 and word in run)
                for run in runs
            )

        shown = " ".join(chunk if is_safe(chunk) else MASK for chunk in text.split()[:40])
        return re.sub(r"\*\*\*( \*\*\*)+", MASK, shown)

    def hide_in_tools(self, data: Any, names: Iterable[str], arguments: Iterable[str] = ()) -> Any:
        """JSON data without any given value or part of one, in any usual encoding, in keys too.

        The tools' `names`, a schema's own words and ordinary words must remain. But an ordinary word that was
        given as a password is hidden where it stands alone, unless it is the name of one of the `arguments`.
        """
        pairs = {pair for given in self.values for form in _forms(*given) for pair in _parts(*form)}
        spared = {*names, *STRUCTURE, *filter(WORD.fullmatch, arguments)}
        words = {part for name, part in pairs if len(part) >= 4 and SECRET_NAME.search(name)} - spared
        others = {part for _, part in pairs if not (WORD.fullmatch(part) or REGION.fullmatch(part))} - spared
        patterns = {word: rf"(?<!\w){re.escape(word)}(?!\w)" for word in words}
        patterns |= {form: re.escape(form) for part in others for form in _spellings(part)}
        text = json.dumps(data)
        present = sorted((form for form in patterns if json.dumps(form)[1:-1] in text), key=len, reverse=True)
        return _replace(data, re.compile("|".join(map(patterns.__getitem__, present)))) if present else data


def _forms(name: str, value: str) -> Iterator[tuple[str, str]]:
    """The value, and what a server reads in it: `-pVALUE`, a URL's password, escapes, Basic's Base64."""
    yield from ((name, form) for form in {value.strip(), unquote(value)})
    if re.match(r"-[A-Za-z]\S", value):
        yield value[:2], value[2:]
    if password := re.search(r"://[^/:@\s]*:(\S+)@", value):
        yield "password", password[1]
    for encoded in re.findall(r"\bBasic +(\S+)", value, re.IGNORECASE):
        with suppress(ValueError):
            yield "password", base64.b64decode(encoded).decode().partition(":")[2]
    for quoted in re.findall(r'"(?:[^"\\]|\\.)*+"', value):
        with suppress(ValueError):
            if "\\" in quoted and len(PART.findall(quoted)) < SCRIPT_PARTS:
                yield "", json.loads(quoted)


def _parts(name: str, value: str) -> Iterator[tuple[str, str]]:
    """Each run of the value's parts, with the word before it. A secret may itself hold a `/` or a quote."""
    yield name, value
    parts = list(PART.finditer(value))
    for at, first in enumerate(parts):
        before = parts[at - 1][0] if at else name
        if len(parts) < SCRIPT_PARTS or SECRET_NAME.search(before):
            yield from ((before, value[first.start() : last.end()]) for last in parts[at : at + SCRIPT_PARTS])
        elif re.search(r"\d", first[0]):
            yield before, first[0]


def _spellings(value: str) -> set[str]:
    data = value.encode(errors="replace")
    escaped = {json.dumps(value)[1:-1], json.dumps(value, ensure_ascii=False)[1:-1], repr(value)[1:-1]}
    encoded = {quote(data), quote(data, safe=""), quote_plus(data), base64.b64encode(data).decode()}
    slashed = {form.replace("/", r"\/") for form in escaped}
    return {
        value,
        *escaped,
        *slashed,
        *encoded,
        *(json.dumps(form)[1:-1] for form in escaped),
    }


def _replace(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, dict):
        return {
            _replace(key, pattern): item if _is_bound(key, item) else _replace(item, pattern)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_replace(item, pattern) for item in value]
    if type(value) is int and pattern.fullmatch(str(value)):
        return MASK
    return pattern.sub(MASK, value) if isinstance(value, str) else value


def _is_bound(key: str, value: Any) -> bool:
    """A limit must stay a number, or the schema would not be valid."""
    return isinstance(value, int) and bool(BOUND.fullmatch(key))
