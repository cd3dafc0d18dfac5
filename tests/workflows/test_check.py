import wave
from pathlib import Path

import pytest

from mtt_tui.workflows.check import check_dataset
from tests.formats.samples import HEADER, load, write
from tests.paths import SAMPLE


def clip(name):
    with wave.open(str(write(name, b"")), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(1600))


def found(outcome):
    return [(problem["level"], problem["line"]) for problem in outcome.json["problems"]]


def test_every_problem_is_listed_at_once(mtt):
    clip("audio/a.wav")
    write("audio/bad.wav", "not audio")
    rows = [
        "\ta.wav\thi\t{}\tgreet",
        "\tgone.wav\tb\t{}\tx",
        "\tbad.wav\tc\t{}\tx",
        "\t\td\t{\tx",
        "\t\tHi\t{}\tbye",
    ]
    dataset = load("truth.tsv", HEADER + "\n".join(rows))
    outcome = mtt("check", "truth.tsv", "--json")
    assert (outcome.status, outcome.json["cases"], outcome.json["audio"]["found"]) == (2, 4, 1)
    assert found(outcome) == [("warning", 2), ("error", 3), ("error", 4), ("error", 5), ("warning", 6)]
    assert [problem.line for problem in check_dataset(dataset, listen=False).problems] == [3, 4, 5, 6]


def test_warnings_alone_exit_0(mtt):
    rows = [
        'a\t{"e": 1}\tfaq/a',
        'a\t{"e": 1}\tfaq/a',
        "a\t{}\tfaq/a",
        "b\t\tfaq/b",
        "c\t{}\t",
        'd\t{"e": ""}\tFAQ/b',
    ]
    write("truth.tsv", "transcription\tannotation\tintent\n" + "\n".join(rows))
    outcome = mtt("check", "truth.tsv")
    assert (outcome.status, outcome.out) == (
        0,
        "truth.tsv: 6 cases, 3 intents, 3 entities, 0 errors, 6 warnings\n",
    )
    for finding in (
        ":3: duplicate of line 2",
        ":4: the same text",
        ":5: empty annotation",
        ":6: no intent",
        ':7: ""',
    ):
        assert finding in outcome.err


def test_having_no_audio_is_one_warning_unless_a_folder_was_named(mtt):
    write("truth.tsv", HEADER + "\ta.wav\ta\t{}\tx\n\tb.wav\tb\t{}\tx\n")
    assert found(mtt("check", "truth.tsv", "--json")) == [("warning", None)]
    assert found(mtt("check", "truth.tsv", "--json", "--audio", "clips")) == [("error", None)]


def test_an_unreadable_or_empty_file_still_gives_json(mtt):
    for path in ("absent.tsv", "absent.adjmap", write("header.tsv", HEADER)):
        outcome = mtt("check", path, "--json")
        assert (outcome.status, outcome.json["cases"], found(outcome)) == (2, 0, [("error", None)])


def test_the_adjmap_beside_a_truth_file_is_checked(mtt):
    write("truth.tsv", HEADER + "\t\ta\t{}\tx\n")
    write("mappings.adjmap", b"\0\0\1")
    outcome = mtt("check", "truth.tsv", "--json")
    assert (outcome.status, outcome.json["problems"][0]["file"]) == (2, "mappings.adjmap")


def test_escape_sequences_do_not_reach_the_terminal(mtt):
    write("truth.tsv", HEADER + "\t\ta\t{}\tx\n\t\ta\t{}\t\x1b[2J\n")
    assert "␛[2J" in mtt("check", "truth.tsv").err


def test_a_city_that_is_both_origin_and_destination_is_no_conflict(mtt):
    assert "settle on one way" not in mtt("check", SAMPLE / "project.trsx", "--json").out


def test_only_rasa_data_has_retrieval_intents(mtt):
    Path("a.tsv").write_text("text\tintent\nwake me\talarm/set\nno alarm\talarm/cancel\n")
    mtt("convert", "-i", "a.tsv", "-o", "a.yml")
    assert [mtt("check", name, "--json").json["intents"] for name in ("a.tsv", "a.yml")] == [2, 1]


@pytest.mark.parametrize(
    ("one", "other", "how"), [("a+b", "b+a", "the order"), ("1", "1.0", "how the number")]
)
def test_labels_that_only_look_different_get_a_warning(mtt, bench, one, other, how):
    both = bench.truth(("first", one), ("second", other))
    engine = ("--nlu-engine", bench.nlu({"$default": {"intent": other}}))
    assert f"differ only in {how}" in mtt("check", both).err
    assert f"differ only in {how}" in mtt("run", both, *engine).err
    assert f"differ only in {how}" in " ".join(mtt("run", bench.truth(("first", one)), *engine).out.split())
