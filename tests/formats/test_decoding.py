"""Files that are not Unicode, through every command that reads one."""

from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.decoding import decode
from mtt_tui.formats.load import load_dataset
from tests.fixes.helpers import save, start
from tests.formats.samples import write
from tests.ui.driver import using

SAID = "zapłać rachunek"
TABLE = f"transcription\tannotation\tintent\n{SAID}\t{{}}\tpay\n" + "".join(
    f"{verb} {number}\t{{}}\t{verb}\n" for verb in ("pay", "stop") for number in range(4)
)


@pytest.fixture
def polish():
    return write("truth.tsv", TABLE.encode("cp1250"))


@pytest.mark.parametrize(
    "command",
    [
        "check truth.tsv",
        "convert -i truth.tsv -o out.tsv --force",
        "data split nlu -u truth.tsv",
        "train nlu -u truth.tsv",
        "run truth.tsv --train plain.tsv",
        "run plain.tsv --train truth.tsv",
        "test nlu -u truth.tsv --train plain.tsv --no-plot",
        "test nlu -u truth.tsv --cross-validation -f 2 --jobs 1 --no-plot",
    ],
)
def test_the_encoding_taken_is_named_until_the_right_one_is_given(mtt, polish, command):
    write("plain.tsv", TABLE)
    (warning,) = (line for line in mtt(*command.split()).err.splitlines() if "Unicode" in line)
    assert all(part in warning for part in ("truth.tsv:2:", "Windows-1252", "“zap³aæ”", "--encoding"))
    done = mtt(*command.split(), "--encoding", "cp1250")
    assert done.status in (0, 1) and "Unicode" not in done.err


def test_the_encoding_leaves_unicode_files_alone_and_holds_for_resuming(mtt, bench, polish):
    write("plain.tsv", TABLE)
    write("mtt.toml", '[run]\nencoding = "cp1250"')
    assert mtt("run", "plain.tsv", "--train", polish, "--out", "run", "--json").json["training_overlap"][
        "memory_only"
    ]
    Path("mtt.toml").unlink()
    assert mtt("resume", "run", "--line", 2).status == 0
    assert bench.cases("run")[0]["transcription"] == SAID


def test_an_edit_is_saved_in_that_encoding(mtt, bench, polish):
    editor = start(mtt, bench, {SAID: {"intent": "zapłata"}}, "--encoding", "cp1250")
    editor.accept_intent(0)
    save(editor)
    assert polish.read_bytes() == TABLE.replace("pay", "zapłata", 1).encode("cp1250")


async def test_the_app_reads_it_too(bench, polish):
    async with using(truth=polish, encoding="cp1250", nlu_engine=bench.nlu({})) as user:
        await user.sees(SAID)
        await user.press("r")
        await user.sees("finished", SAID)


def test_an_unknown_encoding_is_refused(mtt, polish):
    done = mtt("check", polish, "--encoding", "base64")
    assert done.status == 2 and "such as cp1250" in done.err


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("data/nlu.yml", "nlu:\n- intent: a\n  examples: |\n    - café\n"),
        ("data/stories.yml", "stories:\n- story: café\n  steps:\n  - intent: a\n"),
        ("data/mappings.adjmap", "s/café/cafe/;\n"),
    ],
)
def test_other_kinds_of_file_are_warned_of(mtt, name, text):
    Path("data").mkdir()
    write(name, text.encode("cp1252"))
    assert "“café”" in mtt("check", name if name.endswith("adjmap") else "data").err


def test_xml_may_declare_its_encoding():
    xml = '<?xml version="1.0" encoding="windows-1250"?>'
    xml += f"<project><samples><sample>{SAID}</sample></samples></project>"
    dataset = load_dataset(write("p.trsx", xml.encode("cp1250")))
    assert (dataset.cases[0].text, dataset.problems) == (SAID, ())


@pytest.mark.parametrize("start", ["MZ", "BM", "ID3", "\x1b[1m\x07"])
def test_text_that_starts_like_a_binary_file_is_text(start):
    assert decode(f"{start},text\n".encode(), Path("t.csv")).raw == f"{start},text\n"


@given(
    st.text(st.characters(codec="utf-8", exclude_characters="\0\ufeff")),
    st.sampled_from(["8", "16-le", "16-be", "32-be"]),
    st.booleans(),
)
def test_unicode_is_read_and_written_back_byte_for_byte(text, form, marked):
    text = f"transcription\tintent\n{text}"
    data = ("\ufeff" * (marked or form != "8") + text).encode(f"utf-{form}")
    file = decode(data, Path("t.tsv"))
    assert (file.raw, file.encode(file.raw), file.warnings) == (text, data, ())
