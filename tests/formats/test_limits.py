"""Small files that would take much time or memory are refused, in a process that has little of either."""

import io
import json
import resource
import subprocess
import sys
import wave
import zipfile
from pathlib import Path

import pytest

from tests.formats.samples import HEADER, project, write
from tests.formats.table.test_truth_table import ROWS, workbook

SHEET = "xl/worksheets/sheet2.xml"


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook_with(rows):
    with zipfile.ZipFile(io.BytesIO(workbook(ROWS))) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    return zipped(members | {SHEET: members[SHEET].replace(b"</sheetData>", f"{rows}</sheetData>".encode())})


def far_cells():
    return workbook_with("".join(f'<row r="{n}"><c r="XFD{n}"><v>1</v></c></row>' for n in range(9, 20_000)))


def aliases():
    return "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(50)) + "nlu: *a50"


def entities():
    declared = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(50))
    return project("<sample>&e50;</sample>").replace(
        "<project", f'<!DOCTYPE p [<!ENTITY e0 "x">{declared}]><project'
    )


def nested_annotations(depth):
    return project(
        "<sample>" + '<annotation conceptref="e">' * depth + "x" + "</annotation>" * depth + "</sample>"
    )


def long_clip():
    with wave.open("a.wav", "wb") as clip:
        clip.setparams((1, 1, 8000, 0, "NONE", ""))
        clip.writeframes(bytes(8000 * 601))
    return HEADER + "\ta.wav\thi\t{}\tx\n"


OVER = {
    "lines.tsv": (lambda: HEADER + "\n" * 5_000_001, "5,000,000 lines"),
    "row.tsv": (lambda: HEADER + "\t\t" + '"a, ' * 1_000_000, "100,000 characters"),
    "clip.tsv": (long_clip, "the most is 600"),
    "unpacked.zip": (lambda: zipped({"p.trsx": bytes(2**27 + 1)}), "128 MB"),
    "rows.xlsx": (lambda: workbook_with('<row r="2000000000"/>'), "1,048,576 rows"),
    "cells.xlsx": (far_cells, "20,000,000 cells"),
    "example.md": (lambda: "## intent:a\n- " + "[a](" * 100_000, "10,000 characters"),
    "deep.json": (lambda: "[" * 1_000_000, "32 levels"),
    "wide.json": (lambda: '{"rasa_nlu_data": [' + '"ab",' * 12_000_000, "not enough memory"),
    "deep.yml": (lambda: "nlu: " + "[" * 1_000_000, "nest"),
    "aliases.yml": (aliases, "aliases expand"),
    "entities.trsx": (entities, "entit"),
    "sample.trsx": (lambda: nested_annotations(33), "32"),
    "deep.trsx": (lambda: nested_annotations(100_000), "256"),
}


def cap():
    resource.setrlimit(resource.RLIMIT_DATA, (2**29, 2**29))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("name", OVER)
def test_a_file_past_a_limit_is_refused(name):
    content, cause = OVER[name]
    command = [sys.executable, "-m", "mtt_tui", "check", write(name, content()), "--json"]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap, check=False)
    assert done.returncode == 2, done.stderr
    assert cause in done.stdout.replace(name, "")


LONG = "word " * 20_001


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.conll", "word B-x\n" * 20_001 + "\nhello O\n"),
        ("a.trsx", f"<project><samples><sample>{LONG}</sample><sample>hello</sample></samples></project>"),
        ("a.json", json.dumps({"rasa_nlu_data": {"common_examples": [{"text": LONG}, {"text": "hello"}]}})),
        (
            "b.json",
            json.dumps({"luis_schema_version": "7.0.0", "utterances": [{"text": LONG}, {"text": "hello"}]}),
        ),
        ("a.jsonl", "\n".join(json.dumps({"audio_filepath": "a.wav", "text": t}) for t in (LONG, "hello"))),
    ],
    ids=["conll", "trsx", "rasa", "luis", "nemo"],
)
def test_every_reader_keeps_to_the_limit_on_a_row(mtt, name, text):
    Path(name).write_text(text)
    report = mtt("check", name, "--json").json
    assert report["cases"] == 1 and any("longer than 100,000" in p["message"] for p in report["problems"])


def test_a_draft_holds_no_row_that_mtt_would_refuse(mtt, bench):
    Path("list.txt").write_text(f"{LONG}\nhello\n")
    drafted = mtt("draft", "list.txt", "-o", "draft.tsv", "--nlu-engine", bench.nlu({}))
    assert "list.txt:1: Left out" in drafted.err and bench.asked() == ["hello"]
