import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import classification_report

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Entity, NoAnswer, Prediction, Reading
from mtt_tui.model.cases import Case
from mtt_tui.reports.rasa.files import RasaFileOptions, write_rasa_files
from mtt_tui.scoring.rasa_view import label_report, rasa_view, tokens_of


def found(text, words, name="city", **more):
    start = text.index(words)
    return Entity(name, words, start=start, end=start + len(words), **{"extractor": "CRF", **more})


def entity_view(text, annotations, *entities, heard=None):
    return rasa_view(
        [(Case(text, "go", tuple(annotations)), Prediction(heard or text, "go", entities=entities))]
    )


@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abcde")), min_size=1))
def test_a_report_equals_scikit_learns(pairs):
    true, got = zip(*pairs, strict=True)
    theirs = classification_report(true, got, labels=sorted(set(true)), output_dict=True, zero_division=0)
    ours = label_report(pairs).as_json(confused_with=False)
    for name, figures in theirs.items():
        assert ours[name] == pytest.approx(figures)


def test_the_diagonal_takes_a_place_among_confusions_and_the_later_label_wins_a_tie():
    report = label_report(("a", got) for got in "aaabcd").as_json()
    assert report["a"]["confused_with"] == {"d": 1, "c": 1}


def test_ties_among_many_labels_fall_as_in_rasas_numpy():
    labels = "abcdefghijklmnopqrstuvwx"
    pairs = [*zip(labels, labels, strict=True), *(("d", got) for got in "d" * 8 + "bfinu" * 2)]
    # What NumPy 1.23.5 makes of this row.
    assert label_report(pairs).as_json()["d"]["confused_with"] == {"b": 2, "u": 2}


def test_a_label_named_accuracy_keeps_its_row():
    report = label_report([("accuracy", "accuracy"), ("b", None)]).as_json()
    assert (report["accuracy"], report["accuracy (label)"]["recall"]) == (0.5, 1)


def test_unanswered_cases_are_not_wrong_answers():
    pairs = [
        (Case("a", "x"), Prediction("a", "x")),
        (Case("b", "y"), NoAnswer("down")),
        (Case("c", "y"), None),
    ]
    summary = rasa_view(pairs).summary()
    assert (summary["intent"]["accuracy"], summary["unanswered"]) == (1, 2)
    assert rasa_view([*pairs[1:], (Case("a", "x"), None)]).summary()["intent"]["accuracy"] is None


def test_a_response_is_that_of_the_true_intents_selector():
    answer = Prediction("t", "greet", responses=(("faq", Reading("faq/pets", 0.8)),))
    view = rasa_view([(Case("t", "faq/pets"), answer), (Case("t", "chat/name"), answer)])
    assert [choice.got for choice in (*view.responses.successes, *view.responses.errors)] == ["faq/pets", ""]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Hi, (it's) -5 #1 @bo!", ["Hi", "it's", "-5", "#1", "@bo"]),
        ("ok 👍 then❤️ ❤️", ["ok", "then"]),
        ("नमस्ते a@b.no.", ["नमस्ते", "a@b.no"]),
        ("?!", ["?!"]),
    ],
)
def test_tokens_are_approximated_where_the_engine_gives_none(text, words):
    assert [text[start:end] for start, end in tokens_of(Prediction(text, None))] == words


def test_offsets_follow_a_text_that_the_engine_stripped():
    oslo = Annotation("city", literal="Oslo", start=9, end=13)
    view = entity_view("      to Oslo now", [oslo], found("to Oslo now", "Oslo"), heard="to Oslo now")
    assert view.summary()["entities"]["CRF"] == {"accuracy": 1, "f1": 1, "precision": 1}


@pytest.mark.parametrize(
    ("text", "values", "unlocated"),
    [
        ("to Oslo", ["oslo"], 0),
        ("Oslo or Oslo", ["Oslo"] * 2, 0),
        ("Oslo or Oslo", ["Oslo"], 1),
        ("to Oslo", ["OSL"], 1),
    ],
)
def test_truth_without_offsets_is_located_or_left_out(text, values, unlocated):
    view = entity_view(text, [Annotation("city", value) for value in values], found(text, "Oslo"))
    assert view.unlocated == unlocated
    assert [one.report.rows["city"]["support"] for one in view.entities.values()] == [len(values)][unlocated:]


def test_a_wrong_value_is_right_for_rasa_but_counted():
    text = "to NYC at noon"
    new_york = Annotation("city", literal="NYC", canonical="New York", start=3, end=6)
    noon = found(text, "noon", "time", extractor="DucklingEntityExtractor")
    summary = entity_view(text, [new_york], found(text, "NYC", value="NYC"), noon).summary()
    assert summary["entities"] == {"CRF": {"accuracy": 1, "f1": 1, "precision": 1}}
    assert summary["value_mismatches"] == 1
    assert entity_view(text, [new_york], found(text, "NYC", value="New York")).value_mismatches == 0


def test_a_chain_is_named_as_the_truth_names_it():
    view = entity_view(
        "to Oslo", [Annotation("eTo", "Oslo")], found("to Oslo", "Oslo", "eTo:eCity", extractor=None)
    )
    assert view.summary()["entities"]["EntityExtractor"]["f1"] == 1


def test_an_extractors_name_cannot_take_another_files_place(tmp_path):
    entities = [found("Oslo", "Oslo", extractor=name) for name in ("my/Extractor", "intent")]
    view = entity_view("Oslo", [Annotation("city", "Oslo")], *entities)
    paths = write_rasa_files(view, tmp_path, RasaFileOptions(plot=False))
    assert {path.name for path in paths} == {"my_Extractor_report.json", "intent__report.json"}


@pytest.mark.filterwarnings("error")
def test_any_label_can_be_drawn(tmp_path):
    pairs = [(Case("t", name), Prediction("t", "订票", 0.5)) for name in (r"$\nope{$", "订票", "x" * 300)]
    pictures = [
        p for p in write_rasa_files(rasa_view(pairs), tmp_path, RasaFileOptions()) if p.suffix == ".png"
    ]
    assert [path.read_bytes()[:4] for path in pictures] == [b"\x89PNG"] * 2
