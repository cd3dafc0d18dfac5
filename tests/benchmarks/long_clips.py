"""Memory of local ASR on four ten-minute clips: python -m tests.benchmarks.long_clips"""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile

from tests.benchmarks.spoilt_clips import SPEECH
from tests.benchmarks.targets import Figure, report

CLIPS, SECONDS, RATE = 4, 595, 16_000


def figures(folder):
    orders = np.concatenate([soundfile.read(path)[0] for path in sorted((SPEECH / "audio").iterdir())])
    for number in range(CLIPS):
        soundfile.write(
            folder / f"{number}.wav", np.resize(np.roll(orders, number * RATE), SECONDS * RATE), RATE
        )
    (folder / "truth.tsv").write_text("audio\ttext\n" + "".join(f"{n}.wav\tcoffee\n" for n in range(CLIPS)))
    done = subprocess.run(
        [sys.executable, "-m", "mtt_tui", "run", "truth.tsv", "--mode", "asr"],
        cwd=folder,
        capture_output=True,
    )
    # The rows do not hold the clips' words, so they fail; any other status means that they were not heard.
    assert done.returncode == 1, done.stderr
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    yield Figure("four clips of ten minutes", megabytes, unit="MB", most=1000)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(report(figures(Path(scratch))))
