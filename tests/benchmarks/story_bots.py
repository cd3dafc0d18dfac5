"""Trained copies of the outside bots, and both tools' commands, for the story benchmarks."""

import json
import os
import shutil
import subprocess
import sys

from tests.paths import SHARED_DATA

RASA_DATA = SHARED_DATA / "rasa"
FERRY_STORIES = "tests/test_stories.yml"
LIGHT_POLICIES = "policies:\n- name: AugmentedMemoizationPolicy\n- name: RulePolicy\n"
LIGHT_CONFIG_1X = """language: en
pipeline:
- name: WhitespaceTokenizer
- name: CountVectorsFeaturizer
- name: DIETClassifier
  epochs: 15
  number_of_transformer_layers: 0
  entity_recognition: false
  random_seed: 1
- name: CRFEntityExtractor
policies:
- name: AugmentedMemoizationPolicy
  max_history: 4
- name: MappingPolicy
- name: FallbackPolicy
- name: FormPolicy
"""


def rasa(executable, project, *arguments):
    environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
    done = subprocess.run(
        [executable, *arguments], cwd=project, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-2000:]


def mtt(project, *arguments):
    command = [sys.executable, "-m", "mtt_tui", *map(str, arguments), "--json"]
    done = subprocess.run(command, cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def trained(name, executable, work):
    """The bot's archive under `work`, trained unless it is there. Only ferry keeps its own config."""
    project = work / name
    if not any(project.glob("models/*.tar.gz")):
        source = RASA_DATA / name if name == "ferry" else RASA_DATA / "public" / name
        shutil.copytree(source, project, ignore=shutil.ignore_patterns("expected"), dirs_exist_ok=True)
        subprocess.run(["chmod", "-R", "u+w", project], check=True)
        if name != "ferry":
            light = (RASA_DATA / "ferry/config_light.yml").read_text() + LIGHT_POLICIES
            (project / "config.yml").write_text(LIGHT_CONFIG_1X if name.endswith("1x") else light)
        rasa(executable, project, "train", "--augmentation", "0")
        # `rasa test` takes its own cache for stories, and crashes.
        shutil.rmtree(project / ".rasa", ignore_errors=True)
    return max(project.glob("models/*.tar.gz"))
