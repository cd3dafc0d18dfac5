from pathlib import Path

import pytest

from tests.engines.rasa.fixtures import LIGHT_BOT
from tests.experiments.project import FLIGHTS, latest, local_config, read_json

pytestmark = pytest.mark.timeout(900)

LIGHT = LIGHT_BOT / "config.yml"


def test_cross_validation(cross_validate, rasa_executable):
    done = cross_validate(FLIGHTS, "-c", LIGHT, "-f", 2, "--rasa", rasa_executable, "--json")
    assert done.status == 0, done.err
    assert "Rasa" in done.json["engines"]["nlu"]
    assert done.json["experiment"]["pooled"]["intent_accuracy"] > 0.5
    assert read_json("results/CRFEntityExtractor_report.json")["micro avg"]["f1-score"] > 0.5


def test_a_comparison_with_the_baseline_and_a_broken_config(mtt, rasa_executable):
    Path("broken.yml").write_text(LIGHT.read_text().replace("WhitespaceTokenizer", "NoSuchTokenizer"))
    configs = "broken.yml", LIGHT, local_config("baseline")
    flags = "-r", 1, "-p", 0, "--jobs", 2, "--no-plot", "--rasa", rasa_executable
    assert mtt("test", "nlu", "-u", FLIGHTS, "-c", *configs, *flags).status == 3
    broken, light, baseline = latest().cells
    assert "NoSuchTokenizer" in broken.reason
    assert "Rasa" in light.engine and light.score > 0.5
    assert "baseline" in baseline.engine and baseline.score > 0.5
