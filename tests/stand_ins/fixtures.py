import json
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
import soundfile

from tests.engines.http_nlu.server import StandIn
from tests.paths import REPO

ENTRY_POINTS = """
[mtt.nlu_engines]
scripted = tests.stand_ins.scripted:ScriptedNlu
learner = tests.stand_ins.scripted:Learner
[mtt.asr_engines]
scripted = tests.stand_ins.scripted:ScriptedAsr
"""
RATE = 8000


def voice(peak=0.25, seconds=2):
    """Swells and fades in syllables, between two pauses, as speech does."""
    ticks = np.arange(int(seconds * RATE))
    swell = np.sin(np.pi * ticks / len(ticks)) ** 2 * (0.7 + 0.3 * np.sin(ticks / 300))
    return peak * swell * np.sin(ticks / 4.1)


class Bench:
    """A test set in the working directory, and scripted engines to run it against."""

    def truth(self, *rows, name="truth.tsv"):
        """Rows are (text, intent), then an annotation and a speaker if wanted. Row N names N.wav."""
        lines = ["speaker\tcodedWvnm\ttranscription\tannotation\tintent"]
        for number, (text, intent, *rest) in enumerate(rows, 1):
            annotation, speaker = (*rest, *({}, "ann")[len(rest) :])
            lines.append(f"{speaker}\t{number}.wav\t{text}\t{json.dumps(annotation)}\t{intent}")
        Path(name).write_text("\n".join(lines) + "\n")
        return Path(name)

    def nlu(self, script):
        Path("nlu.json").write_text(json.dumps(script))
        return f"scripted={Path('nlu.json').absolute()}"

    def asr(self, script, amplitude=8000):
        Path("audio").mkdir(exist_ok=True)
        for name in script:
            soundfile.write(f"audio/{name}", voice(amplitude / 2**15), RATE)
        Path("asr.json").write_text(json.dumps(script))
        return f"scripted={Path('asr.json').absolute()}"

    def asked(self, engine="nlu"):
        """The requests since this was last called."""
        log = Path(f"{engine}.log")
        requests = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
        log.unlink(missing_ok=True)
        return requests

    def cases(self, folder):
        return json.loads(Path(folder, "out.json").read_text())["cases"]


@pytest.fixture
def bench(tmp_path_factory, monkeypatch):
    site = tmp_path_factory.mktemp("site")
    metadata = site / "scripted_engines-1.dist-info"
    metadata.mkdir()
    (metadata / "METADATA").write_text("Name: scripted-engines\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(ENTRY_POINTS)
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", f"{site}:{REPO}")
    return Bench()


@pytest.fixture
def unknown_cities(bench):
    """A truth file on which the baseline misses two cities, since in training only a city's name tells it."""
    cities, others = (
        ("oslo", "paris", "rome", "lima", "cairo"),
        ("sleep", "work", "school", "bed", "lunch", "town"),
    )
    starts = ("i go to", "take me to", "we are off to")
    rows = [(f"{start} {city}", "go", {"city": city}) for start in starts for city in cities]
    rows += [(f"{start} {other}", "go") for start in starts for other in others]
    rows += [
        (f"{starts[n % 3]} {other}", "go")
        for n, other in enumerate(("church", "dinner", "class", "court", "sea", "war"))
    ]
    bench.truth(*rows, ("hello there", "greet"), ("good morning", "greet"), name="train.tsv")
    cases = [(f"now i go to {city}", "go", {"city": city}) for city in ("bergen", "nantes", "oslo")]
    return bench.truth(*cases, ("hello", "greet"))


@pytest.fixture
def no_outside_proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture
def serve(no_outside_proxy):
    """Starts a stand-in. Give it a function of the exchange, or the one answer to send."""
    with ExitStack() as servers:

        def start(respond, tls=None):
            function = respond if callable(respond) else lambda exchange: exchange.send(respond)
            return servers.enter_context(StandIn(function, tls))

        yield start
