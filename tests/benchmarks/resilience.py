"""Whether failing requests and kill -9 change a run's verdicts: python -m tests.benchmarks.resilience"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import pairwise
from pathlib import Path

from mtt_tui.model.answers import Prediction
from mtt_tui.runs.model_check import SAMPLE
from mtt_tui.runs.scored import ScoredRun
from tests.engines.http_nlu.server import StandIn, parse

INTENTS, CITIES = ("book", "cancel", "change"), ("Oslo", "Lima", "Rome")
FAULTS = {
    "429": lambda exchange: exchange.send({"message": "Slow down"}, 429, {"Retry-After": "0.1"}),
    "503": lambda exchange: exchange.send(b"<h1>Service Unavailable</h1>", 503),
    "reset": lambda exchange: exchange.reset(),
    "stall": lambda exchange: exchange.stall(),
}


class Service:
    """Its answers, and which tries of an utterance fail, depend on the seed and not on timing."""

    def __init__(self, seed):
        self.seed = seed
        self.restart(0)

    def restart(self, fault_rate):
        self.fault_rate = fault_rate
        self.log, self.faults, self.tries = [], [], Counter()

    def __call__(self, exchange):
        text = exchange.text
        self.log.append(text)
        self.tries[text] += 1
        luck = random.Random(f"{self.seed} {text} {self.tries[text]}")
        if luck.random() < self.fault_rate:
            fault = luck.choice(sorted(FAULTS))
            self.faults.append(fault)
            return FAULTS[fault](exchange)
        model = random.Random(f"{self.seed} {text}")
        intent, city, _ = text.split()
        intent = intent if model.random() < 0.8 else model.choice(INTENTS)
        city = city if model.random() < 0.8 else model.choice(CITIES)
        return exchange.send(parse(intent, {"entity": "city", "value": city}, confidence=model.random()))


class Trial:
    def __init__(self, folder, url, service, rows):
        self.folder, self.service, self.rows = folder, service, rows
        # Only the time-out is set, so that a stall costs a second. Retries are mtt's defaults.
        self.engine = ["--nlu-engine", f"http={url}", "--timeout", "1"]
        lines = ["speaker\tcodedWvnm\ttranscription\tannotation\tintent"]
        for number in range(rows):
            intent, city = INTENTS[number % 3], CITIES[number // 3 % 3]
            lines.append(f'ann\t\t{intent} {city} {number}\t{{"city": "{city}"}}\t{intent}')
        (folder / "truth.tsv").write_text("\n".join(lines) + "\n")

    def start(self, name):
        resuming = (self.folder / name).exists()
        arguments = ["resume", name] if resuming else ["run", "truth.tsv", "--out", name]
        return subprocess.Popen(
            [sys.executable, "-m", "mtt_tui", *arguments, *self.engine, "--json"],
            cwd=self.folder,
            env={**os.environ, "MTT_STATE": str(self.folder / "state"), "no_proxy": "127.0.0.1"},
            stdout=subprocess.DEVNULL,
        )

    def finish(self, name):
        self.start(name).wait()
        return json.loads((self.folder / name / "out.json").read_text())["cases"]

    def kill_repeatedly(self, name, kills, chance):
        """For each kill: the utterances whose answers were stored, and the length of the server's log."""
        snapshots = []
        for index, mark in enumerate(sorted(chance.sample(range(1, self.rows * 3 // 4), kills))):
            process = self.start(name)
            if index % 4 == 3:
                time.sleep(chance.uniform(0, 0.5))  # While the resume starts up.
            else:
                mark = max(mark, len(self.service.tries) + 1)
                while len(self.service.tries) < mark and process.poll() is None:
                    time.sleep(0.001)
                time.sleep(chance.uniform(0, 0.02))
            process.kill()
            if process.wait() == -signal.SIGKILL:
                snapshots.append((self.stored(name), len(self.service.log)))
        return snapshots

    def stored(self, name):
        """Read from a copy, so that mtt itself must recover from a half-written transaction."""
        copy = shutil.copytree(self.folder / name, self.folder / "copy")
        run = ScoredRun.load(copy)
        shutil.rmtree(copy)
        pairs = zip(run.cases, run.answers, strict=True)
        return {case.text for case, answers in pairs if isinstance(answers.nlu, Prediction)}


def measure(folder, rows, kills, seed):
    service = Service(seed)
    with StandIn(service) as server:
        trial = Trial(folder, server.url, service, rows)
        clean = trial.finish("clean")
        service.restart(0.1)
        faulty = trial.finish("faulty")
        requests, faults = len(service.log), Counter(service.faults)
        service.restart(0.1)
        snapshots = trial.kill_repeatedly("killed", kills, random.Random(seed))
        resumed = trial.finish("killed")
    return {
        "clean_statuses": dict(Counter(case["status"] for case in clean)),
        "requests_with_faults": requests,
        "faults": dict(faults),
        "changed_by_faults": sum(one != other for one, other in zip(clean, faulty, strict=True)),
        "stored_at_each_kill": [len(stored) for stored, _ in snapshots],
        "changed_by_kills": sum(one != other for one, other in zip(clean, resumed, strict=True)),
        "most_stored_asked_again": max(
            len(stored.intersection(service.log[at:end]))
            for (stored, at), (_, end) in pairwise([*snapshots, (None, None)])
        ),
        "requests_with_kills": len(service.log),
    }


def is_sound(result, kills):
    changed = result["changed_by_faults"] + result["changed_by_kills"]
    changed += result["most_stored_asked_again"] > SAMPLE
    answered = "server_failed" not in result["clean_statuses"]
    return answered and not changed and len(result["stored_at_each_kill"]) == kills


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        result = measure(Path(folder), options.rows, options.kills, options.seed)
    for name, value in result.items():
        print(f"{name}: {value}")
    return 0 if is_sound(result, options.kills) else 1


if __name__ == "__main__":
    sys.exit(main())
