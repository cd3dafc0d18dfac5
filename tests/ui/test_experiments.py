import shutil
from pathlib import Path

import pytest

from tests.paths import SAMPLE
from tests.ui.driver import using


@pytest.fixture
def project():
    return Path(shutil.copy(SAMPLE / "project.trsx", "."))


async def test_cross_validating_and_triaging_the_pooled_run(project):
    async with using(truth=project) as user:
        await user.press(":split")
        await user.sees("cross-validate")
        await user.press("c", "1", "enter")
        await user.sees("from 2 up")
        await user.press("backspace", "2", "enter")
        await user.sees("finished", "all folds, pooled", "mean of the folds", seconds=90)
        await user.press("home", "enter")
        await user.sees("166 cases", "Causes")
        await user.press("enter", "end")
        await user.sees("fold ")
        await user.press("b", "b", "b", "h")
        await user.sees("folds", "finished")
        await user.press("enter")
        await user.sees("all folds, pooled")


async def test_comparing_shows_the_ranking_and_curves(project):
    Path("configs").mkdir()
    for name in ("one", "two"):
        Path(f"configs/{name}.yml").write_text("engine: local\n")
    async with using((160, 48), truth=project) as user:
        await user.press(":split")
        await user.sees("compare pipelines")
        await user.press("p", "tab", "1", "tab", *"0 50", "enter")
        await user.sees("finished", "A one", "B two", "training size", "*", seconds=90)
        await user.press("enter")
        await user.sees("Causes")


async def test_splitting_and_writing_rasa_reports(project):
    async with using(truth=project) as user:
        await user.press(":split")
        await user.sees("split it")
        await user.press("s", "enter")
        await user.sees("for training and")
        await user.press("enter")
        await user.sees("─ train_test_split/project_split.trsx", "[x] Excluded only")
        await user.press(":split")
        await user.sees("test it")
        await user.press("t", "enter")
        await user.sees("project_split.trsx", "59 cases · finished", seconds=90)
    assert list(Path("train_test_split").glob("*.trsx"))
    assert Path("results/intent_report.json").exists()
