import csv
import json
import re
import subprocess
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mtt_tui.experiments.split import split_data
from mtt_tui.formats.load import load_dataset
from tests.paths import SAMPLE

OUT = Path("train_test_split")
YAML = r"""version: "3.1"
nlu:
- intent: book
  metadata: {team: ferries}
  examples:
  - text: |
      from [Oslo]{"entity": "port", "role": "origin", "group": "1"}
    metadata: {sentiment: no, weight: 2}
  - text: by [bike](vehicle:bicycle)
  - text: |
      to [Kiel][{"entity": "port"}, {"entity": "city"}]
- intent: faq/pets
  examples: |
    - can my dog come
    - un chien à bord
- intent: no
  examples: |
    - no
    - "never": # ever
- regex: accent
  examples: |
    - \u00e9\d+
- lookup: port
  examples: |
    - Oslo
"""
RESPONSES = (
    "responses:\n  utter_faq/pets:\n  - text: Pets travel free.\n    buttons: [{title: no, payload: /no}]\n"
)
MARKDOWN = "## intent:faq/food\n- a [café](place:cafe)\n- any food\n- a meal\n## regex:code\n- \\d+\n"
JSON_EXAMPLES = [
    {"text": "no intent here", "note": "mine"},
    {
        "text": "New York",
        "intent": "where",
        "entities": [{"start": 0, "end": 8, "entity": "city"}, {"start": 4, "end": 8, "entity": "town"}],
    },
    {"text": "Lima", "intent": "where", "metadata": {"example": {"by": "Ann"}}},
]
TRSX = """<?xml version='1.0' encoding='UTF-8'?>\r
<project xmlns:nuance="https://developer.nuance.com/mix/nlu/trsx"><samples>\r
<!-- <sample intentref="a">old</sample> -->\r
<sample intentref="a"/><sample intentref="a" excluded="1">held</sample><sample intentref="a">held</sample>\r
<sample note="a > b excluded='x'" intentref="a" >one</sample><sample intentref='a'>two &amp; two</sample>\r
<sample excluded='false' intentref="b">three</sample>\r
<sample excluded="false"\r\n intentref="b"><![CDATA[<four>]]></sample></samples></project>"""


def write(name, text):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def rasa_json(examples):
    return json.dumps({"rasa_nlu_data": {"common_examples": examples}})


def content(*datasets):
    """Each example with all that is said of it."""
    return Counter(
        repr((case.text, case.intent, case.entities, original.metadata, original.intent_metadata))
        for dataset in datasets
        for case in dataset.cases
        for original in [dataset.originals[case.key]]
    )


def assert_survives(source, files):
    whole, halves = load_dataset(source), [load_dataset(path) for path in files]
    assert content(*halves) == content(whole)
    assert [(half.lexicon, half.format) for half in halves] == [(whole.lexicon, whole.format)] * 2
    assert not {case.text for case in halves[0].cases} & {case.text for case in halves[1].cases}


@pytest.fixture
def project():
    write("data/nlu.yml", YAML)
    write("data/responses.yml", RESPONSES)
    return Path("data")


def test_rasas_defaults_lose_nothing(mtt, project):
    done = mtt("data", "split", "nlu")
    names = ["training_data.yml", "test_data.yml", "nlg_training_data.yml", "nlg_test_data.yml"]
    assert (done.status, done.out.splitlines()[1:]) == (0, [str(OUT / name) for name in names])
    assert_survives(project, [OUT / name for name in names[:2]])
    variation = {"text": "Pets travel free.", "buttons": [{"title": "no", "payload": "/no"}]}
    assert load_dataset(OUT).responses == {"utter_faq/pets": [variation]}
    assert {"sentiment": "no", "weight": 2} in [
        each.metadata for each in load_dataset(OUT).originals.values()
    ]


def test_the_printed_seed_repeats_the_split_and_another_replaces_it(mtt):
    def split(*options):
        done = mtt("data", "-v", "split", "nlu", "-vv", "--quiet", "-u", SAMPLE / "truth.tsv", *options)
        assert (done.status, done.err) == (0, "")
        return int(re.search(r"seed (\d+)", done.out)[1]), (OUT / "test_data.tsv").read_bytes()

    seed, first = split()
    assert split("--random-seed", seed) == (seed, first)
    assert split("--random-seed", 0)[1] != split("--random-seed", 1)[1]


def test_an_input_is_never_replaced(mtt, project):
    mtt("data", "split", "nlu")
    before = {path: path.read_bytes() for path in OUT.iterdir()}
    for source in (OUT, OUT / "training_data.yml"):
        done = mtt("data", "split", "nlu", "-u", source)
        assert done.status == 2 and "part of the input" in done.err
    assert before == {path: path.read_bytes() for path in OUT.iterdir()}


def test_markdown_keeps_its_markup_and_responses():
    write("data/nlu.md", MARKDOWN)
    write("data/responses.md", "## food\n* faq/food\n    - There is a cafe.\n")
    result = split_data(Path("data"), 0.5, 1, OUT)
    assert_survives(Path("data"), result.files[:2])
    assert "- a [café](place:cafe)\n" in "".join(path.read_text() for path in result.files)
    assert [path.name for path in result.files[2:]] == ["nlg_training_data.md", "nlg_test_data.md"]
    assert (OUT / "nlg_test_data.md").read_text() == "## faq/food\n* faq/food\n    - There is a cafe.\n"


def test_json_keeps_each_example_as_written():
    result = split_data(write("nlu.json", rasa_json(JSON_EXAMPLES)), 0.5, 1, OUT)
    halves = [json.loads(path.read_text())["rasa_nlu_data"]["common_examples"] for path in result.files]
    assert sorted(halves[0] + halves[1], key=str) == sorted(JSON_EXAMPLES, key=str)


def test_a_mixed_folder_gives_yaml_and_keeps_what_yaml_cannot_hold(project):
    write("data/a.md", MARKDOWN)
    write("data/b.json", rasa_json(JSON_EXAMPLES))
    result = split_data(project, 0.5, 1, OUT)
    assert result.files[0].name == "training_data.yml"
    assert content(load_dataset(OUT)) == content(load_dataset(project))
    assert any("YAML cannot hold" in note for note in result.notes)


def test_a_truth_table_keeps_its_rows_byte_for_byte(mtt):
    head = "speaker\tcodedWvnm\ttranscription\tannotation\tintent\tnotes\r\n"
    rows = [f'ann\t\tsay "é" {n}\t{{ }}\ti{n % 2}\t"two\r\nlines"\r\n' for n in range(10)]
    broken = "ann\t\toops\t{nope\ti0\t\r\n"
    Path("truth.tsv").write_bytes((head + broken + "".join(rows)).encode("utf-16"))
    done = mtt("data", "split", "nlu", "-u", "truth.tsv")
    assert done.status == 2 and "truth.tsv:2" in done.err
    train, test = ((OUT / f"{half}_data.tsv").read_bytes().decode("utf-16") for half in ("training", "test"))
    tested = [row for row in rows if row in test]
    assert len(tested) == 2
    assert test == head + "".join(tested)
    assert train == head + broken + "".join(row for row in rows if row not in tested)


@pytest.mark.parametrize("seed", range(6))
def test_a_trsx_changes_only_in_its_excluded_marks(seed):
    result = split_data(write("ride.trsx", TRSX), 0.5, seed, Path())
    (copy,) = result.files
    excluded = Counter(case.intent for case in load_dataset(copy).cases if case.excluded)
    assert (copy.name, result.train, result.test, excluded) == ("ride_split.trsx", 2, 4, {"a": 3, "b": 1})
    assert [case.excluded for case in load_dataset(copy).cases if case.text == "held"] == [True, True]
    assert "1 sample excluded before" in result.notes[0]
    marks = re.compile(r""" excluded=["'](true|false)["']""")
    assert marks.sub("", copy.read_bytes().decode()) == marks.sub("", TRSX)


def test_a_mix_export_is_split_as_its_trsx():
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("ride.trsx", TRSX)
    (copy,) = split_data(Path("export.zip"), 0.5, 1, OUT).files
    assert sum(case.excluded for case in load_dataset(copy).cases) == 4


def test_a_broken_annotation_names_its_file_and_line(mtt, project):
    write("data/more.yml", 'nlu:\n- intent: book\n  examples: |\n    - fine\n    - [x]{"entity": }\n')
    done = mtt("data", "split", "nlu", "--quiet")
    assert done.status == 2 and "data/more.yml:5: " in done.err


def test_intents_that_cannot_be_tested_are_named(mtt):
    write("nlu.md", MARKDOWN)
    assert "only one intent" in mtt("data", "split", "nlu", "-u", "nlu.md").err
    write("nlu.md", MARKDOWN + "## intent:lone\n- just me\n")
    assert "Only the test half has 1 intent: lone." in mtt("data", "split", "nlu", "-u", "nlu.md").err


@pytest.mark.parametrize(
    ("options", "message"), [(("--training-fraction", "80"), "between 0 and 1"), (("-u", "gone"), "--nlu")]
)
def test_bad_options_write_nothing(mtt, project, options, message):
    done = mtt("data", "split", "nlu", *options)
    assert done.status == 2 and message in done.err and not OUT.exists()


words = st.text(st.sampled_from(list("ab é\\u0[](){}\"':#-|\n\t\x85😀")), min_size=1, max_size=8).map(
    str.strip
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=60)
@given(
    st.lists(st.tuples(words.filter(bool), words.filter(bool), st.booleans()), max_size=6), st.integers(0, 9)
)
def test_any_text_survives_the_way_from_json_to_yaml(tmp_path_factory, examples, seed):
    folder = tmp_path_factory.mktemp("mixed")
    entries = [
        {
            "text": text,
            "intent": intent,
            "entities": [{"start": 0, "end": len(text), "entity": intent}] * marked,
        }
        for text, intent, marked in examples
    ]
    write(folder / "data/a.json", rasa_json(entries))
    write(folder / "data/b.yml", YAML)
    split_data(folder / "data", 0.6, seed, folder / "out")
    assert content(load_dataset(folder / "out")) == content(load_dataset(folder / "data"))


def test_every_public_file_survives(shared):
    public = shared / "rasa" / "public"
    with (public / "SOURCES.tsv").open() as sources:
        rows = [row for row in csv.DictReader(sources, delimiter="\t") if row["kind"] == "nlu"]
    assert rows
    for row in rows:
        result = split_data(public / row["file"], 0.8, 1, OUT)
        assert result.train + result.test == int(row["examples"])
        assert_survives(public / row["file"], result.files[:2])


def test_every_public_trsx_survives(shared):
    projects = sorted((shared / "mix" / "trsx").glob("*.trsx"))
    assert projects
    for source in (path for path in projects if len(load_dataset(path).cases) > 10):
        result = split_data(source, 0.8, 1, OUT)
        before, after = load_dataset(source).cases, load_dataset(result.files[0]).cases
        assert [(c.text, c.entities) for c in after] == [(c.text, c.entities) for c in before]
        assert sum(case.excluded for case in after) == result.test


def test_real_rasa_loads_the_split_and_gives_the_same_counts(rasa_executable, project, monkeypatch):
    monkeypatch.setenv("RASA_TELEMETRY_ENABLED", "false")
    ours = split_data(project, 0.8, 1, OUT)
    command = [rasa_executable, "data", "split", "nlu", "-u", OUT, "--out", "again"]
    subprocess.run(command, check=True, capture_output=True)
    again, whole = load_dataset(Path("again")), load_dataset(project)
    assert sorted((c.text, c.intent, len(c.entities)) for c in again.cases) == sorted(
        (c.text, c.intent, len(c.entities)) for c in whole.cases
    )
    assert again.responses.keys() == whole.responses.keys()
    assert again.lexicon.synonyms == whole.lexicon.synonyms
    assert len(load_dataset(Path("again/training_data.yml")).cases) == ours.train


def test_a_split_and_the_folds_keep_together_what_a_run_calls_the_same_text(mtt, bench):
    forms = ("{} number two", "{} Number 2!", "{}, number two?")
    rows = [
        (form.format(f"{intent} {word}"), intent) for intent in "ab" for word in "cdefghij" for form in forms
    ]
    truth = bench.truth(*rows)
    mtt("data", "split", "nlu", "-u", truth, "--random-seed", 1)
    half = mtt("run", "train_test_split/test_data.tsv", "--json").json
    pooled = mtt("test", "nlu", "-u", truth, "--cross-validation", "-f", 2, "--jobs", 1, "--json").json
    assert half["training_overlap"]["count"] == pooled["training_overlap"]["count"] == 0
