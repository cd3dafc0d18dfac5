"""The stand-in server, with Rasa's calls for training and swapping models."""

import json
from pathlib import PurePosixPath

from tests.engines.rasa.stand_in import StandIn, failure

FIRST = "models/bot.tar.gz"


class TrainingStandIn(StandIn):
    def __init__(self):
        super().__init__()
        self.archives = {FIRST: "first"}
        self.loaded = FIRST
        self.trainings = []
        self.training_fault = None
        self.routes |= {"/status": self._status, "/model/train": self._train, "/model": self._swap}

    def _status(self, body):
        if self.loaded is None:
            return failure(409, "Conflict", "No agent loaded.")
        return 200, {"model_file": PurePosixPath(self.loaded).name, "model_id": self.archives[self.loaded]}

    def _train(self, body):
        self.trainings.append(body.decode())
        name = f"nlu-{len(self.trainings)}.tar.gz"
        self.archives[f"models/{name}"] = name
        return self.training_fault or (200, b"an archive", ("filename", name))

    def _swap(self, body):
        path = json.loads(body)["model_file"] if body else None
        if path and path not in self.archives:
            return failure(400, "BadRequest", f"Agent with name '{path}' could not be loaded.")
        self.loaded = path
        return 204, b""
