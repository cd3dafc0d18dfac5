"""The same speech in another writing, in transcripts and in values."""

import csv

import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st
from whisper_normalizer.basic import BasicTextNormalizer
from whisper_normalizer.english import EnglishTextNormalizer

from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.align import align, word_errors
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.values import same_value


def rules(language="en", **options):
    return Rules(ScoringOptions(language=language, **options), Mode.ASR_NLU)


def pairs(table):
    return [tuple(cell.strip() for cell in line.split("|")) for line in table.strip().splitlines()]


SAME = pairs("""
    en | forty euros | €40
    en | twelve dollars and five cents | $12.05
    en | twelve dollars fifty | $12.50
    en | twelve dollars | $12.00
    en | a dollar | $1
    en | ninety nine cents | $0.99
    en | two point five million pounds | £2.5 million
    en | one thousand two hundred dollars | $1,200
    en | fifteen per cent | 15%
    en | two and a half to three percent | two and a half to 3%
    en | minus five degrees | -5°
    en | twenty twenty four | 2024
    en | nineteen oh five | 1905
    en | nine fifteen | 9:15
    en | nine fifteen | 9.15
    en | nine oh five p m | 9:05pm
    en | nine o'clock | 9:00
    en | nine pm | 9:00 PM
    en | quarter to nine | 8:45
    en | zero zero eight | 008
    en | double oh eight | 008
    en | eight zero two zero | 8020
    en | five five five oh one two three | 555-0123
    en | six oh one | six zero one
    en | six one two | 6-1-2
    de | zwanzig Euro | 20 €
    de | zehn Prozent | 10 %
    de | sieben Uhr dreißig | 7:30 Uhr
    de | drei Milliarden | 3 Milliarden
    de | eine Million | 1 Million
    fr | dix pour cent | 10 %
    fr | sept heures trente | 7h30
    fr | trois millions d'euros | 3 millions d'euros
    es | veinte por ciento | 20%
    it | tre milioni | 3 milioni
    zh | 两千五百元 | 2500元
    zh | 三万 | 3万
    zh | 二〇二四年 | 2024年
    zh | 百分之三点五 | 3.5%
    zh | 七点半 | 7:30
    ja | 千五百円 | 1,500円
    ja | 二千五年 | 2005年
    ja | ﾊﾟｽﾜｰﾄﾞ | パスワード
    ja | ＰＩＮ１２ | pin12
    ar | كَتَبَ | كتب
    az | ILIQ İŞ | ılıq iş
    th | โอน เงิน 100 บาท | โอนเงิน100บาท
    lo | ຂອບ ໃຈ ຫຼາຍ | ຂອບໃຈຫຼາຍ
    km | សូម អរគុណ | សូមអរគុណ
""")
DIFFERENT = pairs("""
    en | forty euros | $40
    en | forty euros | 40
    en | twelve dollars and five cents | $12.50
    en | fifteen percent | 50%
    en | one two | twelve
    en | twenty five | 205
    en | nine fifteen | 9:50
    en | nine | nine o'clock
    en | 9:15 | 915
    en | 9:15 | 9.15
    en | nine am | 9pm
    en | zero zero eight | 8
    en | 3.10 | 3.1
    en | two million | 2 billion
    en | 1 12 2024 | 11 2 2024
    en | oh no | zero no
    zh | 两个 | 二个
    zh | 三十 | 13
    ja | 二千五年 | 2500年
    en | m² | m2
""")


@pytest.mark.parametrize("cer", [False, True])
@pytest.mark.parametrize(("language", "one", "other"), SAME)
def test_the_same_speech_is_no_error(language, one, other, cer):
    own = rules(language, cer=cer)
    for said, heard in ((one, other), (other, one)):
        assert word_errors(said, heard, own).total == 0
        assert same_value(said, heard, own)
        assert not same_value(said, heard, rules(language, strict=True))


@pytest.mark.parametrize(("language", "one", "other"), DIFFERENT)
def test_other_numbers_stay_different(language, one, other):
    for said, heard in ((one, other), (other, one)):
        assert word_errors(said, heard, rules(language)).total
        assert not same_value(said, heard, rules(language))


@pytest.mark.parametrize(
    ("language", "said", "heard", "words", "errors"),
    [
        ("en", "code six zero one two", "Code 6013.", 5, 1),
        ("en", "code 6012", "code six zero one three", 2, 1),
        ("en", "pay forty euros", "Pay €14.", 3, 1),
        ("en", "[laughter] yes <unk> {breath}", "(upbeat music) Yes. *coughs* ♪", 1, 0),
        ("en", "call Ann mobile", "call Ann (mobile)", 3, 0),
        ("en", "stop music", "stop (music)", 2, 1),
        ("th", "ฉันอยากกินข้าว", "ฉันอยากกินขนม", 4, 1),
    ],
)
def test_what_is_counted(language, said, heard, words, errors):
    counted = word_errors(said, heard, rules(language))
    assert (counted.length, counted.total) == (words, errors)


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("O", "O-", False),
        ("AB blood", "AB- blood", False),
        ("AB–", "ab-", True),
        ("jo-ann@x.org", "jo.ann@x.org", False),
        ("j.o@x.org", "jo@x.org", False),
        ("Jo@X.org.", "jo@x.org", True),
        ("my-shop.com", "my.shop.com", False),
        ('9"', "9'", False),
        ("5′10″", "5'10\"", True),
        ("3", "–3", False),
        ("-3", "–3", True),
        (".net", "net", False),
        ("A:1", "A-1", False),
        ("10-20", "1020", False),
        ("[a]", "[b]", False),
        ('"Oslo"', "Oslo.", True),
        ("'6'", "6", True),
        ("e-ticket", "e ticket", True),
        ("7 p.m.", "7 pm", True),
        ("St.Louis", "St. Louis", True),
        (6012, "six zero one two", True),
        (3, "三", True),
        (3, "–3", False),
        (40, "$40", False),
    ],
)
def test_signs_inside_a_value_matter(one, other, same):
    assert same_value(one, other, rules()) is same_value(other, one, rules()) is same


def test_the_alignment_holds_what_was_written():
    steps = align("Pay forty euros to Ann", "pay €40 to Dan.", rules())
    assert [(step.op, *step.written) for step in steps] == [
        ("equal", "Pay", "pay"),
        ("equal", "forty", "€40"),
        ("equal", "euros", ""),
        ("equal", "to", "to"),
        ("substitute", "Ann", "Dan"),
    ]


PIECES = "a oh zero six twenty million 6 06 626 $6 6% dollars 6:20 pm go [x] "
PIECES += "三 十 点 ６ ไป ิ ً ـ ﾞ \u200b - . ' \ud800"
TEXTS = st.lists(st.sampled_from([*PIECES.split(" "), " ", " ", " ", " "]), max_size=14)


@given(TEXTS, TEXTS, st.sampled_from(["", " "]), st.sampled_from(["en", "ja", "th", "az"]))
def test_the_count_is_the_alignments_and_the_reference_keeps_its_length(one, other, gap, language):
    said, heard, own = gap.join(one), gap.join(other), rules(language)
    counted, steps = word_errors(said, heard, own), align(said, heard, own)
    assert counted.total == sum(step.op != "equal" for step in steps)
    assert counted.length == word_errors(said, "", own).length == sum(s.op != "insert" for s in steps)
    assert same_value(f"x {said} ", f"x {said}", own)


@pytest.mark.parametrize("cer", [[], ["--cer"]])
@pytest.mark.parametrize(
    ("language", "normaliser"), [("en", EnglishTextNormalizer), ("de", BasicTextNormalizer)]
)
def test_the_whisper_normaliser_equals_its_package_with_jiwer(mtt, bench, language, normaliser, cer):
    said = ["um I am going to the theatre", "it's twenty dollars [noise]", "Größe M, bitte", "a b c"]
    heard = ["I'm gonna the theater.", "It is $21.", "grösse m bitte", ""]
    truth = bench.truth(*((text, "x") for text in said))
    engine = bench.asr({f"{number}.wav": {"text": text} for number, text in enumerate(heard, 1)})
    flags = ["--mode", "asr", "--asr-engine", engine, "--language", language, "--normaliser", "whisper", *cer]
    summary = mtt("run", truth, *flags, "--json").json
    published = (jiwer.cer if cer else jiwer.wer)(
        *(list(map(normaliser(), texts)) for texts in (said, heard))
    )
    assert summary["word_error_rate"] == pytest.approx(published)
    assert mtt("report", "--json").json["word_error_rate"] == pytest.approx(published)
    assert any("Whisper" in rule for rule in summary["rules"])


def test_the_whisper_normaliser_leaves_values_alone():
    assert not same_value("C++", "C", rules(normaliser="whisper"))


def test_the_table_of_spoken_forms(shared):
    with (shared / "faults/spoken-forms.tsv").open() as file:
        for row in csv.DictReader(file, delimiter="\t"):
            texts, verdict = (row["transcription"], row["heard"]), row["verdict"]
            counted = word_errors(*texts, rules(row["language"]))
            assert (counted.total == 0) == (verdict == "same"), row
            if "whisper" in verdict:
                assert word_errors(*texts, rules(normaliser="whisper")).total == 0, row
            if "one word" in verdict:
                assert counted.total == 1 < counted.length
