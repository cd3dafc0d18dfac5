"""Rasa's view of a stored run, and where that run's files for Rasa users go."""

from dataclasses import asdict, replace
from pathlib import Path

from mtt_tui.model.answers import Prediction
from mtt_tui.reports.rasa.files import RasaFileOptions, write_rasa_files
from mtt_tui.reports.rasa.folder import mark_baseline
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore, raw_entities
from mtt_tui.scoring.rasa_view import RasaView, rasa_view

_REQUEST = "rasa_files"


def view_of_run(run: ScoredRun) -> RasaView:
    answers = [found.nlu for found in run.answers]
    for position, entities in raw_entities(run.folder).items():
        if isinstance(answer := answers[position], Prediction):
            answers[position] = replace(answer, raw={"entities": entities})
    return rasa_view(zip(run.cases, answers, strict=True), run.rules.options)


def request_files(store: RunStore, out: Path, options: RasaFileOptions) -> None:
    """Kept with the run, so that whichever process finishes it writes them."""
    store.save(_REQUEST, {"out": str(out.absolute()), "options": asdict(options)})


def write_requested_files(store: RunStore, view: RasaView) -> Path | None:
    """Returns their folder, if any were requested."""
    if not (request := store.load(_REQUEST)):
        return None
    out = Path(request["out"])
    write_rasa_files(view, out, RasaFileOptions(**request["options"]))
    mark_baseline(out, "nlu", store.record())
    return out
