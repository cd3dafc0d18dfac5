import csv
import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.files import write_atomically
from mtt_tui.model.errors import InputError
from mtt_tui.reports.case_text import case_as_text
from mtt_tui.reports.results_tsv import text_cell
from mtt_tui.runs.scored import ScoredRun

AWKWARD = [
    '=HYPERLINK("x")',
    '"open quote',
    "two\nlines\tand a tab",
    "]]> & <b>",
    "\x1b[31m\ufffe\uffff é",
    "a\ud800",
]


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file, dialect="excel-tab"))


def suite(folder):
    return ElementTree.parse(folder / "junit.xml").find("testsuite")


def outcomes(folder):
    return [[child.tag for child in test] for test in suite(folder).iter("testcase")]


def test_results_hold_the_answers_and_no_verdict(trips):
    first, second, *_, last = table(trips / "results.tsv")
    assert json.loads(first["predicted_entities"]) == {"city": "Oslo"}
    assert (second["predicted_intent"], second["nlu_confidence"]) == ("book", "0.42")
    assert (last["predicted_intent"], last["error"]) == ("", "HTTP 500")
    assert "status" not in first


def test_scored_results_add_the_verdicts(with_known):
    rows = table(with_known / "results.nuanscored.tsv")
    assert [row["status"] for row in rows] == ["passed", "failed", "failed", "failed", "server_failed"]
    assert [row["intent_correct"] for row in rows] == ["true", "false", "false", "true", ""]
    assert [row["known"] for row in rows] == ["", "ticket <42>", "", "", ""]
    assert (rows[3]["mismatch"], rows[3]["entity_errors"]) == ("missing origin", "1")


def test_out_json_has_known_marks(with_known, bench):
    assert [case["known"] for case in bench.cases(with_known)] == [None, "ticket <42>", None, None, None]


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "  =1", "\xa0=1", "＝1", "-1e", "+1 555"]
)
def test_a_formula_becomes_text(text):
    assert text_cell(text) == f"'{text}"


def test_a_suspect_row_is_marked_with_its_reason(bench, mtt):
    rows = [(f"cancel trip {number}", "cancel_flight") for number in range(9)]
    truth = bench.truth(*rows, ("cancel it all", "cancel_fligth"))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$default": {"intent": "cancel_flight"}}), "--out", "run")
    *sound, typo = bench.cases("run")
    assert not any(case["suspect"] for case in sound)
    assert typo["suspect"][0]["reason"] in table(Path("run/results.nuanscored.tsv"))[-1]["suspect"]


@pytest.mark.parametrize("text", ["-5", "+3.5", "-1e-05", "007", "a=b", 'say "hi"', "one, two"])
def test_numbers_and_plain_text_stay_as_they_are(text):
    assert text_cell(text) == text


@given(st.lists(st.text('=+-@"\t\r\n ,;a\x85\u2028'), min_size=2, max_size=4))
def test_any_cells_make_one_row_with_no_formula(texts):
    line = "\t".join(map(text_cell, texts))
    assert len(line.splitlines()) == 1
    (cells,) = csv.reader([line], dialect="excel-tab", strict=True)
    assert len(cells) == len(line.split("\t")) == len(texts)
    assert not any(cell.lstrip().startswith(tuple("=+-@")) for cell in cells)


def test_a_formula_after_a_comma_stays_inside_its_cell():
    assert text_cell("yes,=1+1") == '"yes,=1+1"'


def test_awkward_text_breaks_no_report(run_of):
    folder = run_of(AWKWARD)
    for name in ("results.tsv", "results.nuanscored.tsv"):
        assert (folder / name).read_bytes().startswith(b"\xef\xbb\xbf")
        texts = [row["transcription"] for row in table(folder / name)]
        assert texts[:4] == ['\'=HYPERLINK("x")', '"open quote', "two␊lines␉and a tab", "]]> & <b>"]
        assert len(texts) == len(AWKWARD)
    assert outcomes(folder) == [["failure"]] * len(AWKWARD)
    assert "]]> & <b>" in suite(folder).findall("testcase/failure")[3].text


def test_junit_tells_failures_from_errors_and_known_failures(with_known):
    found = suite(with_known)
    assert outcomes(with_known) == [[], ["skipped"], ["failure"], ["failure"], ["error"]]
    assert [found.get(count) for count in ("tests", "failures", "errors", "skipped")] == ["5", "2", "1", "1"]
    assert found.find("testcase/skipped").get("message") == "Known failure: ticket <42>"
    assert found.find("testcase/error").get("message") == "HTTP 500"
    assert "scripted" in found.get("name")


def test_junit_gives_an_asr_fallback_no_pass(spoken):
    assert outcomes(spoken) == [["failure"], ["failure"], ["error"]]


def test_junit_names_are_unique_and_outlive_moves_and_new_labels(bench, mtt):
    def names(folder, *rows):
        Path("truth.tsv").write_text(
            "transcription\tintent\tannotation\n" + "".join(f"{row}\t{{}}\n" for row in rows)
        )
        mtt("run", "truth.tsv", "--nlu-engine", bench.nlu({}), "--out", folder)
        return {(test.get("classname"), test.get("name")) for test in suite(Path(folder)).iter("testcase")}

    before = names("one", "yes\ta", "yes\ta", "no\tb")
    assert len(before) == 3
    assert names("two", "no\tc", "yes\tc", "yes\tc") == before


def test_a_case_as_text_says_what_went_wrong_and_with_which_engine(trips):
    lines = case_as_text(ScoredRun.load(trips), 3).splitlines()
    assert lines[0] == "truth.tsv:5: missing origin"
    assert "NLU        scripted" in lines
    assert "✗ origin: expected Lima; got — (missing)" in lines


def test_a_spoken_case_as_text_has_what_was_heard(spoken):
    text = case_as_text(ScoredRun.load(spoken), 0)
    assert "heard      cook a flight\nblame      ASR" in text


def test_a_report_that_fails_halfway_leaves_the_old_one_whole(tmp_path):
    def chunks():
        yield "new"
        raise OSError(28, "No space left on device")

    write_atomically(tmp_path / "report", ["o", "ld"])
    with pytest.raises(InputError, match="No space left"):
        write_atomically(tmp_path / "report", chunks())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
