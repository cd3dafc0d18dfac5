"""Trains a CRF in a process of its own: `python crf_process.py SEQUENCES MODEL METHOD`.

CRFsuite shuffles with C's `rand()`, so only a fresh process gives the same model every time. It also holds
the interpreter lock for a whole pass, which would freeze the app.
"""

import json
import sys
from pathlib import Path

import pycrfsuite


class _Trainer(pycrfsuite.Trainer):  # type: ignore[misc]
    def message(self, message: str) -> None:
        """Print a line for each pass, which the parent counts."""
        if message.startswith("***** Iteration"):
            print(flush=True)


def main(sequences: str, model: str, method: str) -> None:
    trainer = _Trainer(**json.loads(method))
    trainer.set("feature.possible_transitions", True)
    with Path(sequences).open(encoding="ascii") as lines:
        for line in lines:
            trainer.append(*json.loads(line))
    trainer.train(model)


if __name__ == "__main__":
    main(*sys.argv[1:])
