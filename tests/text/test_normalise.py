import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import normalise, tokenize


@pytest.mark.parametrize(
    ("tag", "code"),
    [
        ("eng-USA", "en"),
        ("en_US", "en"),
        ("fr-FR", "fr"),
        ("cmn-CHN", "zh"),
        ("yue-CHS", "yue"),
        (None, "en"),
    ],
)
def test_language_code(tag, code):
    assert language_code(tag) == code


@pytest.mark.parametrize(
    ("language", "text", "normal"),
    [
        ("en", "  Where’s MY bag?! ", "where's my bag"),
        ("en", "“Well”, (yes)… 'no' — hello,world", "well yes no hello world"),
        ("en", "3.5 kilos at 5:30 p.m.", "3.5 kilos at 5:30 pm"),
        ("en", "twelve-ounce e-ticket", "12 ounce e ticket"),
        ("en", "May fourth, twenty first", "may 4th 21st"),
        ("en", "one", "1"),
        ("en", "thousands of the twenty ones", "thousands of the 20 ones"),
        ("en", "1,000 or one thousand or a thousand", "1000 or 1000 or 1000"),
        ("en", "2.5 million", "2500000"),
        ("en", "three point five", "3.5"),
        ("en", "007 or zero zero seven", "007 or 007"),
        ("en", "oh no, type O", "oh no type o"),
        ("en", "-5 or .5 or 3-5", "-5 or .5 or 3 5"),
        ("en", "$20 C++ 5% new_york 1/2 A-", "$20 c++ 5% new_york 1/2 a-"),
        ("en", "a thirty-second timer", "a 30 second timer"),
        ("en", "a 30 second timer", "a 30 second timer"),
        ("en", "May twenty second", "may 22nd"),
        ("en", "one 2 three", "1 2 3"),
        ("en", "twenty 5 one", "20 5 1"),
        ("en", "Montre\u0301al STRAẞE", "montréal strasse"),
        ("en", "?!", ""),
        ("fr", "« L’hôtel », s'il vous plaît !", "l'hôtel s'il vous plaît"),
        ("fr", "quatre-vingt-dix-neuf, trois virgule cinq, 3,5", "99 3.5 3.5"),
        ("fr-FR", "le deuxième, le 2e, la première", "le 2e le 2e la 1re"),
        ("de", "Einundzwanzig, 1.000 und der erste", "21 1000 und der 1"),
        ("zh", "我要去北京，3天。", "我 要 去 北 京 3 天"),
        ("ja", "コーヒー、ください", "コ ー ヒ ー く だ さ い"),
        ("ar", "\u200fمَرْحَبًا، أريد ٣ تذاكر؟", "مَرْحَبًا أريد 3 تذاكر"),
        ("hi", "नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("tr", "İSTANBUL IRMAK", "istanbul ırmak"),
    ],
)
def test_normal_form(language, text, normal):
    assert normalise(text, language) == normal


@pytest.mark.parametrize(
    ("language", "text", "written"),
    [
        ("en", "Cafe\u0301, twenty-one  Straße!", ["Cafe\u0301", "twenty-one", "Straße"]),
        ("fr", "près d’Orléans", ["près", "d’", "Orléans"]),
        ("zh", "去Paris吧", ["去", "Paris", "吧"]),
    ],
)
def test_offsets_refer_to_the_text_as_written(language, text, written):
    assert [text[token.start : token.end] for token in tokenize(text, language)] == written


PIECES = [*" -.,'’\0\u200f\u0301\ud800a7l北", "twenty ", "one ", "hundred ", "second ", "un ", "point "]


@given(st.text() | st.lists(st.sampled_from(PIECES)).map("".join), st.sampled_from(["en", "fr", "de", "ar"]))
def test_tokens_are_in_order_and_agree_with_normalise(text, language):
    tokens = tokenize(text, language)
    edges = [edge for token in tokens for edge in (token.start, token.end)]
    assert edges == sorted(edges)
    assert "".join(token.text for token in tokens) == normalise(text, language).replace(" ", "")
