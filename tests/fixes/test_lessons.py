import json
from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.fixes.disputes import marked_as
from mtt_tui.fixes.lesson import Lesson
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.fixes.training_files import TrainingFiles
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rewriting import meaning_in
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun

EXAMPLES = [{"text": "fly home", "intent": "book"}, {"text": "hello", "intent": "greet"}]
TRAINING = {
    "t.trsx": '<project xmlns:nuance="https://nuance.com">\r\n <samples>\r\n'
    '  <sample intentref="book">fly home</sample>\r\n'
    '  <sample intentref="greet">hello</sample>\r\n </samples>\r\n</project>\r\n',
    "t.yml": "nlu:\n- intent: book  # kept\n  examples: |\n    - fly home\n"
    "- intent: greet\n  examples: |\n    - hello\n",
    "data/nlu.yml": "nlu:\n- intent: book\n  examples: |\n    - fly home\n"
    "- intent: greet\n  examples: |\n    - hello",
    "t.md": "## intent:book\n- fly home\n\n## intent:greet\n- hello\n",
    "t.json": json.dumps({"rasa_nlu_data": {"common_examples": EXAMPLES}}, indent=2),
    "flat.json": json.dumps({"rasa_nlu_data": {"common_examples": EXAMPLES}}),
    "t.csv": "intent,text,entities,note\nbook,fly home,{},x\ngreet,hello,{},y",
}
NEW = (
    Case("fly to Å & B, now", "book", (Annotation("city", literal="Å & B", start=7, end=12),)),
    Case("bye", "leave", ()),
)


@pytest.fixture
def run_on(mtt, bench):
    def run(*options):
        truth = bench.truth(("bye", "leave"), ("hello you", "greet"))
        return ScoredRun.load(
            Path(mtt("run", truth, "--nlu-engine", bench.nlu({}), *options, "--json").json["run"])
        )

    return run


def save(run, lesson):
    workspace = RunWorkspace(run)
    workspace.teach(lesson)
    return workspace.save(workspace.plan_save()).message


@pytest.mark.parametrize("name", TRAINING)
def test_what_is_saved_is_what_was_tried(run_on, name):
    (path := Path(name)).parent.mkdir(exist_ok=True)
    path.write_bytes(TRAINING[name].encode())
    run = run_on("--train", train := Path(path.parts[0]))
    home, hello = run.training.samples
    lesson = Lesson(
        "some", NEW, ((home, replace(home, intent="greet")), (hello, replace(hello, deleted=True)))
    )
    tried = TrainingFiles.of(run).as_saved(lesson)
    assert path.read_bytes() == TRAINING[name].encode()
    save(run, lesson)
    saved = load_dataset(train)
    assert [meaning_in(c, saved) for c in saved.cases] == [meaning_in(c, saved) for c in tried.cases]
    labels = {(c.text, c.intent, *(e.words for e in c.entities)) for c in saved.cases}
    assert labels == {("fly home", "greet"), ("fly to Å & B, now", "book", "Å & B"), ("bye", "leave")}
    assert (b"\r\n" in path.read_bytes()) == (name == "t.trsx")


def test_a_table_of_intents_alone_takes_new_rows(run_on):
    Path("t.tsv").write_text("text\tintent\nhello\tgreet\n")
    save(run_on("--train", "t.tsv"), Lesson("one", NEW[1:]))
    assert Path("t.tsv").read_text() == "text\tintent\nhello\tgreet\nbye\tleave\n"


def test_a_sample_that_has_left_the_file_stops_the_save(run_on):
    Path("t.md").write_text(TRAINING["t.md"])
    run = run_on("--train", "t.md")
    Path("t.md").write_text("## intent:book\n- fly away\n")
    sample = run.training.samples[0]
    with pytest.raises(InputError, match="'fly home' is no longer in the training data"):
        TrainingFiles.of(run).plan(Lesson("one", changed=((sample, replace(sample, intent="leave")),)))
    # As after a save that was cut short.
    for done in (replace(sample, deleted=True), replace(sample, text="fly away")):
        assert not TrainingFiles.of(run).plan(Lesson("one", changed=((sample, done),))).files


def test_without_training_files_the_samples_are_saved_to_import_and_the_next_run_is_compared(
    run_on, mtt, bench
):
    before = run_on()
    save(before, Lesson("two", NEW))
    assert [case.text for case in load_dataset(Path("truth.new-samples.yml")).cases] == [c.text for c in NEW]
    assert run_on().store.summary()["after_fix"]["verdict"].startswith("1 case was taught (0 fixed")
    retrained = bench.nlu({"bye": {"intent": "leave"}})
    told = " ".join(mtt("run", "truth.tsv", "--nlu-engine", retrained).out.split())
    assert "1 case was taught (1 fixed, 0 regressed). Of the 1 untouched, nothing fixed" in told
    assert mtt("run", "truth.tsv", "--nlu-engine", retrained, "--json").json["after_fix"] is None


@pytest.mark.parametrize(
    ("marked", "span", "mark", "after"),
    [
        (None, (5, 9), "time", ["five"]),
        ((5, 9), (5, 9), "", []),
        ((2, 12), (2, 4), "", ["five pm"]),
        ((5, 9), (10, 12), "time", ["five pm"]),
        ((2, 12), (5, 9), "", ["at five pm"]),
        ((13, 18), (13, 18), "partly time", ["Ann"]),
    ],
)
def test_settling_moves_or_makes_just_that_mark(marked, span, mark, after):
    text = "I at five pm Ann's"
    entities = (
        (Annotation("time", literal=text[slice(*marked)], start=marked[0], end=marked[1]),) if marked else ()
    )
    assert [e.literal for e in marked_as(Case(text, "go", entities), span, mark, (), "en").entities] == after
