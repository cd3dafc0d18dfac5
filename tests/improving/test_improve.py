"""`mtt improve`: what it ranks, what it says, and what it saves."""

import json
import tomllib
from pathlib import Path

import pytest

import mtt_tui
from mtt_tui.fixes.set_up_files import with_pipeline_of
from mtt_tui.formats.load import load_dataset
from tests.improving.conftest import WORDS, samples, write

LEARNER = ("--train", "train.csv", "--nlu-engine", "learner")


def by_kind(done):
    return {option["kind"]: option for option in done.json["options"]}


def reasons(done):
    return {each["kind"]: each["reason"] for each in done.json["not_tried"]}


def recorded(mtt, rows):
    Path("log.csv").write_text("\n".join(["text,intent,predicted,confidence", *rows]))
    mtt("run", "log.csv")


def test_options_come_best_first_and_nothing_is_changed(mtt, traffic):
    mtt("run", traffic, "--train", "train.csv")
    before = Path("train.csv").read_text()
    done = mtt("improve", "--json")
    assert "up to 14 trainings (built-in baseline), no cost" in done.err
    found, added = done.json, by_kind(done)["add_cases"]
    assert (found["format"], found["metric"], found["now"]) == (1, "pass_rate", 0.5)
    assert (added["expected"], added["fixed"], added["broken"], added["verdict"]) == (1, 30, 0, "better")
    assert added["low"] < 1 and added["scope"]["out_of_scope_recall"] == {"now": 0, "expected": 1}
    assert "may add little: 50.0% with none, 100.0% with half" in added["details"][-1]
    assert found["options"][0]["expected"] == max(option["expected"] for option in found["options"])
    assert reasons(done).keys() == {"settle_conflicts", "drop_suspects", "pipeline"}
    assert (done.status, Path("train.csv").read_text(), Path("mtt.toml").exists()) == (0, before, False)


def test_applying_adds_four_fifths_and_the_next_run_is_judged_on_the_rest(mtt, bench, traffic):
    mtt("run", traffic, *LEARNER)
    truth = traffic.read_text()
    assert "Saved train.csv" in mtt("improve", "--apply", "add_cases").out
    assert (len(load_dataset(Path("train.csv")).cases), traffic.read_text()) == (30 + 48, truth)
    assert Path(".mtt/backups/train.csv.1.bak").is_file()
    summary = mtt("run", traffic, *LEARNER, "--json").json
    assert (summary["after_fix"]["untouched"]["count"], summary["after_fix"]["untouched"]["fixed"]) == (12, 6)
    again = mtt("improve", "--json").json
    assert (again["cases"], again["notes"]) == (12, ["Left out, as they are training samples: 48 cases."])


def test_cases_that_were_learned_since_the_run_judge_no_training(mtt, bench, traffic):
    mtt("run", traffic, *LEARNER)
    assert "Saved train.csv" in mtt("improve", "--apply", "add_cases").out
    again = mtt("improve", "--json")
    assert set(by_kind(again)) <= {"threshold"}
    assert "now holds 48 of these cases" in str(again.json["not_tried"])


def test_what_can_only_be_learned_by_heart_is_no_gain(mtt, bench):
    """Each text is there three times, in three writings, which must stay in one fold."""
    write("train.csv", samples(WORDS))
    texts = [f"{word}{letter} it" for word in WORDS for letter in "xyz"]
    write("truth.csv", [(each, "pay") for text in texts for each in (text, f"{text}?", f"{text}!")])
    mtt("run", "truth.csv", *LEARNER)
    added = by_kind(mtt("improve", "--json"))["add_cases"]
    assert (added["expected"], added["verdict"], added["judged_on"]) == (0, "no_gain", "learner")


def test_a_threshold_needs_no_engine_and_is_saved_with_its_reject_intent(mtt):
    recorded(
        mtt, [*(f"book {n},book,book,0.9" for n in range(30)), *(f"x {n},JUNK,book,0.4" for n in range(30))]
    )
    done = mtt("improve", "--json")
    assert [(each["kind"], each["expected"]) for each in done.json["options"]] == [("threshold", 1)]
    assert "--train FILE" in reasons(done)["add_cases"]
    assert mtt_tui.improve(apply="threshold").summary["applied"]["files"] == [
        str(Path("mtt.toml").absolute())
    ]
    assert tomllib.loads(Path("mtt.toml").read_text()) == {
        "run": {"reject_intent": "JUNK", "threshold": 0.41}
    }
    assert mtt("run", "log.csv", "--json").json["pass_rate"] == 1


def test_a_threshold_is_chosen_without_the_cases_that_judge_it(mtt):
    recorded(mtt, [*(f"book {n},book,book,0.9" for n in range(30)), "junk,oos,book,0.4"])
    (option,) = mtt("improve", "--json").json["options"]
    assert (option["sentence"], option["fixed"], option["verdict"]) == (
        "Reject answers under 0.41",
        0,
        "no_gain",
    )


def test_one_text_many_times_is_one_piece_of_evidence(mtt):
    junk = [f"{text},oos,book,0.4" for text in ("hi", "yo", "ok") for _ in range(20)]
    recorded(mtt, [*(f"book {n},book,book,0.9" for n in range(30)), *junk])
    (option,) = mtt("improve", "--json").json["options"]
    assert (option["fixed"], option["p_value"], option["verdict"]) == (60, 0.25, "no_gain")


def test_the_baseline_stands_in_for_an_engine_that_cannot_be_trained(mtt, bench, traffic):
    mtt("run", traffic, "--train", "train.csv", "--nlu-engine", bench.nlu({}))
    bench.asked()
    done = mtt("improve", "--json")
    added = by_kind(done)["add_cases"]
    assert (done.json["now"], added["now"], done.json["judged_on"]) == (0, 0.5, "built-in baseline")
    assert "judged on the built-in baseline" in done.json["notes"][0] and not bench.asked()


def test_a_wrong_training_label_is_found_and_dropped_with_its_comment_kept(mtt, bench, traffic):
    write("train.csv", [*samples(WORDS), ("reserve a nice seat", "pay")])
    Path("train.csv").write_text(Path("train.csv").read_text() + "# the end\n")
    mtt("run", traffic, *LEARNER)
    (option,) = mtt("improve", "--apply", "drop_suspects", "--json").json["options"]
    assert option["sentence"] == "Drop 1 sample of doubtful intent" and "pay → book" in option["details"][0]
    assert option["mends"] == [{"intent": "pay", "before": "reserve a nice seat", "after": None}]
    assert "nice" not in Path("train.csv").read_text() and Path("train.csv").read_text().endswith(
        "# the end\n"
    )


def test_intents_that_overlap_are_shown_and_are_no_option(mtt, bench, traffic):
    twins = [
        (f"send the {word} {thing}", intent)
        for word in WORDS
        for thing, intent in (("a", "mail"), ("a b", "post"))
    ]
    write(
        "train.csv",
        [
            *samples(WORDS),
            *((text[: -len(" b")] if at % 4 == 1 else text, i) for at, (text, i) in enumerate(twins)),
        ],
    )
    mtt("run", traffic, *LEARNER)
    found = mtt("improve", "--json").json
    assert [each["intents"] for each in found["overlaps"]] == [["mail", "post"]]
    assert all(sample["text"].startswith("send") for sample in found["overlaps"][0]["samples"])


def test_marks_are_settled_as_most_samples_have_them(mtt, bench):
    marked = [(f"{word} trip to oslo", "book", {"city": "oslo"}) for word in WORDS[:5]]
    bench.truth(*marked, *((f"{word} ride to oslo", "book") for word in WORDS[:2]), name="train.tsv")
    truth = bench.truth(("go to oslo", "book", {"city": "oslo"}), ("go home", "book"))
    mtt("run", truth, "--train", "train.tsv", "--nlu-engine", "learner")
    assert "Settle the marks of 2 samples" in mtt("improve", "--apply", "settle_conflicts").out
    assert all(case.entities for case in load_dataset(Path("train.tsv")).cases)


def test_a_named_config_is_tried_and_reaches_the_next_run(mtt, traffic):
    Path("loose.yml").write_text("engine: local\nintents:\n  cost: 0.01\n")
    mtt("run", traffic, "--train", "train.csv")
    assert "Use the config loose.yml" in mtt("improve", "--pipeline", "loose.yml", "--apply", "pipeline").out
    assert "config loose" in mtt("run", traffic, "--train", "train.csv", "--json").json["engines"]["nlu"]
    Path("rasa.yml").write_text("pipeline: []\n")
    assert "not for the run's engine" in mtt("improve", "--pipeline", "rasa.yml").err


def test_a_rasa_config_takes_the_other_pipeline_and_keeps_the_rest():
    own = (
        "language: en\npipeline:\n- name: A\n# off\n\n- name: B\n  x: 1\n\n# Dialogue\npolicies:\n- name: P\n"
    )
    other = "pipeline:\n  - name: C\npolicies: []\n"
    assert (
        with_pipeline_of(own, other)
        == "language: en\npipeline:\n  - name: C\n\n# Dialogue\npolicies:\n- name: P\n"
    )


def test_a_case_that_would_teach_a_mistake_is_not_added(mtt, bench):
    lines = "".join(f"    - {word} trip to [oslo](city)\n" for word in WORDS)
    Path("train.yml").write_text(f"nlu:\n- intent: booking\n  examples: |\n{lines}")
    good = [f"ride {n}\tbooking\t{{}}" for n in range(20)]
    bad = [f"{word} go to oslo\tbooking\t" for word in WORDS]
    bad += [f'{word} capital\tbooking\t{{"city": "oslo"}}' for word in WORDS]
    Path("truth.tsv").write_text("\n".join(["text\tintent\tannotation", *good, *bad, "a slip\tbookign\t{}"]))
    mtt("run", "truth.tsv", "--train", "train.yml", "--nlu-engine", "learner")
    assert "in doubt or partial: 21." in " ".join(mtt("improve", "--apply", "add_cases").out.split())
    assert {case.text.split()[0] for case in load_dataset(Path("train.yml")).cases[10:]} == {"ride"}


@pytest.mark.parametrize("name", ["train.yml", "train.trsx"])
def test_texts_as_people_type_them_reach_the_training_file(mtt, bench, name):
    mtt("convert", "-i", write("train.csv", samples(WORDS)), "-o", name)
    forms = ('" is  it {} ? "', '"{}\nnow , ok"')
    odd = [(f"[a](b) \x01 {word}", "oos") for word in WORDS[:5]]
    write("truth.csv", [*((form.format(word), "oos") for form in forms for word in WORDS), *odd])
    mtt("run", "truth.csv", "--train", name, "--nlu-engine", "learner")
    said = mtt("improve", "--apply", "add_cases").out
    added = load_dataset(Path(name)).cases[30:]
    assert f"Saved {name}." in said and len(added) + said.count("it is left out") == 20
    assert len(added) >= 15 and all(case.text == " ".join(case.text.split()) for case in added)
    assert name == "train.yml" or '<intent name="oos"/>' in Path(name).read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--apply", "vocabulary"), "does not apply to this run"),
        (("--apply", "settle_conflicts"), "No value is marked"),
    ],
)
def test_an_option_with_nothing_to_try_saves_nothing(mtt, bench, traffic, arguments, message):
    mtt("run", traffic, *LEARNER)
    done = mtt("improve", *arguments)
    assert done.status == 2 and message in done.err and not Path(".mtt/backups").exists()


def test_a_run_of_the_training_data_itself_is_refused(mtt, bench, traffic):
    mtt("run", "train.csv", *LEARNER)
    assert "Too few answered cases are new to the model" in mtt("improve").err


def test_a_wordset_is_written_from_a_vocabulary(mtt):
    Path("words.txt").write_text("# drinks\nmocha\n\n  iced   latte \nMocha\n")
    assert mtt("convert", "-i", "words.txt", "--to", "wordset").out.strip() == "words.wordset.json"
    literals = [{"literal": "mocha"}, {"literal": "iced latte"}]
    assert json.loads(Path("words.wordset.json").read_text()) == {"VOCABULARY": literals}
    assert (
        "words.wordset.json:1: this line is no word"
        in mtt("convert", "-i", "words.wordset.json", "--to", "wordset").err
    )
