"""What the start screen offers beside a run: the work of `mtt test nlu` and `mtt data split`."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path

from textual.app import App

from mtt_tui.config.options import RunOptions
from mtt_tui.experiments.jobs import Comparison, CrossValidation
from mtt_tui.experiments.manifest import DEFAULT_SEED, ExperimentRequest
from mtt_tui.experiments.split import split_data
from mtt_tui.formats.reading import read_as
from mtt_tui.model.errors import InputError
from mtt_tui.reports.rasa.files import RasaFileOptions
from mtt_tui.text.display import shown_path
from mtt_tui.ui.screens.dialogs import MenuDialog, MessageDialog
from mtt_tui.ui.screens.form import Field, Form
from mtt_tui.workflows.evaluate import EvaluateNlu
from mtt_tui.workflows.job import Job
from mtt_tui.workflows.preview import in_force
from mtt_tui.workflows.run import NewRun

_MENU = {
    "c": "cross-validate: train and test on folds of this file",
    "p": "compare pipelines: learning curves and a ranking",
    "s": "split it into a training and a test file",
    "t": "test it, and write Rasa's report files",
}
_IF_ALL_LEARNED = (
    "The model learns from every sample, so none is left to test it",
    {
        "s": "hold a fifth of them out, in a copy, and test on those",
        "c": "cross-validate: each sample is tested by a model that never saw it",
        "r": "run anyway, which measures memory only",
    },
)
_SEED = Field("seed", str(DEFAULT_SEED), "The same seed gives the same splits.")
_RESULTS = Field("results", "results", "The folder for Rasa's report files.", path=True)
_CONFIG_HINT = "A local config, or a Rasa config.yml, which your own Rasa trains."


async def choose_evaluation(
    app: App[None], options: RunOptions, on_split: Callable[[Path], None], *, is_all_learned: bool = False
) -> Job | None:
    """The job to start, if one was chosen. A split is done at once, and `on_split` gets its test file.

    `is_all_learned` asks in place of a run whose every case is a training sample.
    """
    assert options.truth
    data = options.truth
    # The start screen's other choices are about a run, and mean nothing to an experiment.
    shared = replace(options, mode=None, excluded_only=None, train=None, model=None, out=None)
    request = ExperimentRequest(data, options=shared)
    menu = MenuDialog(*(_IF_ALL_LEARNED if is_all_learned else (f"Evaluate {data.name}", _MENU)))
    match await app.push_screen_wait(menu):
        case "r":
            return NewRun(options)
        case "c":
            return await app.push_screen_wait(_cross_validation_form(request))
        case "p":
            return await app.push_screen_wait(_comparison_form(request))
        case "t":
            form = Form(
                "Test", [_RESULTS], lambda t: EvaluateNlu(options, RasaFileOptions(), _folder(t["results"]))
            )
            return await app.push_screen_wait(form)
        case "s":
            with read_as(in_force(options)[0]):
                if test := await _split(app, data):
                    on_split(test)
    return None


def _cross_validation_form(request: ExperimentRequest) -> Form[Job]:
    def job(typed: dict[str, str]) -> Job:
        folds, configs = _whole(typed["folds"], "folds", 2), _paths(typed["config"])
        return CrossValidation(
            replace(request, configs=configs, folds=folds, seed=_whole(typed["seed"], "seed"))
        )

    fields = [
        Field("folds", str(request.folds), "Intents with fewer samples than this are left out."),
        Field("config", "", _CONFIG_HINT, "config.yml if there is one, else the baseline", path=True),
        _SEED,
    ]
    return Form("Cross-validate", fields, job)


def _comparison_form(request: ExperimentRequest) -> Form[Job]:
    def job(typed: dict[str, str]) -> Job:
        if not (configs := _paths(typed["configs"])):
            raise InputError("Name a folder of configs, or two or more files.")
        shares = tuple(_whole(word, "left out %") for word in typed["left out %"].replace(",", " ").split())
        runs, seed = _whole(typed["runs"], "runs", 1), _whole(typed["seed"], "seed")
        return Comparison(replace(request, configs=configs, runs=runs, percentages=shares or (0,), seed=seed))

    folder = next((p for p in (request.data.parent / "configs", Path("configs")) if p.is_dir()), None)
    fields = [
        Field(
            "configs",
            shown_path(folder) if folder else "",
            f"A folder, or files with commas between. {_CONFIG_HINT}",
            path=True,
        ),
        Field("runs", str(request.runs), "Each run draws another test set."),
        Field("left out %", " ".join(map(str, request.percentages)), "One point of the curves for each."),
        _SEED,
    ]
    return Form("Compare pipelines", fields, job)


async def _split(app: App[None], data: Path) -> Path | None:
    def settings(typed: dict[str, str]) -> tuple[float, int, Path]:
        return (
            _whole(typed["training %"], "training %", 1) / 100,
            _whole(typed["seed"], "seed"),
            _folder(typed["into"]),
        )

    fields = [
        Field("training %", "80", "The rest is for testing."),
        Field("into", _unused_folder("train_test_split"), "The folder for the two files.", path=True),
        _SEED,
    ]
    if not (chosen := await app.push_screen_wait(Form("Split", fields, settings))):
        return None
    try:
        result = await asyncio.to_thread(split_data, data, *chosen)
    except InputError as error:
        await app.push_screen_wait(MessageDialog("Cannot split", str(error)))
        return None
    said = [f"{result.train:,} for training and {result.test:,} for testing.", *result.notes, ""]
    await app.push_screen_wait(MessageDialog("Split", "\n".join([*said, *map(shown_path, result.files)])))
    return next((file for file in result.files if file.stem == "test_data"), result.files[0])


def _unused_folder(stem: str) -> str:
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not Path(name).exists())


def _whole(text: str, name: str, least: int = 0) -> int:
    if not text.isdecimal() or len(text) > 18 or int(text) < least:
        raise InputError(f"{name} must be a whole number from {least} up.")
    return int(text)


def _paths(text: str) -> tuple[Path, ...]:
    return tuple(Path(part.strip()).expanduser() for part in text.split(",") if part.strip())


def _folder(text: str) -> Path:
    if not text:
        raise InputError("Name a folder.")
    return Path(text).expanduser()
