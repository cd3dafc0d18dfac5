"""Edits go into the user's own file, in its own format, and nothing else in it changes."""

import io
import json
import os
import shutil
import stat
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl.chart import BarChart, Reference

import mtt_tui
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun

TRSX = """<?xml version="1.0" encoding="UTF-8"?>
<project xmlns:nuance="https://developer.nuance.com/mix/nlu/trsx" xml:lang="en-US">
  <!-- KEEP <sample>not one</sample> -->
  <ontology><concepts>
    <concept name="to"><relations><relation type="isA" conceptref="city"/></relations></concept>
    <concept name="meal"><relations><relation type="hasA" conceptref="size"/></relations></concept>
  </concepts></ontology>
  <samples>
    <sample count='3' intentref='fly'>fly to<annotation conceptref="to"><annotation conceptref="city">New York</annotation></annotation>now</sample>
    <sample intentref="fly" fullyVerified="true">
      tom &amp; jerry fly to Malmö
    </sample>
    <sample intentref="eat">a <annotation conceptref="meal"><annotation conceptref="size">big</annotation> hot soup</annotation> please</sample>
    <sample intentref="bye">see you later</sample><sample intentref="bye">bye for now</sample>
  </samples>
</project>
"""  # noqa: E501
YAML = """version: "3.1"
# KEEP top
nlu:
- intent: fly  # KEEP why
  examples: |
    - fly to [New York](to:NYC) now
    # KEEP inside
    - tom & jerry fly to Malmö

- intent: eat
  metadata: {tone: calm}
  examples:
  - text: |
      a [big]{"entity": "size"} hot soup please
    metadata:
      by: ann
  - text: some bread too

- synonym: NYC
  examples: |
    - the big apple KEEP
- intent: bye
  examples: |
      - see you later
      - bye for now"""
MARKDOWN = """<!-- KEEP top -->
## intent:fly
* fly to [New York](to:NYC) now
* tom & jerry fly to Malmö

## intent:eat
- a [big](size) hot soup please

## synonym:NYC
- the big apple KEEP

## intent:bye
- see you later
- bye for now
"""
ROWS = [
    ("fly to New York now", "fly", [{"start": 7, "end": 15, "entity": "to", "value": "NYC"}]),
    ("tom & jerry fly to Malmö", "fly", []),
    ("a big hot soup please", "eat", [{"start": 2, "end": 5, "entity": "size", "value": "big"}]),
    ("see you later", "bye", []),
]
EXAMPLES = [{"text": text, "intent": intent} | ({"entities": e} if e else {}) for text, intent, e in ROWS]
RASA_JSON = {"rasa_nlu_data": {"note": "KEEP", "common_examples": EXAMPLES, "entity_synonyms": []}}
CELLS = [(text, json.dumps({e["entity"]: e["value"] for e in marks}), intent) for text, intent, marks in ROWS]


def workbook():
    book = openpyxl.Workbook()
    book.active.title = "Notes"
    book.active.append(["KEEP", 3])
    chart = BarChart()
    chart.add_data(Reference(book.active, 2, 1))
    book.active.add_chart(chart)
    sheet = book.create_sheet("Cases")
    for row in (("text", "annotation", "intent", "owner"), *((*cells, "ann") for cells in CELLS)):
        sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def zipped(name, text):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", "KEEP")
        archive.writestr(name, text)
    return content.getvalue()


FORMATS = {
    "p.trsx": {"p.trsx": TRSX.replace("\n", "\r\n").encode()},
    "p.zip": {"p.zip": zipped("p.trsx", TRSX)},
    "n.yml": {"n.yml": YAML.encode()},
    "crlf.yml": {"crlf.yml": YAML.replace("\n", "\r\n").encode("utf-16")},
    "escaped.yml": {"escaped.yml": YAML.replace("ö", "\\u00f6").encode()},
    "n.md": {"n.md": MARKDOWN.encode("cp1252")},
    "n.json": {"n.json": json.dumps(RASA_JSON, indent=4, ensure_ascii=False).encode()},
    "flat.json": {"flat.json": json.dumps(RASA_JSON).encode()},
    "t.xlsx": {"t.xlsx": workbook()},
    "t.tsv": {"t.tsv": "\n".join(map("\t".join, [("text", "annotation", "intent"), *CELLS])).encode()},
    "data": {
        "data/a.yml": YAML.encode(),
        "data/b.md": b"## intent:pay\n- pay my bill\n- settle up now\n",
        "data/stories.yml": b"stories: [] # KEEP\n",
    },
}


def always_other(text):
    return "other"


def project(name, files=None):
    for folder in ("data", "run", ".mtt"):
        shutil.rmtree(folder, ignore_errors=True)
    for path, content in (files or FORMATS[name]).items():
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_bytes(content)
    mtt_tui.run(name, nlu_engine=always_other, out="run")
    return RunWorkspace(ScoredRun.load(Path("run")))


def save(editor):
    plan = editor.plan_save()
    editor.save(plan)
    return plan


def marked(case, name, first, count=1, value=None):
    """With an entity on those words, in place of any that it would overlap."""
    words = case.text.split()
    start = len(" ".join([*words[: first % len(words)], ""]).lstrip())
    end = start + len(" ".join(words[first % len(words) :][:count]))
    others = (each for each in case.entities if each.start is None or each.end <= start or end <= each.start)
    new = Annotation(name, literal=case.text[start:end], canonical=value, start=start, end=end)
    return replace(case, entities=(*others, new))


def labels(cases):
    return Counter(
        (case.text, case.intent, *sorted((each.label, each.words) for each in case.entities))
        for case in cases
        if not case.deleted
    )


def unpacked(content):
    if not content.startswith(b"PK"):
        return [content]
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return [archive.read(name) for name in archive.namelist()]


EDITS = st.lists(
    st.tuples(
        st.integers(0, 20),
        st.sampled_from(["relabel", "mark", "unmark", "reword", "delete"]),
        st.sampled_from(["fly", "eat", "bye", "pay", "no", "faq/café"]),
        st.integers(0, 6),
        st.integers(1, 3),
    ),
    min_size=1,
    max_size=6,
)


def make(editor, edits):
    touched = set()
    for number, kind, intent, first, count in edits:
        position = number % len(editor.run.cases)
        case = editor.run.cases[position]
        # The first row is never deleted: a file with no case is no truth.
        if case.deleted or (kind == "delete" and not position):
            continue
        touched.add(position)
        if kind == "delete":
            editor.apply(editor.deleting([position]))
        else:
            changed = {
                "relabel": lambda: replace(case, intent=intent),  # noqa: B023
                "mark": lambda: marked(case, "place", first, count),  # noqa: B023
                "unmark": lambda: replace(case, entities=case.entities[1:]),  # noqa: B023
                "reword": lambda: replace(case, text=f'{case.text} <é> "#{first}"'),  # noqa: B023
            }[kind]()
            editor.set_row(position, changed)
    return touched


@pytest.mark.slow
@pytest.mark.parametrize("name", FORMATS)
@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(EDITS, EDITS)
def test_any_edits_read_back_and_leave_the_rest(name, first_edits, later_edits):
    editor, touched = project(name), set()
    for edits in (first_edits, later_edits):
        touched |= make(editor, edits)
        assert not save(editor).losses
        dataset = load_dataset(Path(name))
        assert labels(dataset.cases) == labels(editor.run.cases) and not dataset.errors
        assert RunWorkspace(ScoredRun.load(Path("run"))).unsaved == 0
    untouched = {
        case.text.split()[-2] for at, case in enumerate(editor.run.as_run_cases) if at not in touched
    }
    untouched -= {word for at in touched for word in editor.run.as_run_cases[at].text.split()}
    for path, before in FORMATS[name].items():
        old, new = unpacked(before), unpacked(Path(path).read_bytes())
        assert len(old) == len(new) and sum(a != b for a, b in zip(old, new, strict=True)) <= 1
        if len(old) == 1 and name != "flat.json":
            codec = "utf-16" if name == "crlf.yml" else "latin-1"
            lines, now = (content[0].decode(codec).splitlines() for content in (old, new))
            kept = [line for line in lines if "KEEP" in line or any(f" {w} " in line for w in untouched)]
            kept = [line for line in kept if "# KEEP why" not in line and line.count("<sample ") < 2]
            assert [line for line in now if line in kept] == kept
            assert (b"\r" in before) == (b"\r" in new[0])


def changed_lines(plan):
    return [line for change in plan.files for line in change.diff if not line.startswith("@@")]


def test_a_trsx_sample_keeps_its_attributes_and_its_nesting():
    editor = project("p.trsx")
    editor.apply(editor.relabelling([0], "book"))
    editor.set_row(1, marked(editor.run.cases[1], "to", 5))
    editor.set_row(2, marked(editor.run.cases[2], "meal:size", 1, 2))
    save(editor)
    text = Path("p.trsx").read_text()
    assert "<sample count='3' intentref='book'>fly to<annotation" in text
    assert (
        '<annotation conceptref="to"><annotation conceptref="city">Malmö</annotation></annotation>\n' in text
    )
    assert '<annotation conceptref="meal"><annotation conceptref="size">big hot</annotation> soup<' in text


def test_a_relabelled_example_moves_to_its_intents_block_in_another_file():
    editor = project("data")
    editor.apply(editor.relabelling([0], "pay"))
    plan = save(editor)
    assert changed_lines(plan) == ["-    - fly to [New York](to:NYC) now", "+- fly to [New York](to:NYC) now"]
    assert [change.path.name for change in plan.files] == ["a.yml", "b.md"]


def test_an_example_keeps_its_metadata_when_it_moves():
    editor = project("n.yml")
    editor.apply(editor.relabelling([2], "fly"))
    save(editor)
    dataset = load_dataset(Path("n.yml"))
    (moved,) = (case for case in dataset.cases if "soup" in case.text)
    assert (moved.intent, dataset.originals[moved.key].metadata) == ("fly", {"by": "ann"})


def test_the_repeats_that_reading_drops_change_too():
    editor = project("n.md", {"n.md": b"## intent:a\n- hi\n- yo\n- hi\n"})
    editor.apply(editor.relabelling([0], "b"))
    save(editor)
    assert Path("n.md").read_text() == "## intent:a\n- yo\n\n## intent:b\n- hi\n- hi\n"


def test_what_a_format_cannot_hold_is_said_and_a_tsv_is_the_choice():
    editor = project("p.trsx")
    editor.set_row(1, marked(editor.run.cases[1], "to", 5, value="MMX"))
    plan = editor.plan_save()
    assert plan.has_choice and "cannot hold the value MMX of to" in plan.losses[0]
    editor.save(editor.plan_save(as_tsv=True))
    assert Path("p.trsx").read_bytes() == FORMATS["p.trsx"]["p.trsx"]
    assert load_dataset(Path("p.tsv")).cases[1].entities[0].canonical == "MMX"


@pytest.mark.parametrize("feature", ["merged", "formula"])
def test_a_workbook_feature_is_never_lost_unsaid(feature):
    book = openpyxl.Workbook()
    for row in (("text", "intent"), ("a", "x"), ("b", None if feature == "merged" else "=B2")):
        book.active.append(row)
    if feature == "merged":
        book.active.merge_cells("B2:B3")
    book.save(content := io.BytesIO())
    editor = project("t.xlsx", {"t.xlsx": content.getvalue()})
    editor.apply(editor.relabelling([1], "y"))
    plan = save(editor)
    assert ("merging of B2:B3" if feature == "merged" else "formula in B3") in plan.losses[0]
    assert plan.files[0].path.name == ("t.xlsx" if feature == "merged" else "t.tsv")
    assert [case.intent for case in load_dataset(plan.files[0].path).cases] == ["x", "y"]


def test_a_cross_validation_saves_to_the_right_file(mtt):
    Path("data").mkdir()
    for name in "ab":
        rows = "".join(f"    - {name} says {number}\n" for number in range(4))
        Path(f"data/{name}.yml").write_text(f"nlu:\n- intent: {name}\n  examples: |\n{rows}")
    editor = RunWorkspace(
        ScoredRun.load(Path(mtt("test", "nlu", "--cross-validation", "-f", 2, "--json").json["run"]))
    )
    editor.apply(editor.relabelling([5], "a"))
    save(editor)
    assert (
        Path("data/a.yml").read_text().endswith("- b says 1\n") and "1" not in Path("data/b.yml").read_text()
    )


def test_a_reverted_file_makes_its_edits_unsaved_again(mtt):
    editor = project("n.yml")
    editor.apply(editor.deleting([1]))
    editor.mark_known([0], "later")
    save(editor)
    with pytest.raises(InputError, match="deletion is saved"):
        editor.undo(), editor.undo()
    editor.mark_known([0], "later")
    Path("n.yml").write_text(YAML)
    Path("n.known.tsv").unlink()
    assert RunWorkspace(ScoredRun.load(Path("run"))).unsaved == 2
    assert len(save(editor).files) == 2


def test_the_next_run_points_to_unsaved_edits(mtt, bench):
    command = "run", bench.truth(("a", "x"), ("b", "x")), "--nlu-engine", bench.nlu({})
    editor = RunWorkspace(ScoredRun.load(Path(mtt(*command, "--json").json["run"])))
    editor.apply(editor.accepting([0, 1]))
    assert "2 unsaved edits" in mtt(*command).err
    save(editor)
    assert "unsaved" not in mtt(*command).err


def test_a_report_can_hand_a_triage_over(mtt):
    editor = project("t.tsv")
    editor.apply(editor.accepting([0, 1]))
    editor.mark_known([2], "ticket 7")
    summary = mtt("report", "run", "--edits", "--json").json
    assert (summary["pass_rate"], summary["edits"]["as_run_pass_rate"]) == (0.5, 0)
    page = Path("run/edited/report.html").read_text()
    assert all(
        part in page for part in ("2 rows, the engine", "ticket 7", "was fly: fly to New", "as run, 0.0%")
    )
    assert json.loads(Path("run/overview.json").read_text())["pass_rate"] == 0
    assert mtt("report", "run", "--edits", "--fail-under", "pass_rate=0.5").status == 2


@pytest.mark.parametrize("out", [(), ("--out", "run")])
@pytest.mark.parametrize("bring", [shutil.copytree, shutil.move])
def test_a_copied_project_saves_to_its_own_file(mtt, bench, monkeypatch, out, bring):
    engine, top = bench.nlu({}), Path.cwd()
    Path("a/tests").mkdir(parents=True)
    monkeypatch.chdir("a")
    before = bench.truth(("hi", "x"), name="tests/t.tsv").read_text()
    folder = Path(mtt("run", "tests/t.tsv", "--nlu-engine", engine, *out, "--json").json["run"])
    monkeypatch.chdir(top)
    bring("a", "b")
    editor = RunWorkspace(ScoredRun.load(top / "b" / folder.relative_to(top / "a")))
    editor.accept_all(0)
    save(editor)
    assert "other" in Path("b/tests/t.tsv").read_text()
    assert bring is shutil.move or Path("a/tests/t.tsv").read_text() == before


def test_a_save_in_a_shared_folder_shuts_nobody_out():
    group = next(
        (each for each in os.getgroups() if each != os.getgid()), 4242 if os.getuid() == 0 else os.getgid()
    )
    editor = project("t.tsv")
    for path, mode in ((Path(), 0o775), (Path("t.tsv"), 0o664)):
        os.chown(path, -1, group)
        path.chmod(mode)
    editor.accept_all(0)
    editor.mark_known([1], "")
    mask = os.umask(0o077)
    try:
        save(editor)
    finally:
        os.umask(mask)
    for path in map(Path, ("t.tsv", "t.known.tsv", ".mtt", ".mtt/backups")):
        assert path.stat().st_gid == group and path.stat().st_mode & stat.S_IWGRP, path


@pytest.mark.parametrize(
    "source",
    ["mix/trsx/nuance-travel.en-US.trsx", "mix/trsx/aws-coffeeshop.trsx", "mix/trsx/tuxeatpi.fr-FR.trsx"]
    + [f"rasa/public/{bot}/data" for bot in ("financial-3x", "helpdesk-1x", "carbon-bot")]
    + ["rasa/public/json-en-zh"],
)
def test_every_sample_of_a_real_project_can_be_relabelled_and_marked(shared, source):
    path = Path(Path(source).name)
    (shutil.copytree if (shared / source).is_dir() else shutil.copy)(shared / source, path)
    for each in (path, *path.rglob("*")):
        each.chmod(0o755)
    mtt_tui.run(path, nlu_engine=always_other, out="run", excluded_only=False, limit=400)
    editor = RunWorkspace(ScoredRun.load(Path("run")))
    editor.apply(editor.relabelling(range(0, len(editor.run.cases), 2), "relabelled"))
    for position, case in enumerate(list(editor.run.cases)):
        if position % 3 == 0 and " ".join(case.text.split()) == case.text and "]" not in case.text:
            editor.set_row(position, marked(case, "first", 0))
    assert not save(editor).losses
    assert labels(editor.run.cases).keys() <= labels(load_dataset(path).cases).keys()
