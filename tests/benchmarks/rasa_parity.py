"""`mtt test nlu` beside `rasa test nlu`: one light model, 1,000 utterances of carbon-bot.

MTT_TEST_RASA=/path/to/rasa python -m tests.benchmarks.rasa_parity [FOLDER]

FOLDER keeps the model and both sets of files. The exit status is 1 if they differ.
"""

import json
import math
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from mtt_tui.formats.load import load_dataset
from tests.engines.rasa.fixtures import LIGHT_BOT, train
from tests.paths import SHARED_DATA

UTTERANCES = 1000


def write_examples(cases, path):
    examples = [
        {
            "text": case.text,
            "intent": case.intent,
            "entities": [
                {"start": e.start, "end": e.end, "value": e.canonical or e.literal, "entity": e.name}
                | ({"role": e.role} if e.role else {})
                for e in case.entities
            ],
        }
        for case in cases
    ]
    path.write_text(json.dumps({"rasa_nlu_data": {"common_examples": examples}}))


def prepare(rasa, folder):
    cases = list(load_dataset(SHARED_DATA / "rasa/public/carbon-bot/data/nlu.yml").cases)
    random.Random(0).shuffle(cases)
    write_examples(cases[:UTTERANCES], folder / "test.json")
    write_examples(cases[UTTERANCES : 2 * UTTERANCES], folder / "train.json")
    if not (folder / "light.tar.gz").exists():
        train(rasa, LIGHT_BOT / "config.yml", folder / "train.json", folder / "light.tar.gz")


def seconds_for(program, out, folder, *more):
    command = [*program, "test", "nlu", "-m", "light.tar.gz", "-u", "test.json", "--successes", "--out", out]
    environment = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
    started = time.perf_counter()
    done = subprocess.run([*command, *more], cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return time.perf_counter() - started


def differences(theirs, ours, where):
    """Yields (place, Rasa's, ours). Rates may differ in their last digits, by the order of a sum."""
    if isinstance(theirs, dict) and isinstance(ours, dict):
        for key in sorted(theirs.keys() | ours.keys()):
            yield from differences(theirs.get(key), ours.get(key), f"{where}/{key}")
    elif isinstance(theirs, list) and isinstance(ours, list) and len(theirs) == len(ours):
        for index, pair in enumerate(zip(theirs, ours, strict=True)):
            yield from differences(*pair, f"{where}/{index}")
    elif isinstance(theirs, float) and isinstance(ours, float):
        if not math.isclose(theirs, ours, rel_tol=1e-12):
            yield where, theirs, ours
    elif theirs != ours:
        yield where, theirs, ours


def contents(folder):
    return {
        p.name: json.loads(p.read_bytes()) if p.suffix == ".json" else "a picture"
        for p in folder.glob("[!.]*")
    }


def compare(folder):
    rasa = os.environ["MTT_TEST_RASA"]
    prepare(rasa, folder)
    print(f"rasa test nlu  {seconds_for([rasa], 'rasa', folder):.1f} s", flush=True)
    mtt = [sys.executable, "-m", "mtt_tui"]
    print(f"mtt test nlu   {seconds_for(mtt, 'mtt', folder, '--rasa', rasa):.1f} s")
    theirs = contents(folder / "rasa")
    found = list(differences(theirs, contents(folder / "mtt"), ""))
    for where, one, other in found:
        print(f"{where}: Rasa {one!s:.200}, mtt {other!s:.200}")
    print(f"{len(theirs)} files: {len(found)} differences")
    return int(bool(found))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(compare(Path(sys.argv[1] if sys.argv[1:] else scratch).absolute()))
