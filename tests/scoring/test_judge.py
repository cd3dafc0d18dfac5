import pytest

from mtt_tui.model.answers import Answers, NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.align import AlignedWord, align, word_errors
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.judge import judge
from tests.scoring.builders import judged, rules_for

CASE = Case("book it", "book", ())
RIGHT, WRONG, DOWN = Prediction("", "book"), Prediction("", "look"), NoAnswer("HTTP 503")
SAME, OTHER, NOTHING = Transcript("book it"), Transcript("look it"), Transcript("")


@pytest.mark.parametrize(
    ("expected", "got", "adjmap", "right"),
    [
        ("faq", "faq/pets", "", True),
        ("faq/pets", "faq/pets", "", True),
        ("faq/pets", "faq", "", False),
        ("faq/pets", "faq/bags", "", False),
        ("faq", "faq/pets", r"s/\// /g;", True),
        ("greet", "nlu_fallback", "", False),
        ("greet", None, "", False),
        ("iBook_1", "iBook_one", "", False),
        ("book-it", "Book it", "", False),
        ("REJECT", "NO_MATCH", "s/NO_MATCH/REJECT/g;", True),
        ("NO_MATCH", "NO_MATCH", "s/NO_MATCH/REJECT/g;", True),
        (None, "anything", "", None),
    ],
)
def test_intents(expected, got, adjmap, right):
    verdict = judged(Case("x", expected, ()), got, adjmap=adjmap)
    assert verdict.intent_right is right
    assert verdict.status == ("failed" if right is False else "passed")


@pytest.mark.parametrize(
    ("mode", "answers", "status", "fallback", "blame", "errors", "summary"),
    [
        (Mode.NLU, Answers(), "server_failed", False, None, None, "not asked"),
        (Mode.NLU, Answers(nlu=DOWN), "server_failed", False, None, None, "HTTP 503"),
        (Mode.NLU, Answers(nlu=WRONG), "failed", False, None, None, "book taken for look"),
        (Mode.ASR, Answers(SAME), "passed", False, None, 0, ""),
        (Mode.ASR, Answers(NOTHING), "failed", False, None, 2, "2 word errors"),
        (Mode.ASR, Answers(DOWN), "server_failed", False, None, None, "HTTP 503"),
        (Mode.ASR_NLU, Answers(None, RIGHT), "server_failed", False, None, None, "not asked"),
        (Mode.ASR_NLU, Answers(OTHER, DOWN), "server_failed", False, None, 1, "HTTP 503"),
        (Mode.ASR_NLU, Answers(OTHER, RIGHT, WRONG), "passed", False, None, 1, ""),
        (Mode.ASR_NLU, Answers(OTHER, WRONG, RIGHT), "failed", False, "asr", 1, "book taken for look"),
        (Mode.ASR_NLU, Answers(OTHER, WRONG, WRONG), "failed", False, "nlu", 1, "book taken for look"),
        (Mode.ASR_NLU, Answers(OTHER, WRONG, DOWN), "failed", False, None, 1, "book taken for look"),
        (Mode.ASR_NLU, Answers(OTHER, WRONG), "failed", False, None, 1, "book taken for look"),
        (Mode.ASR_NLU, Answers(SAME, WRONG), "failed", False, "nlu", 0, "book taken for look"),
        (Mode.ASR_NLU, Answers(NOTHING, RIGHT), "passed", True, None, 2, ""),
        (Mode.ASR_NLU, Answers(DOWN, RIGHT), "passed", True, None, None, ""),
        (Mode.ASR_NLU, Answers(DOWN, WRONG), "failed", True, "nlu", None, "book taken for look"),
    ],
)
def test_stages(mode, answers, status, fallback, blame, errors, summary):
    verdict = judge(CASE, answers, rules_for(mode=mode))
    assert (verdict.status, verdict.asr_fallback, verdict.blame) == (status, fallback, blame)
    assert (verdict.words and verdict.words.total) == errors
    assert verdict.asr_error == (answers.asr is DOWN)
    assert mismatch_summary(CASE, verdict) == summary


def test_silence_heard_as_silence_is_no_fallback():
    verdict = judge(Case("", None, ()), Answers(NOTHING, Prediction("", None)), rules_for(mode=Mode.ASR_NLU))
    assert (verdict.status, verdict.asr_fallback) == ("passed", False)


@pytest.mark.parametrize(
    ("said", "heard", "options", "errors", "length"),
    [
        *[("my bag", f"my bag{mark}", {}, 0, 2) for mark in ".!?"],
        *[("my bag", f"my bag{mark}", {"strict": True}, 1, 2) for mark in ".!?"],
        ("3.5 kilos", "35 kilos", {}, 1, 2),
        ("3.5 kilos", "35 kilos", {"strict": True}, 1, 2),
        ("", "thank you", {}, 2, 0),
        ("twelve oz", "12 ounce", {"adjmap": r"s/\boz\b/ounce/g;"}, 0, 2),
        ("my bag", "my bug", {"cer": True}, 1, 6),
        ("我要去北京。", "我要 去南京", {"cer": True}, 1, 5),
    ],
)
def test_word_errors(said, heard, options, errors, length):
    counted = word_errors(said, heard, rules_for(**options))
    assert (counted.total, counted.length) == (errors, length)


def test_alignment_shows_the_words_as_compared():
    assert align("To Oslo, May fourth", "Oslo may 14th please", rules_for())[:3] == [
        AlignedWord("delete", "to", ""),
        AlignedWord("equal", "oslo", "oslo"),
        AlignedWord("equal", "may", "may"),
    ]


def test_the_rules_in_force_are_named():
    assert "ignoring case and sentence punctuation" in rules_for().describe()[0]
    lines = "\n".join(rules_for(mode=Mode.ASR, strict=True, cer=True, adjmap="s/a/b/;\noops").describe())
    assert all(words in lines for words in ("1 rule", "line 2", "as written", "character error rate"))
    assert "ignoring" not in lines
