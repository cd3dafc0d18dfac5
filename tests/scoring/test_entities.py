import pytest

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, Entity, Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import FieldDiff
from mtt_tui.scoring.explain import mismatch_summary
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.values import field_diffs, values_agree
from tests.scoring.builders import found, judged, kinds, rules_for

TEXT = "from New York to Oslo on Monday"


def at(name, literal, value=None, **more):
    return found(TEXT, name, literal, value, **more)


def marked(name, literal, **more):
    start = TEXT.index(literal)
    return Annotation(name, literal=literal, start=start, end=start + len(literal), **more)


@pytest.mark.parametrize(
    ("expected", "entity", "agree"),
    [
        ({"value": "New York City"}, Entity("e", "NYC", "new york city"), True),
        ({"value": "NYC"}, Entity("e", "NYC", "New York City"), False),
        ({"value": "NYC"}, Entity("e", "NYC", ""), True),
        ({"value": ""}, Entity("e", "anything", {"a": 1}), True),
        ({"value": "12 ounce"}, Entity("e", "twelve-ounce"), True),
        ({"value": 4}, Entity("e", "x", 4.0), True),
        ({"value": 4}, Entity("e", "x", "4.0"), True),
        ({"value": "4"}, Entity("e", "x", 4.0), True),
        ({"value": 4}, Entity("e", "four"), True),
        ({"value": 0}, Entity("e", "none", 0), True),
        ({"value": 0}, Entity("e", "x", 5), False),
        ({"value": 7}, Entity("e", "x", "007"), True),
        ({"value": 5}, Entity("e", "x", "-5"), False),
        ({"value": 10**20}, Entity("e", "x", str(10**20 + 1)), False),
        ({"value": "007"}, Entity("e", "x", "7"), False),
        ({"value": "4"}, Entity("e", "x", "4.0"), False),
        ({"value": "3.5"}, Entity("e", "35"), False),
        ({"value": "?"}, Entity("e", "!"), False),
        ({"value": True}, Entity("e", "yes", "true"), True),
        ({"value": True}, Entity("e", "yes", 1), False),
        ({"value": {"a.b": 1, "c": "Day"}}, Entity("e", "x", {"c": "day", "a": {"b": 1.0}}), True),
        ({"value": {"a.b": 1}}, Entity("e", "x", {"a": {"b": 1, "c": 2}}), False),
        ({"value": {"a.b": 1, "a.c": 2}}, Entity("e", "x", {"a": {"b": 1}}), False),
        ({"value": {"a": 1}}, Entity("e", "1"), False),
        ({"value": 1}, Entity("e", "1", {"a": 1}), False),
        ({"literal": "tiny"}, Entity("e", "Tiny", "S"), True),
        ({"literal": "tiny", "canonical": "M"}, Entity("e", "tiny", "S"), False),
        ({"canonical": "tiny"}, Entity("e", "tiny", ""), False),
        ({"literal": "tiny", "canonical": "tiny", "start": 0, "end": 4}, Entity("e", "tiny"), True),
        ({"formatted_literal": "$5"}, Entity("e", "five dollars", formatted_literal="$5"), True),
        ({"formatted_literal": "$5"}, Entity("e", "$5", formatted_literal="$6"), False),
    ],
)
def test_values(expected, entity, agree):
    annotation, rules = Annotation("e", **expected), rules_for()
    assert values_agree(annotation, entity, rules) is agree
    assert all(row.equal for row in field_diffs(annotation, entity, rules)) is agree


def test_structures_are_listed_field_by_field():
    annotation = Annotation("e", {"date.DAY": 4, "date.MONTH": 5})
    entity = Entity("e", "x", {"date": {"MONTH": 5.0, "YEAR": 2020}})
    assert field_diffs(annotation, entity, rules_for()) == [
        FieldDiff("date.DAY", 4, None, False),
        FieldDiff("date.MONTH", 5, 5.0, True),
        FieldDiff("date.YEAR", None, 2020, False),
    ]


@pytest.mark.parametrize(
    ("expected", "entities", "result"),
    [
        ([], [at("city", "Oslo")], ["extra city"]),
        (None, [at("city", "Oslo")], ["unscored city"]),
        ([Annotation("city", "Oslo")], [at("city", "Oslo"), at("city", "Oslo")], ["match city"]),
        ([Annotation("city", "Oslo")] * 2, [at("city", "Oslo")], ["match city", "missing city"]),
        (
            [Annotation("city", "OSL")],
            [at("city", "Oslo", extractor="Regex"), at("city", "Oslo", "OSL", extractor="DIET")],
            ["match city"],
        ),
        (
            [Annotation("city", ""), Annotation("city", "New York")],
            [at("city", "New York"), at("city", "Oslo")],
            ["match city", "match city"],
        ),
        ([Annotation("city.to", "Oslo")], [at("city", "Oslo", role="to")], ["match city.to"]),
        ([Annotation("city", "Oslo")], [at("city", "Oslo", role="to")], ["wrong_entity city"]),
        ([Annotation("to", "Oslo")], [at("to:city:x", "Oslo")], ["match to"]),
        ([Annotation("to:city", "Oslo")], [at("to:city:x", "Oslo")], ["match to:city"]),
        ([Annotation("city", "Oslo")], [at("to:city", "Oslo")], ["wrong_entity city"]),
        ([Annotation("to", "Oslo")], [at("town", "Oslo")], ["wrong_entity to"]),
        ([], [at("AND:to:city", "Oslo"), at("day:DATE", "Monday")], ["extra AND:to", "extra day"]),
        ([Annotation("to", "OSL")], [at("from", "Oslo", "OSL")], ["wrong_entity to"]),
        ([marked("to", "Oslo", canonical="OSL")], [at("from", "Oslo", "x")], ["wrong_entity to"]),
        ([Annotation("to", "")], [at("day", "Monday")], ["missing to", "extra day"]),
        (
            [Annotation("to", "Oslo")],
            [at("to", "New York"), at("from", "Oslo")],
            ["wrong_entity to", "extra to"],
        ),
        ([marked("city", "New York")], [at("city", "York")], ["wrong_span city"]),
        ([marked("city", "New York")], [at("name", "York")], ["missing city", "extra name"]),
        ([marked("city", "New York")], [at("city", "Oslo")], ["wrong_value city"]),
        ([marked("city", "Oslo", canonical="OSL")], [at("city", "Oslo", "X")], ["wrong_value city"]),
        ([Annotation("city", literal="Oslo")], [at("city", "to Oslo", "Oslo")], ["wrong_span city"]),
        ([Annotation("day", literal="Mon")], [at("day", "Monday")], ["wrong_span day"]),
        ([Annotation("city", "New York")], [at("city", "York")], ["wrong_span city"]),
        ([Annotation("city", "New York")], [Entity("city", "York", "York")], ["wrong_span city"]),
        ([Annotation("city", "York")], [at("city", "New York", "NYC")], ["wrong_value city"]),
        ([Annotation("city", "New York City")], [at("city", "New York")], ["wrong_value city"]),
        ([Annotation("day", "M")], [at("day", "Monday")], ["wrong_value day"]),
        ([], [at("time", "Monday", extractor="DucklingEntityExtractor")], ["unscored time"]),
        ([], [at("time", "Monday", extractor="DIETClassifier")], ["extra time"]),
        (
            [marked("day", "Monday")],
            [at("DATE", "Monday", extractor="SpacyEntityExtractor")],
            ["missing day", "unscored DATE"],
        ),
    ],
)
def test_kinds(expected, entities, result):
    verdict = judged(Case(TEXT, None, None if expected is None else tuple(expected)), entities=entities)
    assert kinds(verdict) == result
    assert (verdict.status is Status.PASSED) == all(each.startswith(("match", "unscored")) for each in result)


@pytest.mark.parametrize(
    ("given", "literal", "kind"),
    [
        ("uh well so from new york", "new york", "match"),
        ("uh well so from new york", "york", "wrong_span"),
        ("from Newark to Oslo", "Newark", "wrong_value"),
        ("from you York to Oslo", "York", "wrong_value"),
        ("  " + TEXT, "York to", "wrong_span"),
    ],
)
def test_offsets_of_another_text_do_not_mislead(given, literal, kind):
    case = Case(TEXT, None, (marked("city", "New York"),))
    assert kinds(judged(case, entities=[found(given, "city", literal)], text=given)) == [f"{kind} city"]


def test_other_rows_decide_names_and_what_is_scored():
    other = Case("x", None, (Annotation("to:city", "x"), Annotation("time.start", "x")))
    entities = (at("to:city:x", "Oslo"), at("time", "Monday", extractor="DucklingHTTPExtractor"))
    verdict = judge(Case(TEXT, None, ()), Answers(nlu=Prediction(TEXT, None, 1, entities)), rules_for(other))
    assert kinds(verdict) == ["extra to:city", "extra time"]


def test_swapped_roles_fail_with_their_values_right():
    case = Case(TEXT, "go", (marked("city", "New York", role="origin"), marked("city", "Oslo", role="goal")))
    verdict = judged(case, "go", [at("city", "New York", role="goal"), at("city", "Oslo", role="origin")])
    assert kinds(verdict) == ["wrong_entity city.origin", "wrong_entity city.goal"]
    assert all(values_agree(each.expected, each.got, rules_for()) for each in verdict.entities)
    assert mismatch_summary(case, verdict) == "city.goal and city.origin swapped"


def test_the_summary_names_each_fault():
    case = Case(TEXT, "iBook", (marked("city", "Oslo"), marked("day", "Monday")))
    verdict = judged(case, "iStatus", [at("city", "Oslo")])
    assert mismatch_summary(case, verdict) == "iBook taken for iStatus, missing day"
    assert mismatch_summary(case, judged(case, "iBook", [at("city", "Oslo"), at("day", "Monday")])) == ""


@pytest.mark.parametrize(
    ("value", "options", "kind"),
    [
        ("oslo", {}, "match"),
        ("oslo", {"strict": True}, "wrong_value"),
        ("Christiania", {"strict": True, "adjmap": "s/Christiania/Oslo/;"}, "match"),
        ("Christiania", {"adjmap": "s/Oslo/Christiania/;"}, "match"),
    ],
)
def test_options_apply_to_values_on_both_sides(value, options, kind):
    case = Case(TEXT, None, (Annotation("city", value),))
    assert kinds(judged(case, entities=[at("city", "Oslo")], **options)) == [f"{kind} city"]
