"""The column that calls itself the truth is scored against, and advice on columns reads the file well."""

import json
import re
import shlex
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.fixes.helpers import save, start

TEXTS = ("play some jazz", "turn it down", "wake me at six")
TRUE = ("play", "volume", "alarm")
ANSWERED = ("play", "play", "alarm")
HEARD = ("play some chess", "turn it down", "wake me at six")
CLIPS = ("1.wav", "2.wav", "3.wav")


def table(name="t.csv", **columns):
    rows = list(zip(*columns.values(), strict=True))
    if name.endswith(".jsonl"):
        lines = [json.dumps(dict(zip(columns, row, strict=True))) for row in rows]
    else:
        lines = [",".join(row) for row in (columns, *rows)]
    Path(name).write_text("\n".join(lines) + "\n")
    return Path(name)


@pytest.mark.parametrize("name", ["t.csv", "t.jsonl"])
@pytest.mark.parametrize(
    ("truth", "other"),
    [
        ("expected_intent", "intent"),
        ("true_label", "label"),
        ("Gold Intent", "label"),
        ("intent_true", "intent"),
        ("correct_intent", "intent"),
        ("ground_truth", "intent"),
        ("expected_intent", "actual_intent"),
        ("true_category", "category"),
        ("ground_truth", "prediction"),
        ("intent", "predicted_intent"),
    ],
)
def test_the_true_intents_win_in_either_order_and_through_a_conversion(mtt, name, truth, other):
    for columns in ({truth: TRUE, other: ANSWERED}, {other: ANSWERED, truth: TRUE}):
        path = table(name, text=TEXTS, **columns)
        assert mtt("convert", "-i", path, "-o", "t.tsv", "--force").status == 0
        for each in (path, Path("t.tsv")):
            assert tuple(case.intent for case in load_dataset(each).cases) == TRUE


@pytest.mark.parametrize("truth", ["ground_truth", "reference", "expected_text", "true_transcript"])
def test_the_true_words_win(truth):
    path = table(audio=CLIPS, transcription=HEARD, **{truth: TEXTS})
    assert tuple(case.text for case in load_dataset(path).cases) == TEXTS


@pytest.mark.parametrize(
    "other",
    [
        {"correct_intent": ("yes", "no", "yes")},
        {"intent_correct": ("True", "False", "True")},
        {"expected": ("Here is some jazz.", "Turning it down.", "Your alarm is set.")},
        {"reference": ("T-1", "T-2", "T-3")},
        {"label": ("0", "1", "2")},
        {"label": TRUE},
    ],
    ids=str,
)
def test_a_column_of_another_kind_is_no_rival(other):
    cases = load_dataset(table(text=TEXTS, intent=TRUE, **other)).cases
    assert [(case.text, case.intent) for case in cases] == list(zip(TEXTS, TRUE, strict=True))


@pytest.mark.parametrize(
    "columns",
    [
        {"text": TEXTS, "intent": ANSWERED, "label": TRUE},
        {"text": TEXTS, "intent": ANSWERED, "actual_intent": TRUE},
        {"text": TEXTS, "intent": ANSWERED, "correct_intent": ("", "volume", "")},
        {"text": TEXTS, "expected_intent": ANSWERED, "gold_intent": TRUE},
        {"audio": CLIPS, "transcription": HEARD, "text": TEXTS},
    ],
    ids=",".join,
)
def test_where_it_is_unclear_both_choices_are_offered(mtt, columns):
    refused = mtt("check", table(**columns))
    assert refused.status == 2 and "either could be the truth" in refused.err
    read = []
    for choice in re.findall(r"--columns ([\w=]+)", refused.err):
        assert mtt("convert", "-i", "t.csv", "-o", f"{len(read)}.tsv", "--columns", choice).status == 0
        read.append([(case.text, case.intent) for case in load_dataset(Path(f"{len(read)}.tsv")).cases])
    assert len(read) == 2 and read[0] != read[1]


def test_an_edit_goes_into_the_column_that_was_scored(mtt, bench):
    path = table(text=TEXTS, intent=ANSWERED, ground_truth=TRUE)
    before = path.read_text()
    editor = start(mtt, bench, truth=path)
    editor.accept_intent(1)
    save(editor)
    assert path.read_text() == before.replace("play,volume", "play,other")


@pytest.mark.parametrize(
    "columns",
    [
        {"file": CLIPS, "label": TRUE},
        {"text": TEXTS, "id": ("7", "8", "9")},
        {"text": TEXTS, "source": ("User",) * 3, "when": ("2026-01-01", "2026-01-02", "2026-01-02")},
        {"transcription": HEARD, "ground_truth": TEXTS},
    ],
    ids=",".join,
)
def test_no_advice_is_given_that_would_misread_the_file(mtt, columns):
    refused = mtt("check", table(**columns))
    assert refused.status == 2 and "--columns" not in refused.err


def test_advice_prefers_the_column_that_is_named_like_a_label(mtt):
    refused = mtt("check", table(source=("web", "app", "web"), text=TEXTS, the_right_intent=TRUE))
    assert shlex.split(refused.err.partition("--columns")[2])[0] == "text=text,intent=the_right_intent"


@pytest.mark.parametrize(
    "columns",
    [
        {"file_name": CLIPS, "transcription": TEXTS},
        {"file_name": CLIPS, "text": TEXTS, "intent": TRUE},
        {"wav_filename": CLIPS, "wav_filesize": ("100", "200", "300"), "transcript": TEXTS},
    ],
    ids=",".join,
)
@pytest.mark.parametrize("name", ["metadata.csv", "metadata.jsonl"])
def test_hugging_face_and_deepspeech_name_their_clips(name, columns):
    cases = load_dataset(table(name, **columns)).cases
    assert [(case.audio, case.text) for case in cases] == list(zip(CLIPS, TEXTS, strict=True))


def test_every_command_reads_the_columns_that_a_run_would(mtt):
    path = table(text=TEXTS, intent=ANSWERED, topic=TRUE)
    Path("mtt.toml").write_text('[run]\ncolumns = "intent=topic"\n')
    mtt("convert", "-i", path, "-o", "t.tsv")
    assert tuple(case.intent for case in load_dataset(Path("t.tsv")).cases) == TRUE
    assert mtt("check", path, "--json").json["intents"] == 3
