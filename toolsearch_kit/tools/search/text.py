"""Text as BM25 sees it: a list of terms. Anthropic has not published its tokenizer: this one is ours."""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain, pairwise

import snowballstemmer

STOP_WORDS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being between both but by
    can could d did do does doing don during each few for from further had has have having he her here hers
    him his how i if in into is it its itself just ll m may me might more most must my myself need no nor
    not of on once only or other our ours own please re s same shall she should so some such t than that the
    their theirs them then there these they this those through to too until ve very want was we were what
    when where which while who whom whose why will with would you your yours
    """.split()  # noqa: SIM905 (a paragraph is easier to read than a column)
)

# `re` has no Unicode classes, so the patterns below run on a text's shape. A shape has one letter for each
# character, which says what kind of character it is: the shape of "getURLs2" is "aaaAAAs0".
# These scripts put no space between words, or none between a word and its endings.
UNSPACED = {"CJK": "H", "IDEOGRAPHIC": "H", "KATAKANA": "K", "HIRAGANA": "G", "HANGUL": "N", "THAI": "T"}
CATEGORIES = {"Lu": "A", "Ll": "a", "Nd": "0", "L": "x", "N": "x", "M": "m"}
RUN = re.compile(r"(H+|K+|G+|N+|T+)|[Aas0x][Aas0xm]*")
# Between get and HTTP, and between HTTP and Status, but not inside a plural such as URLs.
HUMP = re.compile(r"(?<=[as0])(?=A)|(?<=A)(?=A(?:a|s[as]))")
ACCENT = re.compile(r"[\u0300-\u036f]")
SEPARATORS = re.compile(r"[_./-]+")


def terms(text: str) -> list[str]:
    """The terms of `text` in order: its words split, folded and stemmed, without the stop words."""
    return list(chain.from_iterable(map(_chunk_terms, text.split())))


def is_unspaced(term: str) -> bool:
    """Whether a term is in a script such as Japanese, which we cut into pairs of characters."""
    return _kind(term[0]) in UNSPACED.values()


@lru_cache(maxsize=2**16)
def spelled(name: str) -> str:
    """A name as separate words: `crm.getUser_id` is `crm get User id`."""
    return " ".join(_split_at_humps(SEPARATORS.sub(" ", name))).strip()


@lru_cache(maxsize=2**16)
def _chunk_terms(chunk: str) -> tuple[str, ...]:
    """The terms of a piece of text that has no spaces in it."""
    bare = unicodedata.normalize("NFC", ACCENT.sub("", unicodedata.normalize("NFKD", chunk)))
    found: list[str] = []
    for run in RUN.finditer(_shape(bare)):
        text = bare[run.start() : run.end()]
        found += _pairs(text) if run[1] else _stems(text)
    return tuple(found)


def _shape(text: str) -> str:
    return text.translate(ASCII_SHAPES) if text.isascii() else "".join(map(_kind, text))


@cache
def _kind(character: str) -> str:
    """A character's letter in a shape. The s of a plural stands for itself, and punctuation is a space."""
    category = unicodedata.category(character)
    kind = CATEGORIES.get(category) or CATEGORIES.get(category[0])
    if kind is None:
        return " "
    script = re.split("[ -]", unicodedata.name(character, ""))[0]
    return "s" if character == "s" else UNSPACED.get(script, kind)


ASCII_SHAPES = "".join(_kind(chr(code)) for code in range(128))


def _split_at_humps(word: str) -> list[str]:
    if word.islower():
        return [word]
    cuts = [hump.start() for hump in HUMP.finditer(_shape(word))]
    return [word[start:end] for start, end in pairwise([0, *cuts, len(word)])]


@lru_cache(maxsize=2**16)  # one word comes in many chunks: with a comma, in brackets, inside a name
def _stems(word: str) -> tuple[str, ...]:
    """A camelCase word counts whole as well as in parts, so that GitHub and github find each other."""
    parts = _split_at_humps(word)
    folded = [part.casefold() for part in (parts if len(parts) == 1 else [word, *parts])]
    stemmer = snowballstemmer.stemmer("english")  # it has state, so threads must not share one
    return tuple(stemmer.stemWord(part) for part in folded if part not in STOP_WORDS)


def _pairs(run: str) -> list[str]:
    """The terms of a script without spaces: each pair of neighbouring characters, and each Han character."""
    pairs = [first + second for first, second in pairwise(run)]
    return pairs + [character for character in run if _kind(character) == "H"]
