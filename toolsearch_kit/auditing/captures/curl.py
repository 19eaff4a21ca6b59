"""What curl commands send. No shell runs, and no file that a command names is opened."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby, islice

from toolsearch_kit.api.rules.endpoint import Betas, read_betas

MAX_CHARACTERS = 8_000_000
MAX_WORDS = 1_000  # far more than a command has; the rest is its output

START = re.compile(r"""^(?:[^\n{#'"]|(?<=[=<])['"][^\n'"]*+['"])*?\bcurl(?:\.exe)?\s+\S""", re.MULTILINE)
DATA_OPTION = re.compile(r"--(?:data(?:-raw|-binary|-ascii)?|json)(?:=|$)|-[sSLkiv]*d")
CAT = re.compile(r'"?\$\(cat *<<')
HERE_DOCUMENT = re.compile(r"""^[^\n<]*+<<-? *['"]?(?P<end>\w+).*+\n""", re.MULTILINE)
HEADER_OPTION = re.compile(r"--header(?:=|$)|-[sSLkiv]*H")
URL = re.compile(r"(?:https?://|\$)\S*|[\w.:-]+/v1/\S*")
# A JSON body in single quotes, up to the first quote that is not an escape and does not wrap a variable.
SINGLE_QUOTED_BODY = re.compile(r"""(?<!\$)'\s*\{(?:[^']|'\\''|'"'"'|'"?\$[^']*')*+(?=')""")
# The parts of a shell's words, and the space between words. shlex lacks $'...', and is slow on a long word.
PART = re.compile(
    r"""\$'(?P<escaped>(?:[^'\\]|\\.)*+)'|'(?P<single>[^']*+)'|"(?P<double>(?:[^"\\]|\\.)*+)\""""
    r"""|\\(?P<character>.)|(?P<unclosed>['"\\])|(?P<space>\s+)|(?P<plain>.[^\s'"\\$]*)""",
    re.DOTALL | re.ASCII,
)


def commands(text: str) -> Iterator[tuple[int, str, str]]:
    """Each curl command's line, its text up to the next one, and the text since the one before."""
    line, starts = 1, [found.start() for found in START.finditer(text, 0, MAX_CHARACTERS)]
    if starts and len(text) > MAX_CHARACTERS:
        raise ValueError("the commands are longer than 8 MB, which is the limit. Check a file of the body.")
    for before, start, end in zip([0, *starts], starts, [*starts[1:], len(text)], strict=False):
        line += text.count("\n", before, start)
        yield line, text[start:end], text[before:start]


def body_of(command: str, earlier: str) -> str | None:
    """The text that the command sends, if it sends any. The `earlier` text may write a file for it."""
    _require_whole_quotes(command)
    words = _words(CAT.sub("@- <<", command[command.index("curl") :]))
    body = next(_values(DATA_OPTION, words), None)
    if not (body and body.startswith(("@", "$"))):
        return body
    text, name = (command, "") if body == "@-" else (earlier, body[1:].strip("{}"))
    if name and (assigned := list(re.finditer(rf"""\b{re.escape(name)}=(?=\$?'|"\{{)""", text))):
        return next(_words(text[assigned[-1].end() :]))
    starts = [each for each in HERE_DOCUMENT.finditer(text) if name in each[0]]
    start = starts[-1 if name else 0] if starts else None
    if start and (end := re.search(rf"^[ \t]*{start['end']}\s*$", text[start.end() :], re.MULTILINE)):
        return end.string[: end.start()]
    raise ValueError("the command takes its body from a file or a variable. Check that text instead.")


def url_of(command: str) -> str:
    """Where the command sends its request. It is empty if a variable holds the whole URL."""
    urls = [word for word in _arguments(command) if URL.fullmatch(word)]
    return next((url for url in urls if "/" in url), "")


def betas_of(command: str) -> Betas:
    """The values of the `anthropic-beta` header, or None if a variable or a file may hold more."""
    words = _arguments(command)
    headers = [header.partition(":") for header in _values(HEADER_OPTION, words)]
    betas = [value for name, _, value in headers if name.strip().lower() == "anthropic-beta"]
    more_options = any(word in ("-K", "--config") or "[@]" in word for word in words)
    more_headers = any(name.startswith(("$", "@")) for name, _, _ in headers)
    return None if more_options or more_headers or "$" in "".join(betas) else read_betas(betas)


def _values(option: re.Pattern[str], words: Iterable[str]) -> Iterator[str]:
    """Each value of this option. It is the rest of the option's word, or else the next word."""
    words = iter(words)
    for word in words:
        if found := option.match(word):
            yield word[found.end() :] or next(words, "")


def _arguments(command: str) -> list[str]:
    """The words of the command. Its output or a here-document may follow it, with quotes of any kind."""
    words = []
    with suppress(ValueError):
        for word in islice(_words(command[command.index("curl") :]), MAX_WORDS):
            words.append(word)
    return words


def _require_whole_quotes(command: str) -> None:
    """Refuses a command in which a quote inside the body ends the body too early for the shell."""
    option = re.search(r"""\s(?:--data[\w-]*|--json|-[sSLkiv]*d)[\s=\\]*(?=['"])""", command)
    if not option:
        return
    if re.match(r'"\s*\{\s*"\w', command[option.end() :]):
        raise ValueError("the double quotes inside the body end it early. Put the body in single quotes.")
    body = SINGLE_QUOTED_BODY.match(command, option.end())
    is_inside_string = body and re.sub(r"""'"'"'|\\.""", "", body[0]).count('"') % 2
    if body and is_inside_string and not re.match(r"'[^\s']*'", command[body.end() :]) and body[0][-1] != "}":
        line = 1 + command.count("\n", 0, body.end())
        raise ValueError(
            f"an apostrophe in its line {line} ends the quotes around the body. "
            "Write it as \\u0027, or save the body to a file and send it with -d @body.json."
        )


def _words(command: str) -> Iterator[str]:
    """The words as a shell reads them, without filling in any variable."""
    if re.match(r'curl\S* +\^"', command):  # a browser's "Copy as cURL (cmd)"
        command = re.sub(r"\^\n\n?|\^(.)", lambda found: found[1] or " ", command)
    parts = (part for part in PART.finditer(command) if part["character"] != "\n")  # a continued line
    for is_space, word in groupby(parts, lambda part: part.lastgroup == "space"):
        if not is_space:
            yield "".join(map(_unquoted, word))


def _unquoted(part: re.Match[str]) -> str:
    if part["unclosed"]:
        raise ValueError("a quote in the command is not closed. Inside '...', write ' as '\\''.")
    if part["escaped"]:  # as in a browser's "Copy as cURL"
        with warnings.catch_warnings(action="ignore"):  # on unknown escapes
            return part["escaped"].encode("latin-1", "backslashreplace").decode("unicode_escape")
    if part["double"]:
        return re.sub(r'\\\n|\\([$`"\\])', lambda found: found[1] or "", part["double"])
    return part["single"] or part["character"] or part["plain"] or ""
