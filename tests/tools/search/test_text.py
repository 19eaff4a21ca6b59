import subprocess
import sys
import unicodedata
from textwrap import dedent

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolsearch_kit.tools.search.text import terms


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("list_pull_requests", ["list", "pull", "request"]),
        ("uber.ride-status", ["uber", "ride", "status"]),
        ("getHTTPStatus", ["gethttpstatus", "get", "http", "status"]),
        ("URLs", ["url"]),
        ("s3 ec2Start", ["s3", "ec2start", "ec2", "start"]),
        ("What is the user's name?", ["user", "name"]),
        ("天気予報", ["天気", "気予", "予報", "天", "気", "予", "報"]),
        (" \n?! 🎉", []),
    ],
)
def test_terms(text, expected):
    assert terms(text) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("creating issues", "Create issue"),
        ("Résumé", "resume"),
        (unicodedata.normalize("NFD", "café ガイド"), "café ガイド"),
        ("Ｓｌａｃｋ　１２", "slack 12"),
        ("ﾒｯｾｰｼﾞ", "メッセージ"),
        ("Straße", "STRASSE"),
        ("ПОГОДА", "погода"),
    ],
)
def test_spellings_of_one_thing_give_the_same_terms(one, other):
    assert terms(one) == terms(other) != []


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("github", "Search GitHub."),
        ("天気", "指定した都市の天気を取得します"),
        ("slack", "Slackにメッセージを送る"),
        ("猫", "搜索猫的照片"),
        ("날씨", "현재 날씨를 가져옵니다"),
        ("อากาศ", "พยากรณ์อากาศวันนี้"),
        ("मौसम", "आज का मौसम बताओ"),
    ],
)
def test_a_word_is_found_inside_running_text(query, text):
    assert terms(query)
    assert set(terms(query)) <= set(terms(text))


def test_voicing_marks_are_not_accents():
    assert terms("バス") != terms("パス")


@given(st.text(), st.text())
def test_texts_are_analysed_independently(one, other):
    assert terms(f"{one} {other}") == terms(one) + terms(other)


def test_threads_share_no_stemmer():
    """Without PyStemmer, which has no wheel for the newest Python, a stemmer holds the word that it is on."""
    program = """
        import sys
        from concurrent.futures import ThreadPoolExecutor
        sys.modules["Stemmer"] = None
        sys.setswitchinterval(1e-6)
        from toolsearch_kit.tools.search.text import terms
        found = ThreadPoolExecutor(4).map(terms, [f"{number}walking" for number in range(5_000)])
        assert list(found) == [[f"{number}walk"] for number in range(5_000)]
    """
    subprocess.run([sys.executable, "-c", dedent(program)], check=True, timeout=60)
