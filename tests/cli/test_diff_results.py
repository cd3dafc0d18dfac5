"""`mtt diff` of two folders that `rasa test` wrote."""

import json
from collections import Counter
from pathlib import Path

import pytest

from mtt_tui.reports.diff import mcnemar

TRUTH = {"hi": "greet", "yo": "greet", "bye": "leave", "ciao": "leave", "later": "leave"}


def write(path, content):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(content if isinstance(content, str) else json.dumps(content))


def report(sizes, accuracy):
    row = {"precision": accuracy, "recall": accuracy, "f1-score": accuracy}
    averages = {
        f"{kind} avg": row | {"support": sum(sizes.values())} for kind in ("micro", "macro", "weighted")
    }
    return (
        {label: row | {"support": size} for label, size in sizes.items()} | averages | {"accuracy": accuracy}
    )


def intents(folder, wrong, *, truth=TRUTH, successes=True, errors=True):
    """As Rasa does, this writes no empty list."""
    write(f"{folder}/intent_report.json", report(Counter(truth.values()), 1 - len(wrong) / len(truth)))
    for name, wanted, failing in (("errors", errors, True), ("successes", successes, False)):
        entries = [
            {"text": text, "intent": intent, "intent_prediction": {"name": wrong.get(text, intent)}}
            for text, intent in truth.items()
            if (text in wrong) == failing
        ]
        if wanted and entries:
            write(f"{folder}/intent_{name}.json", entries)


def stories(folder, failed, passed):
    total = len(failed) + len(passed)
    write(f"{folder}/story_report.json", {"conversation_accuracy": {"correct": len(passed), "total": total}})
    for name, chosen, comment in (("failed", failed, "  # predicted: utter_b"), ("successful", passed, "")):
        told = (
            f"- story: {n} ({folder}/test_a.yml)\n  steps:\n  - action: utter_a{comment}\n" for n in chosen
        )
        write(f"{folder}/{name}_test_stories.yml", f"stories:\n{''.join(told)}" if chosen else "# None")


def compared(mtt, part):
    outcome = mtt("diff", "a", "b", "--json")
    whole = outcome.json
    return outcome.status, whole["parts"][part], " ".join(whole["caveats"])


def texts(part):
    return {group: [case["text"] for case in cases] for group, cases in part["cases"].items() if cases}


def test_with_successes_every_case_is_paired(mtt):
    intents("a", {"hi": "leave", "yo": "leave", "bye": "greet"})
    intents("b", {"bye": "other", "ciao": "greet"})
    status, part, caveats = compared(mtt, "intents")
    assert texts(part) == {"fixed": ["hi", "yo"], "regressed": ["ciao"], "changed": ["bye"]}
    assert (status, part["paired"], part["p_value"], caveats) == (1, 5, mcnemar(2, 1), "")
    shown = mtt("diff", "a", "b").out
    assert "40.0% → 60.0%" in shown
    assert "Intents: 2 fixed, 1 regressed: this could be chance" in shown


def test_without_successes_nothing_is_called_fixed_or_regressed(mtt):
    intents("a", {"hi": "leave"}, successes=False)
    intents("b", {"ciao": "greet"}, successes=False)
    status, part, caveats = compared(mtt, "intents")
    assert texts(part) == {"no_longer_failing": ["hi"], "newly_failing": ["ciao"]}
    assert [part[key] for key in ("fixed", "regressed", "paired", "p_value")] == [None] * 4
    assert status == 1
    assert "--successes" in caveats
    assert "p =" not in mtt("diff", "a", "b").out


def test_a_removed_failure_is_no_fix_and_a_new_one_no_regression(mtt):
    intents("a", {"hi": "leave"})
    intents("b", {"new": "greet"}, truth={**{t: i for t, i in TRUTH.items() if t != "hi"}, "new": "leave"})
    status, part, caveats = compared(mtt, "intents")
    assert (status, texts(part)) == (0, {"added": ["new"], "removed": ["hi"]})
    assert "test data differ" in caveats


def test_errors_that_an_earlier_test_left_are_not_read(mtt):
    intents("a", {"hi": "leave"})
    intents("b", {"hi": "leave", "yo": "leave"})
    intents("b", {})
    status, part, caveats = compared(mtt, "intents")
    assert (status, texts(part)) == (0, {"fixed": ["hi"]})
    assert "B's intent_errors.json does not fit its report" in caveats


def test_unlisted_failures_are_no_success(mtt):
    intents("a", {})
    intents("b", {"hi": "leave"}, errors=False)
    status, part, caveats = compared(mtt, "intents")
    assert (status, part["regressed"], part["figures"]["after"]["accuracy"]) == (3, None, 0.8)
    assert "--no-errors" in caveats


def test_stories_pair_by_name_and_fail_with_any_path(mtt):
    stories("a", ["one"], ["two", "two", "three"])
    stories("b", ["two"], ["one", "two", "three"])
    status, part, _ = compared(mtt, "stories")
    assert (status, part["paired"], texts(part)) == (1, 3, {"fixed": ["one"], "regressed": ["two"]})
    assert "utter_b instead of utter_a" in mtt("diff", "a", "b").out


def test_one_extractor_is_compared_with_its_successor(mtt):
    def entry(text, wanted, found):
        mention = {"start": 0, "end": 2, "entity": "word"}
        return {"text": text, "entities": [mention] * wanted, "predicted_entities": [mention] * found}

    for folder, extractor, errors, successes in (
        ("a", "CRF", [entry("hi", 1, 0)], [entry("yo", 1, 1)]),
        ("b", "DIET", [entry("bye", 0, 1)], [entry("hi", 1, 1), entry("yo", 1, 1)]),
    ):
        intents(folder, {})
        write(f"{folder}/{extractor}_report.json", report({"word": 2}, 0.5))
        write(f"{folder}/{extractor}_errors.json", errors)
        write(f"{folder}/{extractor}_successes.json", successes)
    _, part, _ = compared(mtt, "entities (CRF, then DIET)")
    assert (part["paired"], texts(part)) == (5, {"fixed": ["hi"], "regressed": ["bye"]})


@pytest.mark.parametrize(
    ("name", "content"),
    [("report", "{"), ("report", '{"accuracy": "high"}'), ("report", "[1]"), ("errors", '[{"text": 1}]')],
)
def test_a_broken_file_is_named(mtt, name, content):
    intents("a", {"hi": "leave"})
    intents("b", {"hi": "leave"})
    write(f"b/intent_{name}.json", content)
    outcome = mtt("diff", "a", "b")
    assert outcome.status == 2
    assert f"b/intent_{name}.json" in outcome.err


def test_folders_with_nothing_in_common_are_refused(mtt):
    intents("a", {})
    stories("b", [], ["one"])
    intents("c", {}, truth={"x": "greet"})
    assert "A has intents, and B has stories" in mtt("diff", "a", "b").err
    assert mtt("diff", "a", "c").status == 2


def test_a_run_and_a_folder_are_refused_with_a_remedy_that_works(mtt):
    examples = "- intent: greet\n  examples: |\n    - hi\n- intent: leave\n  examples: |\n    - bye\n"
    write("data/nlu.yml", f"nlu:\n{examples}")
    intents("a", {"hi": "leave"})
    assert mtt("test", "nlu", "--successes", "--no-plot", "--out", "b").status == 0
    refused = mtt("diff", "a", "latest")
    assert refused.status == 2
    assert "--successes --out" in refused.err
    assert compared(mtt, "intents")[1]["fixed"] == 1


def test_rasas_own_folders(mtt, shared):
    folder = shared / "rasa/ferry/expected"
    whole = mtt("diff", folder / "test", folder / "test_core", "--json").json
    assert (whole["fixed"], whole["regressed"]) == (2, 1)
    assert "test data differ for stories" in " ".join(whole["caveats"])
    same = mtt("diff", *[folder / "test_nlu_heldout"] * 2, "--json").json
    assert [part["paired"] for part in same["parts"].values()] == [23, 3, 23, 23]
    assert same["caveats"] == []
