import csv
import json
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, to_python
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError
from tests.formats.samples import labels, load, places, write

YAML = r"""version: "3.1"
nlu:
- intent: no
  examples: |
    - a [bike](vehicle:bicycle) to [Oslo]{"entity": "port", "role": "to", "group": 1}
    - caf\u00e9 # [x] "quoted"
    - caf\u00e9 # [x] "quoted"
    - [Oslo]{"entity": port}
    forgot the dash
- intent: faq/pets
  examples:
  - text: |
      [dog][{"entity": "pet"}, {"entity": "cargo"}]
- regex: ref
  examples: |
    - [A-Z](\d+)
- lookup: port
  examples: |
    - Oslo
"""


def test_yaml():
    dataset = load("nlu.yml", YAML)
    assert [(case.line, case.intent, case.text) for case in dataset.cases] == [
        (5, "no", "a bike to Oslo"),
        (6, "no", 'café # [x] "quoted"'),
        (12, "faq/pets", "dog"),
    ]
    assert dataset.cases[0].entities == (
        Annotation("vehicle", literal="bike", canonical="bicycle", start=2, end=6),
        Annotation("port", literal="Oslo", start=10, end=14, role="to", group="1"),
    )
    assert (dataset.mentions, dataset.duplicates_dropped) == (4, 1)
    assert places(dataset) == [("error", 8), ("warning", 9)]
    assert dataset.lexicon.synonyms == {"bike": "bicycle"}
    assert (dataset.lexicon.regexes, dataset.lexicon.lookups) == (
        {"ref": (r"[A-Z](\d+)",)},
        {"port": ("Oslo",)},
    )


def test_markdown_and_json_agree_and_read_lookup_files():
    write("data/ports.txt", "Oslo\nDover\n")
    markdown = "<!-- - not\n- this -->\n## intent:go\n* to [Oslo](port)\n## lookup:port\ndata/ports.txt\n"
    entity = {"start": 3, "end": 7, "entity": "port", "value": "Oslo"}
    content = {
        "common_examples": [{"text": "to Oslo", "intent": "go", "entities": [entity]}, {"intent": "go"}],
        "lookup_tables": [{"name": "port", "elements": "data/ports.txt"}],
    }
    first = load("data/nlu.md", markdown)
    second = load("data/nlu.json", json.dumps({"rasa_nlu_data": content}, indent=1))
    assert labels(first) == labels(second)
    assert first.lexicon.lookups == second.lexicon.lookups == {"port": ("Oslo", "Dover")}
    assert (first.cases[0].line, second.cases[0].line, places(second)) == (4, 5, [("error", None)])


def test_json_offsets_that_cut_a_word_get_a_warning():
    example = {"text": "to Oslo", "entities": [{"start": "3", "end": 6.0, "entity": "port"}]}
    dataset = load("nlu.json", json.dumps({"rasa_nlu_data": {"common_examples": [example]}}))
    assert (dataset.cases[0].entities[0].literal, places(dataset)) == ("Osl", [("warning", 1)])


@pytest.mark.parametrize("heading", ["intnet: a", "intent:", "'': a"])
def test_a_block_of_no_known_kind_is_an_error(heading):
    dataset = load("nlu.yml", f"nlu:\n- {heading}\n  examples: |\n    - hello\n")
    assert (dataset.cases, places(dataset)) == ((), [("error", 2)])


def test_a_folder_reads_as_one():
    write("data/a.yml", "nlu:\n- intent: hi\n  examples: |\n    - hello\n")
    write("data/more/b.md", "## intent:hi\n- hello\n- hey\n")
    write("data/stories.yml", "stories: []\n")
    dataset = load_dataset(Path("data"))
    assert [(case.source, case.text) for case in dataset.cases] == [
        ("data/a.yml", "hello"),
        ("data/more/b.md", "hey"),
    ]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("nlu:\n\t- intent: a\n", "n.yml:2:1: broken YAML"),
        ("nlu: []\nnlu: []\n", "n.yml:2: the key 'nlu' is given twice"),
        ("pipeline: []\n", "no top-level nlu"),
        ("nlu: &a [*a]\n", "aliases"),
        pytest.param("nlu: " + "[" * 100 + "]" * 100, "nested too deeply", id="deep"),
    ],
)
def test_yaml_that_cannot_be_read_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        load("n.yml", content)


def test_scalars_follow_yaml_1_2():
    path = Path("c.yml")
    values = to_python(compose_yaml("[no, on, true, 010, 1e3, 1:30, 2020-01-01, ~, '1']", path), path)
    assert values == ["no", "on", True, 10, 1000.0, "1:30", "2020-01-01", None, "1"]


def test_public_data_is_counted_as_rasa_counts_it(shared, mtt):
    folder = shared / "rasa" / "public"
    sources = csv.DictReader((folder / "SOURCES.tsv").read_text().splitlines(), delimiter="\t")
    rows = [row for row in sources if row["kind"] == "nlu"]
    assert rows
    for row in rows:
        outcome = mtt("check", folder / row["file"], "--json")
        lexicon = load_dataset(folder / row["file"]).lexicon
        counts = [outcome.json[key] for key in ("cases", "intents", "entities")]
        counts += [len(lexicon.synonyms), sum(map(len, lexicon.regexes.values())), len(lexicon.lookups)]
        keys = ("examples", "intents", "entity_spans", "synonyms", "regexes", "lookups")
        assert (outcome.status, counts) == (0, [int(row[key]) for key in keys]), row["file"]
