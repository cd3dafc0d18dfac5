from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from tests.experiments.project import latest, nlu_file, read_json


@pytest.mark.parametrize("percentages", [(50, 25), (25, 50)])
def test_each_percentage_is_of_the_whole_training_set(compare, trainer, percentages):
    # https://github.com/RasaHQ/rasa/issues/6120
    compare(nlu_file(book=125, cancel=125), "-r", 1, "--percentages", *percentages, "--no-plot")
    sizes = [len(data.cases) for config, data, _ in trainer.calls if config == "a"]
    assert sizes == [{50: 100, 25: 150}[each] for each in percentages]
    assert len({texts for _, _, texts in trainer.calls}) == 1
    assert [point.train_size for point in latest().curves["a"]] == [100, 150]
    assert len(load_dataset(Path("results/run_1/25%_exclusion/train/train.yml")).cases) == 150
    assert len(load_dataset(Path("results/run_1/test.yml")).cases) == 50


def test_rasas_files_and_an_ordinary_run_for_each_cell(compare, trainer, mtt):
    trainer.wrong = lambda config, texts: texts[:1] if config == "a" else ()
    done = compare(nlu_file(book=10, cancel=10), "-r", 1, "--percentages", 0)
    assert done.status == 0
    report = read_json("results/run_1/0%_exclusion/a_report/intent_report.json")
    assert read_json("results/results.json") == {"a": [[report["weighted avg"]["f1-score"]]], "b": [[1]]}
    assert Path("results/nlu_model_comparison_graph.pdf").read_bytes().startswith(b"%PDF")
    assert [(rank.config, rank.engine) for rank in latest().ranking] == [("b", "fake b"), ("a", "fake a")]
    assert mtt("report", latest().cells[0].run_folder, "--json").json["transactions"]["failed"] == 1
    assert mtt("report").out == done.out
    assert "no single run" in mtt("diff", "latest", "latest").err


def test_a_config_that_fails_has_a_reason_and_no_score(compare, trainer, mtt):
    trainer.fails = lambda config: config == "a"
    done = compare(nlu_file(book=10, cancel=10), "-r", 2, "--percentages", 0, "--no-plot")
    assert done.status == 3
    assert "a failed in 2 cells: No such component: Diet." in done.out and "no winner" in done.out
    assert read_json("results/results.json") == {"a": [[None], [None]], "b": [[1], [1]]}
    assert [(rank.config, rank.mean, rank.failed) for rank in latest().ranking] == [
        ("b", 1, False),
        ("a", None, True),
    ]
    trainer.fails, trainer.calls = lambda config: False, []
    assert mtt("resume").status == 0
    assert [config for config, _, _ in trainer.calls] == ["a", "a"]


def test_more_runs_of_the_same_few_cases_prove_nothing(compare, trainer):
    trainer.wrong = lambda config, texts: {"book item0", "book item1"} if config == "b" else ()
    done = compare(nlu_file(book=5, cancel=5), "-r", 25, "--percentages", 0, "--no-plot", "--json")
    assert sum(cell.score < 1 for cell in latest().cells) > 6
    lead = done.json["experiment"]["lead"]
    assert (lead["winner"], lead["wins"], lead["p_value"], lead["beyond_noise"]) == ("a", 2, 0.5, False)


def test_a_lead_on_many_cases_is_more_than_noise(compare, trainer):
    trainer.wrong = lambda config, texts: texts[:8] if config == "a" else ()
    done = compare(nlu_file(book=50, cancel=50), "-r", 1, "--percentages", 0, "--no-plot")
    assert "b leads a" in done.out and "is more than noise" in done.out and "p = 0.008" in done.out


@pytest.mark.parametrize(
    ("flags", "words"),
    [(("--percentages", 0, 100), "leaves nothing to train on"), (("--fail-under", "pass_rate=0.5"), "gate")],
)
def test_bad_input_is_refused_before_any_training(compare, trainer, flags, words):
    refused = compare(nlu_file(book=10, cancel=10), *flags)
    assert refused.status == 2 and words in refused.err
    assert not trainer.calls


def test_an_earlier_comparisons_runs_go_and_the_users_files_stay(compare, trainer):
    data = nlu_file(book=10, cancel=10)
    compare(data, "-r", 3, "--percentages", 0, 50, "--no-plot")
    Path("results/run_2/notes.txt").write_text("mine")
    compare(data, "-r", 1, "--percentages", 0, "--no-plot")
    assert sorted(path.as_posix() for path in Path("results").glob("run_*/[!.]*")) == [
        "results/run_1/0%_exclusion",
        "results/run_1/test.yml",
        "results/run_2/notes.txt",
    ]
    assert not Path("results/run_3").exists()
