import csv
import subprocess
import sys
from pathlib import Path

from tests.formats.samples import HEADER, mark, project, write

PROJECT = project(
    f'<sample intentref="go" excluded="true">to{mark("eTo", mark("eCity", "nyc"))}'
    f"or{mark('eTo', 'Rome')}</sample>"
    '<sample intentref="hi">hello</sample>',
    '<dictionaries><dictionary conceptref="eCity"><entry literal="NYC" value="New York"/></dictionary>'
    "</dictionaries>",
)
EXCLUDED_ROW = '\t\tto nyc or Rome\t{"eTo": [{"literal": "nyc"}, {"literal": "Rome"}]}\tgo\n'


def test_it_writes_beside_the_input_and_prints_only_the_path(mtt):
    outcome = mtt("convert", "-i", write("in/p.trsx.xml", PROJECT))
    assert (outcome.status, outcome.out) == (0, "in/p.tsv\n")
    assert Path("in/p.tsv").read_text() == HEADER + EXCLUDED_ROW + "\t\thello\t{}\thi\n"


def test_canonical_values_come_from_the_innermost_dictionary(mtt):
    mtt("convert", "-i", write("p.trsx", PROJECT), "--canonical", "-o", "new/out.tsv")
    assert (
        '[{"literal": "nyc", "canonical": "New York"}, {"literal": "Rome"}]'
        in Path("new/out.tsv").read_text()
    )


def test_nothing_is_overwritten_unasked(mtt):
    source, edited = write("p.trsx", PROJECT), write("p.tsv", "my edits")
    assert (mtt("convert", "-i", source).status, edited.read_text()) == (2, "my edits")
    assert (mtt("convert", "-i", source, "-o", source, "--force").status, source.read_text()) == (2, PROJECT)
    assert mtt("convert", "-i", source, "--force").status == 0
    assert edited.read_text().startswith(HEADER)


def test_excluded_only_says_what_it_filtered_out(mtt):
    outcome = mtt("convert", "-i", write("p.trsx", project("<sample>a</sample><sample>b</sample>")), "-eo")
    assert (outcome.status, outcome.out, Path("p.tsv").exists()) == (2, "", False)
    assert "2 samples" in outcome.err


def test_a_broken_sample_is_reported_and_the_rest_are_written(mtt):
    outcome = mtt("convert", "-i", write("p.trsx", project("<sample/><sample>a</sample>")))
    assert (outcome.status, Path("p.tsv").read_text()) == (2, HEADER + "\t\ta\t{}\t\n")


def test_the_mix_testing_tools_command():
    command = [
        sys.executable,
        "-m",
        "nuance.conversion",
        "-i",
        write("p.trsx", PROJECT),
        "--excluded-utts-only",
    ]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "p.tsv\n"
    assert Path("p.tsv").read_text() == HEADER + EXCLUDED_ROW


def test_every_public_project_converts_with_its_counts(shared, mtt):
    folder = shared / "mix" / "trsx"
    rows = list(csv.DictReader((folder / "SOURCES.tsv").read_text().splitlines(), delimiter="\t"))
    assert rows
    for row in rows:
        assert (
            mtt("convert", "-i", folder / row["file"], "-o", "out.tsv", "--force", "--canonical").status == 0
        )
        expected = [int(row[key]) for key in ("samples", "intents_used_by_samples", "annotations_top_level")]
        for path in (folder / row["file"], "out.tsv"):
            report = mtt("check", path, "--json").json
            assert [report["cases"], report["intents"], report["entities"]] == expected, row["file"]
