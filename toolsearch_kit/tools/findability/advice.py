"""What to reword so that a catalog's tools get found. This is guidance, not a rule of the API."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from toolsearch_kit.api.limits import DEFAULT_RESULTS
from toolsearch_kit.base.render.html import View, plural
from toolsearch_kit.base.render.words import listed, quoted
from toolsearch_kit.base.tool import Tool
from toolsearch_kit.tools.catalog.catalog import Catalog, require_catalog
from toolsearch_kit.tools.findability.causes import USE_ENGLISH, cause_of
from toolsearch_kit.tools.findability.vocabulary import (
    FILLER,
    VERBS,
    abbreviations,
    content_words,
    key_words,
    namespaces,
    service_name,
    services,
    topics,
)
from toolsearch_kit.tools.search.text import spelled, terms

SHORT_LIST = 10
PER_RULE = 3  # how many suggestions of one rule make the short list
MAX_SERVICES = 20
MAX_TOPICS = 12
MAX_EXAMPLES = 8
OPENING = 200  # characters of a description, which are enough to show how a service is spelled
RUNS_A_QUERY = re.compile(r"\b(run|execute) (query|search)$")  # here the filler is what the tool acts on


@dataclass(frozen=True)
class Suggestion:
    """A problem with some tools' wording, and what to do. A higher `weight` matters more."""

    rule: str
    tools: tuple[str, ...]
    problem: str = field(repr=False)
    fix: str = field(repr=False)
    weight: float = field(repr=False)


@dataclass(frozen=True, repr=False)
class Advice(View):
    """Every suggestion for a catalog, the most important first."""

    template = "tools/findability/advice.html"

    suggestions: tuple[Suggestion, ...]

    @property
    def top(self) -> list[Suggestion]:
        """The short list: up to ten suggestions, with no more than three of one rule."""
        seen: Counter[str] = Counter()
        top = []
        for suggestion in self.suggestions:
            seen[suggestion.rule] += 1
            if seen[suggestion.rule] <= PER_RULE:
                top.append(suggestion)
        return top[:SHORT_LIST]

    def __repr__(self) -> str:
        return f"<Advice: {plural(len(self.suggestions), 'suggestion')}>"


def advise(catalog: Catalog) -> Advice:
    """Suggest what to reword in names, descriptions and arguments, so that searches find the tools."""
    require_catalog(catalog, "advise")
    return _advice(catalog, _outranked, _missing_namespaces, _bare_arguments)


def advise_on_wording(catalog: Catalog) -> Advice:
    """Advise for Claude Code, which has no BM25, reads no arguments, and puts the server before each name."""
    return _advice(catalog)


def _advice(catalog: Catalog, *more: Callable[[Catalog], Iterator[Suggestion]]) -> Advice:
    rules = (_vague_names, _thin_descriptions, _jargon, _no_english, *more, _twins)
    suggestions = dict.fromkeys(suggestion for rule in rules for suggestion in rule(catalog))
    return Advice(tuple(sorted(suggestions, key=lambda suggestion: -suggestion.weight)))


def category_hint(catalog: Catalog) -> str:
    """A sentence for the system prompt that says what Claude can search for. An empty catalog has none."""
    require_catalog(catalog, "category_hint")
    named = services(catalog)
    words = Counter(re.findall(r"\w+", " ".join(tool.description[:OPENING] for tool in catalog)))
    spelling = {word.lower(): word for word, _ in reversed(words.most_common())}  # GitHub, not github
    proper = [spelling.get(service, service) for service in named]
    if len(named) > 1:
        return f"You can search for tools to work with {listed(proper, MAX_SERVICES, rest='more')}."
    whose = " ".join([*proper, "tools"])
    if about := topics(catalog, MAX_TOPICS + 1):
        return f"You can search for {whose} on these topics: {listed(about, MAX_TOPICS, rest='more')}."
    examples = catalog.names[:: len(catalog) // MAX_EXAMPLES + 1]
    return f"You can search for {whose}, such as {listed(examples, MAX_EXAMPLES)}." if examples else ""


def service_hint(catalog: Catalog) -> str:
    """The category hint, but only for several services. A list of topics tells Claude too little."""
    return category_hint(catalog) if len(services(catalog)) > 1 else ""


def _vague_names(catalog: Catalog) -> Iterator[Suggestion]:
    """Find names that have only a service and filler words, such as `github_get_info`."""
    service_terms = set(terms(" ".join(services(catalog))))
    empty = FILLER | service_terms
    for tool in catalog:
        words = spelled(tool.name).lower()
        if empty.issuperset(terms(words)) and not RUNS_A_QUERY.search(words):
            hints = key_words(tool, besides=service_terms | VERBS)[:2]
            fix = "Name the service, the action and the object, as in slack_search_messages."
            if hints:
                fix += f" Its description offers {quoted(hints)}."
            problem = "The name does not say what the tool acts on."
            yield Suggestion("vague name", (tool.name,), problem, fix, weight=3 if hints else 4.2)


def _thin_descriptions(catalog: Catalog) -> Iterator[Suggestion]:
    """Find descriptions that are very short, or that only repeat the name. A shorter one matters more."""
    service_terms = set(terms(" ".join(services(catalog))))
    for tool in catalog:
        words, text = spelled(tool.name), tool.description.strip()
        said = terms(text)
        if len(said) < 3 or set(said).difference(FILLER) <= set(terms(words)):
            objects = content_words(words, besides=service_terms | VERBS)[-2:]
            problem = f"“{text[:120]}” adds little to the name." if text else "It has no description."
            fix = "Say what it returns or changes, and when to use it, in the words of someone who needs it."
            if objects:
                fix += f" How else might they say “{' '.join(objects)[:60]}”?"
            weight = 2 + 3 / (1 + len(text.split()) / 5)
            yield Suggestion("thin description", (tool.name,), problem, fix, weight)


def _jargon(catalog: Catalog) -> Iterator[Suggestion]:
    """Short descriptions that rely on several abbreviations."""
    for tool in catalog:
        short = abbreviations(tool.description)
        if len(short) > 1 and len(terms(tool.description)) < 8 * len(short):
            problem = f"The description relies on {quoted(short[:4])}, which a search is unlikely to use."
            fix = "Write each in full, and say what the tool is for as you would to a new colleague."
            yield Suggestion("jargon", (tool.name,), problem, fix, weight=3.8)


def _no_english(catalog: Catalog) -> Iterator[Suggestion]:
    """Descriptions without a word in ASCII letters."""
    names = [
        tool.name for tool in catalog if tool.description and not re.search("[a-zA-Z]{3}", tool.description)
    ]
    if names:
        problem = (
            "The description has no English word. ToolSearch cannot match it, and the API's BM25 may not."
        )
        yield Suggestion("no English words", tuple(names), problem, USE_ENGLISH, weight=4.5)


def _outranked(catalog: Catalog) -> Iterator[Suggestion]:
    """Tools that a BM25 search for the words of their own name does not return."""
    for name in dict.fromkeys(catalog.names):
        query = spelled(name)
        ahead = catalog.search(query).names
        if len(ahead) == DEFAULT_RESULTS and name not in ahead and content_words(query):  # else it is vague
            problem = f"A search for its own name, “{query}”, returns {listed(ahead, 2)} instead."
            fix = cause_of(query, catalog, name, "bm25").fix
            yield Suggestion("shadowed", (name,), problem, fix, weight=4)


def _twins(catalog: Catalog) -> Iterator[Suggestion]:
    """Tools whose descriptions use the same words."""
    groups: defaultdict[frozenset[str], dict[str, None]] = defaultdict(dict)
    for tool in catalog:
        groups[frozenset(terms(tool.description))][tool.name] = None
    for words, names in groups.items():
        if words and len(names) > 1:
            problem = "Their descriptions use the same words, so they compete for the same searches."
            fix = "Say in each when to use it and not the other, or keep only one."
            yield Suggestion("shadowed", tuple(names), problem, fix, weight=4 - 1 / len(names))


def _missing_namespaces(catalog: Catalog) -> Iterator[Suggestion]:
    """Find servers whose tools' names share no prefix."""
    servers, uses = catalog.servers, Counter(catalog.names)
    alone = len(servers) == 1
    for server, tools in servers.items():
        if len(tools) < (10 if alone else 2) or namespaces(tools):
            continue
        clashes = list(dict.fromkeys(name for name in tools.names if uses[name] > 1))
        problem = f"The names{f' from {server}' if server else ''} share no prefix for their service."
        weight = 1.0 if alone else 3.0
        if clashes:
            problem += f" Used more than once: {listed(clashes, 3)}."
            weight = 4.5
        weight += len(tools) / (2 * len(catalog))
        prefix = "_".join(service_name(server, tools, alone=alone).lower().split()) or "service"
        example = f"{prefix}_{tools.names[0]}"
        fix = f"Start each name with its service, so that one search finds the group: {example}."
        yield Suggestion("missing namespace", tuple(tools.names), problem, fix, weight)


def _bare_arguments(catalog: Catalog) -> Iterator[Suggestion]:
    """Find arguments with no description. The commonest come first, since one sentence fixes many tools."""
    for tools in catalog.servers.values():
        bare = [(tool.name, argument) for tool in tools for argument in _undescribed(tool)]
        if bare:
            commonest = [name for name, _ in Counter(argument for _, argument in bare).most_common(3)]
            yield Suggestion(
                "undescribed arguments",
                tuple(dict.fromkeys(name for name, _ in bare)),
                f"{plural(len(bare), 'argument has', 'arguments have')} no description for a search to read.",
                f"Say what each means, with an example value. Start with {quoted(commonest)}.",
                weight=2.5 - 1 / len(bare),
            )


def _undescribed(tool: Tool) -> list[str]:
    """The top-level arguments with no description at any depth. A `$ref` may lead to one, so it passes."""
    root = tool.input_schema
    properties = root.get("properties") if isinstance(root, dict) else None
    described = {part.argument.split(".")[0] for part in tool.fields if part.kind == "argument description"}
    return [
        name
        for name, schema in (properties.items() if isinstance(properties, dict) else ())
        if name.split(".")[0] not in described and "'$ref'" not in repr(schema)
    ]
