from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.yaml_writer import rasa_training_data
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon


def read_back(dataset):
    path = Path("written.yml")
    path.write_text(rasa_training_data(dataset))
    return load_dataset(path)


def test_a_truth_tables_entities_are_found_in_the_words():
    entities = (
        Annotation("city.origin", "oslo"),
        Annotation("city", literal="NYC", canonical="New York"),
        Annotation("date", {"day": 4}),
    )
    dataset = Dataset(Path("truth.tsv"), "tsv", (Case("Oslo to NYC soon", "book", entities),))
    (case,) = read_back(dataset).cases
    found = [(entity.label, entity.literal, entity.canonical) for entity in case.entities]
    assert found == [("city.origin", "Oslo", None), ("city", "NYC", "New York")]


def test_a_trsx_gives_lookups_and_synonyms_but_no_excluded_sample():
    cases = (Case("to NYC", "book", ()), Case("held", "book", (), excluded=True))
    lexicon = Lexicon({"eCity": {"NYC": "New York", "Oslo": "Oslo"}})
    back = read_back(Dataset(Path("project.trsx"), "trsx", cases, lexicon))
    assert [case.text for case in back.cases] == ["to NYC"]
    assert back.lexicon == Lexicon(synonyms={"NYC": "New York"}, lookups={"eCity": ("NYC", "Oslo")})


def test_part_of_the_data_keeps_the_lexicon_and_a_response_for_each_retrieval_intent():
    """RasaHQ/rasa#10524"""
    Path("nlu.yml").write_text(
        "nlu:\n- intent: faq/pets\n  examples: |\n    - my [pup](pet:dog)\n    - a cat\n"
        "- intent: faq/food\n  examples: |\n    - a meal\n"
        "- lookup: city\n  examples: |\n    - Oslo\n    - Lima\n- regex: code\n  examples: |\n    - \\d+\n"
        "responses:\n  utter_faq/pets:\n  - text: Welcome.\n"
    )
    whole = load_dataset(Path("nlu.yml"))
    back = read_back(replace(whole, cases=whole.cases[1:]))
    assert back.lexicon == Lexicon({}, {}, {"pup": "dog"}, {"city": ("Oslo", "Lima")}, {"code": ("\\d+",)})
    assert back.responses == {
        "utter_faq/food": [{"text": "faq/food"}],
        "utter_faq/pets": [{"text": "Welcome."}],
    }


def test_broken_responses_do_not_stop_a_folder_being_read():
    Path("nlu.yml").write_text("nlu:\n- intent: greet\n  examples: |\n    - hi\n")
    Path("domain.yml").write_text("responses:\n  utter_greet: [\n")
    dataset = load_dataset(Path())
    assert len(dataset.cases) == 1
    assert [(problem.level, problem.path) for problem in dataset.problems] == [("warning", "domain.yml")]
