import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.formats.canonical import with_canonical_values
from mtt_tui.formats.conversion.verified import TARGETS, converted
from mtt_tui.formats.decoding import decode
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import Dataset
from tests.formats.samples import HEADER, mark, project, write

NLU = """version: "3.1"
nlu:
- intent: book
  examples: |
    - from [NYC]{"entity": "city", "role": "origin", "value": "New York"} to [Oslo](city) & <back>
    - ref [AB12](ref)
- synonym: New York
  examples: |
    - big apple
- synonym: credit
  examples: |
    - plastic
- lookup: city
  examples: |
    - Rome
- regex: ref
  examples: |
    - [A-Z]{2}\\d{2}
    - \\d{6}
"""
MIX = project(
    f'<sample intentref="go" excluded="true">to{mark("eTo", mark("eCity", "nyc"))}</sample>'
    f'<sample intentref="buy">a{mark("pizza", mark("size", "big") + mark("top", "ham") + "one")}</sample>'
    f'<sample intentref="buy">{mark("OR", mark("top", "ham") + "or" + mark("top", "egg"))}</sample>'
    "<sample>unlabelled</sample>",
    '<ontology><concepts><concept name="eTo"><relations><relation type="isA" conceptref="eCity"/></relations>'
    "</concept></concepts></ontology><dictionaries>"
    '<dictionary conceptref="eCity"><entry literal="nyc" value="New York"/><entry literal="big" value="BIG"/>'
    '</dictionary><dictionary conceptref="size"><entry literal="big" value="L"/></dictionary></dictionaries>',
)


def said(dataset):
    return [
        (case.text, case.intent, [(e.label, e.literal, e.canonical) for e in case.entities])
        for case in dataset.cases
    ]


def table(*rows):
    lines = (f"\t\t{text}\t{json.dumps(entities)}\t{intent}\n" for text, entities, intent in rows)
    return write("t.tsv", HEADER + "".join(lines))


@pytest.mark.parametrize(
    ("flags", "name", "kind"),
    [
        (["-o", "o.yaml"], "o.yaml", "rasa-yaml"),
        (["-o", "o.trsx.xml"], "o.trsx.xml", "trsx"),
        (["--to", "rasa"], "t.yml", "rasa-yaml"),
        (["--to", "trsx", "-o", "."], "t.trsx", "trsx"),
        (["-o", "o.txt"], "o.txt", "tsv"),
    ],
)
def test_the_format_comes_from_the_flag_or_the_suffix(mtt, flags, name, kind):
    done = mtt("convert", "-i", table(("hi", {}, "greet")), *flags)
    assert (done.status, done.out, load_dataset(Path(name)).format) == (0, f"{name}\n", kind)


def test_a_name_that_belies_the_format_is_refused_or_pointed_out(mtt):
    source = table(("hi", {}, "greet"))
    assert (mtt("convert", "-i", source, "--to", "rasa", "-o", "o.trsx").status, Path("o.trsx").exists()) == (
        2,
        False,
    )
    assert "this holds TSV" in mtt("convert", "-i", source, "-o", "o.json").err


def test_rasa_to_rasa_loses_nothing_and_says_nothing(mtt):
    done = mtt("convert", "-i", write("nlu.yml", NLU), "-o", "o.yml")
    old, new = load_dataset(Path("nlu.yml")), load_dataset(Path("o.yml"))
    assert (done.err, said(new), new.lexicon) == ("", said(old), old.lexicon)


def test_roles_values_lookups_and_regexes_reach_a_project(mtt):
    done = mtt("convert", "-i", write("nlu.yml", NLU), "-o", "o.trsx")
    read = with_canonical_values(load_dataset(Path("o.trsx")))
    entities = [("city.origin", "NYC", "New York"), ("city", "Oslo", None)]
    assert said(read)[0] == ("from NYC to Oslo & <back>", "book", entities)
    assert read.lexicon.dictionaries == {"city": {"Rome": "Rome", "NYC": "New York", "big apple": "New York"}}
    assert read.lexicon.regexes == {"ref": (r"[A-Z]{2}\d{2}|\d{6}",)}
    assert "1 synonym dropped, since no entity has its word or value: 'plastic'" in done.err


def test_a_project_keeps_its_nesting_and_its_excluded_marks(mtt):
    mtt("convert", "-i", write("p.trsx", MIX), "-o", "o.trsx")
    old, new = load_dataset(Path("p.trsx")), load_dataset(Path("o.trsx"))
    assert [(c.text, c.intent, c.entities, c.excluded) for c in new.cases] == [
        (c.text, c.intent, c.entities, c.excluded) for c in old.cases
    ]
    assert new.lexicon == old.lexicon
    assert Path("o.trsx").read_text().count('conceptref="OR"') == 1


def test_a_projects_dictionaries_become_lookups_and_the_synonyms_that_are_safe(mtt):
    done = mtt("convert", "-i", write("p.trsx", MIX), "-o", "o.yml")
    lexicon = load_dataset(Path("o.yml")).lexicon
    assert (lexicon.synonyms, lexicon.lookups) == (
        {"nyc": "New York"},
        {"eCity": ("nyc", "big"), "size": ("big",)},
    )
    for words in ("1 row left out, for having no intent", "1 excluded sample", "1 isA", "the entity: 'big'"):
        assert words in done.err
    assert "excluded" not in mtt("convert", "-i", "p.trsx", "-o", "held.yml", "-eo").err


def test_a_tsv_says_what_it_lacks(mtt):
    err = mtt("convert", "-i", write("p.trsx", MIX)).err
    assert "1 excluded sample" in err
    assert "3 dictionary words dropped" in err


@pytest.mark.parametrize("name", ["o.yml", "o.trsx"])
def test_each_entity_is_on_its_own_words_or_is_reported(mtt, name):
    source = table(
        ("new york to york", {"to": "york", "from": "new york"}, "go"),
        ("tomorrow", {"date": {"days": 1}}, "go"),
        ("a big one", {"size": "L"}, "go"),
        ("the red car", {"thing": "red car", "colour": "red"}, "go"),
        ("2 rooms for 2", {"rooms": 2}, "go"),
        ("oslo or oslo", {"Place::City": ["oslo", "oslo"]}, "go"),
    )
    done = mtt("convert", "-i", source, "-o", name)
    assert [[(e.label, e.start) for e in case.entities] for case in load_dataset(Path(name)).cases] == [
        [("from", 0), ("to", 12)],
        [],
        [],
        [("thing", 4)],
        [("rooms", 0)],
        [("Place::City", 0), ("Place::City", 8)],
    ]
    assert [line.strip() for line in done.err.splitlines() if "entit" in line] == [
        "1 entity dropped, for having a structured value: line 3 (date)",
        "1 entity dropped, for having words not in the text: line 4 (size)",
        "1 entity dropped, for overlapping another: line 5 (colour)",
        "1 entity put on the first of several like words: line 6 (rooms)",
    ]


def test_what_only_a_table_holds_is_counted(mtt):
    rows = [
        "ann\ta.wav\thi\t{}\tgreet\tirish\t",
        "\t\thi\t{}\tgreet\t\t",
        "\t\tbye\t\tleave\t\t",
        "\t\tmaybe\t{}\tgreet\t\tproposed 0.4",
        "\t\tsee [this](link)\t{}\tgreet\t\t",
        "\t\tdeep\t{}\ta/b/c\t\t",
    ]
    source = write("t.tsv", HEADER.replace("\n", "\taccent\tmtt_review\n") + "\n".join(rows))
    done = mtt("convert", "-i", source, "--to", "rasa")
    assert [case.text for case in load_dataset(Path("t.yml")).cases] == ["hi", "bye"]
    assert done.err.splitlines()[2:] == [
        "  1 row left out, as proposed and not confirmed: line 5",
        "  1 row left out, for text that is too long, or that Rasa would take for markup: line 6",
        "  1 row left out, since Rasa refuses an intent with more than one /: line 7",
        "  1 clip name dropped: line 2",
        "  1 speaker name dropped: line 2",
        "  1 other column dropped: 'accent'",
        "  1 row with unscored entities will expect none: line 4",
        "  1 repeated row written, but read only once from this format: line 3",
    ]


def test_names_are_never_changed_to_suit_mix(mtt):
    done = mtt("convert", "-i", table(("hi there !", {}, "Say Hi"), ("x\x01", {}, "a")), "--to", "trsx")
    assert said(load_dataset(Path("t.trsx"))) == [("hi there!", "Say Hi", [])]
    for words in ("rename before importing: 'Say Hi'", "other spacing: line 2", "XML forbids: line 3"):
        assert words in done.err


def test_a_word_that_a_project_splits_is_pointed_out(mtt):
    done = mtt("convert", "-i", table(("two cats", {"pet": {"literal": "cat"}}, "a")), "--to", "trsx")
    assert said(load_dataset(Path("t.trsx"))) == [("two cat s", "a", [("pet", "cat", None)])]
    assert "1 word split in two at an entity's edge: line 2 (pet)" in done.err


def test_a_row_that_would_read_back_changed_is_left_out(mtt):
    source = table(("hi", {}, "a"), ("smile", {"face": {"literal": "smile", "canonical": ":-}"}}, "a"))
    done = mtt("convert", "-i", source, "--to", "rasa")
    assert said(load_dataset(Path("t.yml"))) == [("hi", "a", [])]
    assert "read back as something else: line 3" in done.err


def test_nothing_is_written_if_no_row_can_be(mtt):
    done = mtt("convert", "-i", table(("hi", {}, "")), "--to", "rasa")
    assert (done.status, Path("t.yml").exists()) == (2, False)
    assert "no intent: line 2" in done.err


ODD = st.text("ab 1:/[](){}<&\"'\\u#-\n\té\x01\x85", min_size=1, max_size=6).filter(lambda s: s == s.strip())


@pytest.mark.parametrize("kind", TARGETS)
@given(before=ODD, words=ODD, intent=ODD, name=ODD)
def test_any_row_keeps_its_labels_or_is_said_to_be_left_out(kind, before, words, intent, name):
    text, start = f"{before} {words}", len(before) + 1
    odd = Case(text, intent, (Annotation(name, literal=words, start=start, end=len(text)),), line=7)
    dataset = Dataset(Path("in"), "tsv", numbered([Case("plain", "x", ()), odd]))
    written, losses = converted(dataset, TARGETS[kind], Path("out"))
    read = TARGETS[kind].format.read(decode(written.encode(), Path("out")))
    others = [(c.intent, [e.label for e in c.entities]) for c in read.cases if c.text != "plain"]
    assert not read.errors
    assert others == ([] if any("left out" in line for line in losses) else [(intent, [name])])


def test_every_public_project_survives_both_formats(shared, mtt):
    sources = sorted((shared / "mix" / "trsx").glob("*.trsx*"))
    assert sources
    for source in sources:
        old = load_dataset(source)
        if not old.cases:
            continue
        mtt("convert", "-i", source, "-o", "o.trsx", "--force")
        mtt("convert", "-i", source, "-o", "o.yml", "--force")
        mtt("convert", "-i", "o.yml", "-o", "back.trsx", "--force")
        same = load_dataset(Path("o.trsx"))
        assert (said(same), same.lexicon) == (said(old), old.lexicon), source.name
        # Rasa's data has no language, so a French space before `?` does not come back.
        back, first = (
            {repr(row).replace(" ?", "?") for row in said(d)} for d in (load_dataset(Path("back.trsx")), old)
        )
        assert back == first, source.name
