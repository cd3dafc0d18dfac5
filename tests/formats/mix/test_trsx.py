import io
import zipfile

import pytest

from mtt_tui.formats.load import only_excluded
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.errors import InputError
from tests.formats.samples import labels, load, mark, places, project


def sample(content, language="eng-USA", before=""):
    return load("p.trsx", project(f'<sample intentref="i">{content}</sample>', before, language))


@pytest.mark.parametrize(
    ("content", "language", "text", "literals"),
    [
        (
            f"to{mark('a', 'Oslo')}by{mark('b', ' tram ')}please ?",
            "en-US",
            "to Oslo by tram please?",
            "Oslo|tram",
        ),
        (f"{mark('a', 'Ann')}'s .5<!-- note --> share", "en-US", "Ann's .5 share", "Ann"),
        (f"to{mark('a', '北京')}now", "en-US", "to 北京 now", "北京"),
        (f"à l'{mark('a', 'hôtel')}?", "fra-FRA", "à l'hôtel ?", "hôtel"),
        (f"我要去\n  {mark('a', '北京')}\n  的{mark('b', '3')}号", "cmn-CHN", "我要去北京的3号", "北京|3"),
    ],
)
def test_dropped_spaces_are_put_back(content, language, text, literals):
    (case,) = sample(content, language).cases
    assert case.text == text
    assert [text[e.start : e.end] for e in case.entities] == literals.split("|")


def test_a_chain_is_one_mention_named_by_its_outermost_entity():
    dataset = sample("to" + mark("eTo", f"\n  {mark('eCity', 'Oslo')}\n"))
    assert dataset.cases[0].entities == (
        Annotation("eTo", literal="Oslo", start=3, end=7, chain="eTo:eCity"),
    )


def test_parts_and_operators_give_a_mention_per_leaf():
    toppings = mark("AND", f"{mark('topping', 'ham')}and{mark('topping', mark('eFood', 'egg'))}")
    dataset = sample(mark("pizza", f"with{toppings}") + mark("NOT", mark("eExtra", "cream")))
    assert [(e.name, e.chain, e.literal) for e in dataset.cases[0].entities] == [
        ("pizza:AND:topping", None, "ham"),
        ("pizza:AND:topping", "pizza:AND:topping:eFood", "egg"),
        ("NOT:eExtra", None, "cream"),
    ]
    assert dataset.mentions == 2


def test_the_ontology_tells_a_lone_part_from_a_chain():
    concepts = (
        '<concept name="pizza"><relations><relation type="hasA" conceptref="size"/></relations></concept>'
        '<concept name="eTo"><relations><relation type="isA" conceptref="eCity"/></relations></concept>'
        '<concept name="eRef"><regex>\\d+</regex></concept>'
    )
    ontology = f"<ontology><concepts>{concepts}</concepts></ontology>"
    dataset = sample(mark("pizza", mark("size", "large")), before=ontology)
    assert dataset.cases[0].entities[0].name == "pizza:size"
    assert (dataset.lexicon.is_a, dataset.lexicon.regexes) == ({"eTo": "eCity"}, {"eRef": ("\\d+",)})


def test_a_broken_sample_hides_no_other():
    samples = [
        "<sample/>",
        f"<sample>a{mark('e', '')}</sample>",
        '<sample excluded="maybe">b</sample>',
        f'<sample excluded="1">{mark("e", "c")}</sample></samples><samples>',
        '<sample fullyVerified="false">d</sample>',
    ]
    dataset = load("p.trsx", project("\n".join(samples)))
    assert places(dataset) == [("error", 3), ("error", 4), ("error", 5), ("warning", 7)]
    assert [(case.text, case.intent, len(case.entities)) for case in dataset.cases] == [
        ("c", None, 1),
        ("d", None, 0),
    ]
    assert [case.text for case in only_excluded(dataset).cases] == ["c"]


def test_a_project_is_known_by_its_content_in_any_encoding_or_in_an_export():
    text = project("<sample>café</sample>")
    export = io.BytesIO()
    with zipfile.ZipFile(export, "w") as archive:
        archive.writestr("metadata.json", "{}")
        archive.writestr("en-US/en-US.trsx", text)
    for content in (text.encode("utf-16"), text.encode("cp1252"), "\n" + text, export.getvalue()):
        assert labels(load("export.dat", content)) == [("", "", "café", (), None)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (project("<sample>fish & chips</sample>"), r"p.trsx:3:\d+: broken XML"),
        ("<Trans><Turn/></Trans>", "not a Mix project"),
        ("<project><modelVersion/></project>", "not a Mix project"),
        ('<!DOCTYPE project [<!ENTITY a "b">]><project><samples/></project>', "entities are not expanded"),
    ],
)
def test_other_xml_is_refused(content, cause):
    with pytest.raises(InputError, match=cause):
        load("p.trsx", content)
