from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.experiments.project import FLIGHTS, latest, nlu_file, read_json

RASA_CONFIG = "language: en\npipeline:\n- name: WhitespaceTokenizer\n"


def one_wrong_in_the_smaller_fold(config, texts):
    return texts[:1] if len(texts) == 2 else ()


def test_fold_mean_and_pooled_figure_are_labelled_and_agree_everywhere(cross_validate, trainer, mtt):
    # https://github.com/RasaHQ/rasa/issues/7454
    trainer.wrong = one_wrong_in_the_smaller_fold
    done = cross_validate(nlu_file(book=3, cancel=2), "-f", 2)
    assert done.status == 0
    assert "Intent accuracy: fold mean 75.0% (sd 25.0), pooled 80.0%." in done.out
    overview = read_json(latest().pooled_run / "overview.json")
    assert overview["experiment"]["fold_mean"]["intent_accuracy"] == 0.75
    assert overview["experiment"]["pooled"]["intent_accuracy"] == overview["intent"]["accuracy"] == 0.8
    assert read_json("results/intent_report.json")["accuracy"] == 0.8
    assert mtt("report", "--json").json == overview


def test_each_row_names_its_fold(cross_validate, trainer):
    trainer.wrong = one_wrong_in_the_smaller_fold
    cross_validate(nlu_file(book=3, cancel=2), "-f", 2)
    tested_in = {text: f"fold {n}" for n, (_, _, texts) in enumerate(trainer.calls, 1) for text in texts}
    run = latest().pooled_run
    assert {row["transcription"]: row["fold"] for row in read_json(run / "out.json")["cases"]} == tested_in
    for name in ("results.tsv", "results.nuanscored.tsv"):
        head, *rows = (line.split("\t") for line in (run / name).read_text().splitlines())
        assert {row[3]: row[head.index("fold")] for row in rows} == tested_in
    (error,) = read_json("results/intent_errors.json")
    assert error["fold"] == tested_in[error["text"]]


def test_every_fold_trains_with_the_lookups_synonyms_and_regexes_also_after_a_resume(
    cross_validate, trainer, mtt
):
    # https://github.com/RasaHQ/rasa/pull/10524
    lexicon = (
        "- lookup: city\n  examples: |\n    - Oslo\n    - Lima\n"
        "- synonym: Oslo\n  examples: |\n    - Christiania\n"
        "- regex: code\n  examples: |\n    - [A-Z]{3}\n"
    )
    data = nlu_file(lexicon, book=4, cancel=4)
    whole = load_dataset(Path(data))
    trainer.fails = lambda config: len(trainer.calls) == 2
    assert cross_validate(data, "-f", 2).status == 3
    assert latest().pooled_run is None
    Path(data).unlink()
    assert mtt("resume").status == 0
    assert whole.lexicon.lookups == {"city": ("Oslo", "Lima")}
    assert [training.lexicon for _, training, _ in trainer.calls] == [whole.lexicon] * 3
    assert trainer.calls[2] == trainer.calls[1]
    assert read_json("results/intent_report.json")["accuracy"] == 1


def test_a_fold_with_a_missing_answer_is_done_again(cross_validate, trainer, mtt):
    trainer.silent = lambda config, texts: texts[:1] if len(trainer.calls) == 1 else ()
    first = cross_validate(nlu_file(book=4, cancel=4), "-f", 2, "--json")
    assert (first.status, first.json["transactions"]["server_failed"]) == (3, 1)
    second = mtt("resume", first.json["run"], "--json")
    assert (second.status, second.json["transactions"]["passed"], len(trainer.calls)) == (0, 8, 3)


def test_rare_intents_are_named(cross_validate, trainer):
    done = cross_validate(nlu_file(book=3, cancel=3, thanks=2), "-f", 3)
    assert "Left out 1 intent with fewer than 3 different examples: thanks (2)." in done.out


def test_excluded_samples_are_never_trained_on(cross_validate, trainer):
    assert "excluded samples" in cross_validate(FLIGHTS).out
    assert len(trainer.calls) == 5
    assert not any(case.excluded for _, data, _ in trainer.calls for case in data.cases)


def test_in_training_is_about_the_cases_own_fold(cross_validate, trainer):
    twins = "- intent: hello\n  examples: |\n    - hello there\n    - Hello there!\n    - hi\n"
    cross_validate(nlu_file(twins, book=4), "-f", 2)
    rows = read_json(latest().pooled_run / "out.json")["cases"]
    assert [row["in_training"] for row in rows] == [False] * 7


def test_the_seed_decides_the_folds(cross_validate, trainer):
    data = nlu_file(book=9, cancel=9)
    for seed in ((), (), ("--random-seed", 0)):
        cross_validate(data, "-f", 2, *seed)
    first, again, other = (texts for _, _, texts in trainer.calls[::2])
    assert first == again != other


def test_it_stands_for_its_pooled_run_in_gates_and_diffs(cross_validate, trainer, mtt):
    data = nlu_file(book=3, cancel=2)
    assert cross_validate(data, "-f", 2, "--fail-under", "intent.accuracy=0.9").status == 0
    trainer.wrong = one_wrong_in_the_smaller_fold
    assert cross_validate(data, "-f", 2, "--baseline", "latest").status == 1
    assert mtt("diff", "previous", "latest", "--json").json["regressed"] == 1
    assert mtt("report", "--fail-under", "intent.accuracy=0.9").status == 1
    assert "book" in mtt("report", "--by", "intent").out


def test_a_rasa_project_is_never_given_the_baseline_unasked(cross_validate, trainer, monkeypatch):
    monkeypatch.setenv("PATH", "")
    Path("config.yml").write_text(RASA_CONFIG)
    data = nlu_file(book=5, cancel=5)
    for flags, words in (
        ((), "only Rasa can train"),
        (("-c", "config.yml", "--nlu-engine", "local"), "stand in"),
    ):
        refused = cross_validate(data, *flags)
        assert refused.status == 2 and words in refused.err
    assert not trainer.calls
    assert cross_validate(data, "--nlu-engine", "local").status == 0


@pytest.mark.parametrize(
    ("counts", "flags", "words"),
    [
        ({"book": 9}, (), "only one intent"),
        ({"book": 2, "cancel": 2}, ("-f", 5), "more folds (5) than examples (4)"),
        ({"book": 5, "cancel": 5}, ("-f", 1), "at least 2 folds"),
        ({"book": 5, "cancel": 5}, ("--nlu-engine", "mix"), "cannot train"),
        ({"book": 5, "cancel": 5}, ("--limit", 3), "Leave out --limit"),
    ],
)
def test_bad_input_is_refused_before_any_folder_is_made(cross_validate, counts, flags, words):
    refused = cross_validate(nlu_file(**counts), *flags)
    assert refused.status == 2 and words in refused.err
    assert not Path(".mtt").exists()


def test_a_newer_or_damaged_experiment_is_refused(cross_validate, trainer, mtt):
    cross_validate(nlu_file(book=5, cancel=5))
    manifest = latest().folder / "experiment.json"
    manifest.write_text(manifest.read_text().replace('"format":1', '"format":2'))
    assert "Upgrade mtt" in mtt("resume").err
    manifest.write_text("{")
    assert "damaged" in mtt("report", manifest.parent).err
