"""Small data and configs for experiments, and ways to look at what one left behind."""

import json
from pathlib import Path

from mtt_tui.experiments.experiment import past_experiments
from tests.paths import REPO

FLIGHTS = REPO / "sample_data/flights/project.trsx"


def nlu_file(extra="", **counts):
    """Each example starts with its intent's name."""
    blocks = [
        f"- intent: {intent}\n  examples: |\n" + "".join(f"    - {intent} item{n}\n" for n in range(count))
        for intent, count in counts.items()
    ]
    Path("nlu.yml").write_text("nlu:\n" + "".join(blocks) + extra)
    return "nlu.yml"


def local_config(name, cost=1.0):
    Path(f"{name}.yml").write_text(f"engine: local\nintents:\n  cost: {cost}\n")
    return f"{name}.yml"


def read_json(path):
    return json.loads(Path(path).read_text())


def latest():
    return past_experiments()[0]
