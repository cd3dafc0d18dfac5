import shutil
from pathlib import Path

import pytest

from mtt_tui.engines import training
from mtt_tui.experiments.sampling import kept_blocks
from mtt_tui.formats.stories.load import count_blocks
from mtt_tui.model.errors import EngineError
from tests.experiments.project import latest, read_json
from tests.paths import REPO

CONFIGS = "configs/memory.yml", "configs/classifier.yml"
STORIES = "tests/test_stories.yml"
LIGHT_POLICIES = """recipe: default.v1
language: en
policies: [{name: MemoizationPolicy, max_history: 5}, {name: RulePolicy}]
"""


@pytest.fixture(autouse=True)
def bot(isolated):
    shutil.copytree(REPO / "sample_data/bikeshop", Path(), dirs_exist_ok=True)


@pytest.fixture
def train(mtt):
    def call(*more, configs=CONFIGS, runs=1, percentages=(0, 70)):
        sizes = "--runs", runs, "--percentages", *percentages
        files = "-c", *configs, "-d", "domain.yml", "-s", "data", "--out", "cmp"
        return mtt("train", "core", *files, *sizes, "--jobs", 1, *more)

    return call


@pytest.fixture
def evaluate(mtt):
    flags = "--stories", STORIES, "--out", "results", "--evaluate-model-directory", "--jobs", 1
    return lambda *more: mtt("test", "core", "-m", "cmp", *flags, *more)


@pytest.fixture
def trainings(monkeypatch):
    """The config and the stories of each training. A config in `.broken` fails."""
    real = training.train_core

    class Calls(list):
        broken = ()

    def spy(pipeline, bot, *rest):
        calls.append((pipeline.name, {each.name for each in (*bot.stories.stories, *bot.stories.rules)}))
        if pipeline.name in calls.broken:
            raise EngineError("No such policy: Ted.")
        return real(pipeline, bot, *rest)

    calls = Calls()
    monkeypatch.setattr(training, "train_core", spy)
    return calls


def models():
    return {path.as_posix(): path.read_bytes() for path in Path("cmp").glob("run_*/*")}


def passing(mtt, model):
    return mtt("test", "core", "-m", model, "-s", STORIES, "--no-plot", "--json").json["transactions"][
        "passed"
    ]


def test_the_two_commands_give_rasas_files_in_numeric_order(train, evaluate, mtt):
    assert train(runs=2, percentages=(25, 0, 95, 5)).status == 0
    count, order = count_blocks(Path("data")), (0, 5, 25, 95)
    sizes = [count - round(count * each / 100) for each in order]
    assert read_json("cmp/num_stories.json") == sizes and len(models()) == 16
    done = evaluate()
    assert done.status == 0 and "paired sign test" in done.out and "built-in baseline" in done.out
    assert mtt("report").out == done.out
    assert [point.train_size for point in latest().curves["memory"]] == sizes[::-1]
    assert Path("results/core_model_comparison_graph.pdf").read_bytes().startswith(b"%PDF")
    results, cell = read_json("results/results.json"), latest().cells[0]
    assert mtt("report", cell.run_folder, "--json").json["pass_rate"] == cell.score
    alone = [passing(mtt, f"cmp/run_2/memory__percentage__{each}.mtt-dialogue") for each in order]
    assert results["memory"][1] == alone and alone[0] > alone[-1]


def test_subsets_are_nested_shared_by_the_configs_and_drawn_anew_for_each_run(train, trainings):
    train(runs=2, percentages=(25, 70))
    sets = [names for config, names in trainings if config == "memory"]
    assert sets == [names for config, names in trainings if config == "classifier"]
    assert sets[0] > sets[1] and sets[2] > sets[3] and sets[0] != sets[2]


@pytest.mark.parametrize(("percentage", "size"), [(0, 4), (5, 4), (50, 2), (99, 1)])
def test_no_percentage_drops_everything(percentage, size):
    assert len(kept_blocks(4, percentage, seed=1)) == size


def test_the_same_command_trains_only_what_is_missing(train, trainings):
    train()
    before = models()
    Path("cmp/run_1/memory__percentage__70.mtt-dialogue").unlink()
    trainings.clear()
    assert "Trained 1 model, and kept 3" in train().err
    assert len(trainings) == 1 and models() == before


@pytest.mark.parametrize("change", [("--random-seed", 7), ("--percentages", 0, 50)])
def test_other_models_are_never_replaced_unasked(train, change):
    train()
    before = models()
    refused = train(*change)
    assert refused.status == 2 and "--force" in refused.err and models() == before
    assert train(*change, "--force").status == 0
    assert len(models()) == 4 and models() != before


def test_a_config_that_fails_has_its_reason_and_null(train, evaluate, trainings, mtt):
    trainings.broken = ("memory",)
    failed = train()
    assert failed.status == 3 and "memory failed for 2 models: No such policy: Ted." in failed.err
    done = evaluate("--no-plot")
    assert done.status == 3 and "No such policy: Ted." in done.out and "no winner" in done.out
    assert read_json("results/results.json")["memory"] == [[None, None]]
    trainings.broken = ()
    train()
    assert mtt("resume", "--jobs", 1).status == 0
    assert None not in read_json("results/results.json")["memory"][0]


def test_a_folder_as_rasa_leaves_it(train, evaluate, mtt):
    train(percentages=(5, 25))
    sizes = read_json("cmp/num_stories.json")
    Path("cmp/.mtt-training.json").unlink()
    Path("cmp/num_stories.json").write_text(str(sizes[::-1]))
    evaluate("--no-plot")
    assert {cell.percentage: cell.train_size for cell in latest().cells} == {5: sizes[0], 25: sizes[1]}
    Path("cmp/num_stories.json").unlink()
    Path("cmp/run_1/memory__percentage__5.mtt-dialogue").write_text("damaged")
    done = evaluate("--no-plot")
    assert done.status == 3 and "sizes are percentages" in done.out and "damaged" in done.out
    assert [count is None for count in read_json("results/results.json")["memory"][0]] == [True, False]
    shutil.copy(*(f"cmp/run_1/{config}__percentage__5.mtt-dialogue" for config in ("classifier", "memory")))
    assert "has been replaced" in mtt("resume", "--jobs", 1).out


def test_one_config_trains_one_model_and_several_models_are_compared(mtt):
    def train_one(config):
        return mtt("train", "core", "-c", config, "--fixed-model-name", Path(config).stem)

    files = [Path(train_one(config).out.strip()) for config in CONFIGS]
    assert train_one(CONFIGS[0]).status == 2
    assert mtt("test", "core", "-m", *files, "--jobs", 1).status == 0
    assert read_json("results/results.json") == {file.name: [passing(mtt, file)] for file in files}


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (("--percentages", 100), "from 0 to 99"),
        (("--fixed-model-name", "x"), "named by their configs"),
        (("-d", "absent.yml"), "--domain"),
        (("-c", "light.yml", "--rasa", "absent"), "only Rasa can train"),
    ],
)
def test_bad_input_is_refused_before_any_training(train, flags, words):
    Path("light.yml").write_text(LIGHT_POLICIES)
    refused = train(*flags)
    assert refused.status == 2 and words in refused.err and not Path("cmp").exists()


def test_a_folder_without_models_is_no_result(evaluate):
    refused = evaluate()
    assert refused.status == 2 and "mtt train core" in refused.err and not Path("results").exists()


@pytest.mark.timeout(1200)
def test_real_rasa_beside_the_baseline_and_a_broken_config(train, evaluate, rasa_executable):
    Path("light.yml").write_text(LIGHT_POLICIES)
    Path("broken.yml").write_text(LIGHT_POLICIES.replace("RulePolicy", "NoSuchPolicy"))
    trained = train(
        "--rasa", rasa_executable, "--augmentation", 0, configs=("broken.yml", "light.yml", CONFIGS[0])
    )
    assert trained.status == 3 and "NoSuchPolicy" in trained.err
    assert evaluate("--rasa", rasa_executable, "--no-plot").status == 3
    results = read_json("results/results.json")
    assert results["broken"] == [[None, None]], results
    assert results["light"][0][0] > results["light"][0][1], latest().conclusion
    engines = {rank.config: rank.engine for rank in latest().ranking}
    assert "Rasa" in engines["light"] and "baseline" in engines["memory"]
