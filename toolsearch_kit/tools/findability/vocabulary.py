"""Sort the words in a catalog's names into filler, verbs, namespaces and topics."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise

from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog
from toolsearch_kit.tools.search.text import spelled, terms

FILLER = frozenset(
    terms(
        "action api bulk call data detail exec execute fetch function generic get handle helper info "
        "information item list manage mcp misc object operation perform process query request result "
        "retrieve return run search specific stuff thing tool use util utility"
    )
)
VERBS = frozenset(
    terms(
        "add analyze apply build calculate cancel check clear close convert copy create delete describe "
        "download edit extract find generate insert load make merge modify move open post put read remove "
        "save send set show start stop submit update upload validate view write"
    )
)
PREPOSITION = re.compile(r" (?:as|by|for|from|in|of|on|to|with) ")
ABBREVIATION = re.compile(r"\b[A-Z][A-Z\d]{1,2}\b")
WELL_KNOWN = frozenset(
    re.findall(
        r"\w+",
        "AI ALL AND API AWS CI CLI CPU CSS CSV DB DD DNS DOM EU GB GET GIF GPS ID IP ISO JPG JS KB MB MCP "
        "MM NOT OK OR OS PDF PNG PR PUT S3 SDK SMS SQL SSH SVG UI UK URI URL US USD UTC VAT XML ZIP",
    )
)


def content_words(text: str, *, besides: Iterable[str] = ()) -> list[str]:
    """The distinct words of `text` in lower case, without filler, stop words and the terms in `besides`."""
    seen, words = {*FILLER, *besides}, []
    for word in re.findall(r"[^\W\d_]{2,}", text.lower()):
        if not seen.issuperset(terms(word)):
            seen.update(terms(word))
            words.append(word)
    return words


def key_words(tool: Tool, *, besides: Iterable[str] = ()) -> list[str]:
    """The words at the start of a description that the definition uses again, the most used first."""
    uses = Counter(term for field in tool.fields for term in terms(field.text))
    counts = {word: uses[terms(word)[0]] for word in content_words(tool.description[:200], besides=besides)}
    return [word for word, count in Counter(counts).most_common() if count > 1]


def abbreviations(text: str) -> list[str]:
    """The short runs of capitals in `text` that a newcomer would have to ask about."""
    return [word for word in dict.fromkeys(ABBREVIATION.findall(text)) if word not in WELL_KNOWN]


def namespaces(catalog: Catalog) -> list[str]:
    """The prefixes that several of the names share, if they cover two thirds of the tools."""
    leads = Counter(word for name in catalog.names for word in spelled(name).lower().split()[:1])
    enough = 3 if len(catalog) > 2 else 2
    common = [word for word, count in leads.most_common() if count >= enough]
    shared = [word for word in common if content_words(word, besides=VERBS)]
    return shared if 3 * sum(leads[word] for word in shared) >= 2 * len(catalog) else []


def services(catalog: Catalog) -> list[str]:
    """Name the services in a catalog: each server's namespaces, or the server's name if it has none."""
    servers = catalog.servers
    found = (
        service
        for server, tools in servers.items()
        for service in namespaces(tools) or [service_name(server, tools, alone=len(servers) == 1)]
    )
    return [service for service in dict.fromkeys(found) if service]


def service_name(server: str, tools: Catalog, *, alone: bool) -> str:
    """A server's name as words, or "" if it does not name a service.

    The only server of a catalog is named after its file, so that name counts only if a description uses it.
    """
    words = set(terms(server)) - FILLER
    if not words or (alone and not any(words <= set(terms(tool.description)) for tool in tools)):
        return ""
    return " ".join(word for word in re.split(r"[\W_]+", server) if set(terms(word)) - FILLER)


def topics(catalog: Catalog, most: int) -> list[str]:
    """What the tools act on, by their names. Each topic is the one that covers most of the tools left.

    There are none if `most` topics leave out over a quarter of the tools, since such a list would mislead.
    """
    said = " ".join(tool.description for tool in catalog).lower()
    mentions = Counter(terms(said))
    empty = VERBS | set(terms(" ".join(["get list search tool", *services(catalog)])))
    objects = [phrase for name in catalog.names if (phrase := _object(name, empty))]
    # A word that no description uses is an abbreviation, unless the descriptions are in another language.
    explained = [phrase for phrase in objects if mentions[terms(phrase)[-1]]]
    left = explained if 4 * len(explained) > len(objects) else objects
    found: list[str] = []
    total = len(left)
    while left and len(found) < most:
        uses = Counter(term for phrase in left for term in set(terms(phrase)))
        nouns = [content_words(phrase)[-1] for phrase in left]  # a phrase ends in its noun
        noun = max(nouns, key=lambda word: (uses[terms(word)[0]], mentions[terms(word)[0]]))
        covered = [phrase for phrase in left if terms(noun)[0] in terms(phrase)]
        left = [phrase for phrase in left if terms(noun)[0] not in terms(phrase)]
        found.append(_whole_term(noun, covered, said))
    return found if 4 * len(left) <= total else []


def _whole_term(noun: str, phrases: list[str], said: str) -> str:
    """A noun that nearly always has the same neighbour is half of a term, such as "pull request"."""
    pairs = Counter(" ".join(pair) for each in phrases for pair in pairwise(each.split()) if noun in pair)
    enough = max(2, 2 * len(phrases) / 3)
    return next((pair for pair, count in pairs.items() if count >= enough and pair in said), noun)


def _object(name: str, empty: frozenset[str]) -> str:
    """What a name's verb acts on: "pull request" for `github_merge_pull_request_by_id`. It may be empty."""
    words = re.findall(r"[^\W\d_]{2,}", PREPOSITION.split(spelled(name).lower())[0])
    phrase = " ".join(word for word in words if not empty.issuperset(terms(word)))
    return phrase if words[1:] and content_words(phrase) else ""  # a word alone is mostly a verb
