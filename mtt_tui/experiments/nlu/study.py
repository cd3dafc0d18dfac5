"""An NLU experiment: all that it needs to go on after its files have changed, and what each cell does."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from mtt_tui.engines import training
from mtt_tui.engines.base import Progress
from mtt_tui.engines.pipelines import Pipeline, RasaAccess
from mtt_tui.engines.rasa import warm
from mtt_tui.experiments.cells import Measure, use_one_thread
from mtt_tui.experiments.designs import Round
from mtt_tui.experiments.manifest import Cell, read_document, write_document
from mtt_tui.model.answers import NoAnswer, Prediction, Stage
from mtt_tui.model.cases import Case
from mtt_tui.model.dataset import Dataset, Lexicon, Original
from mtt_tui.model.errors import EngineError
from mtt_tui.runs.codec import by_name, case_from, each, reader, record_from
from mtt_tui.runs.record import RunRecord, Training
from mtt_tui.runs.store import RunStore, answer_row
from mtt_tui.scoring.rasa_view import Choice, Evaluation, rasa_view
from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import text_identity

FILE_NAME = "nlu_study.json"
SCORE_NAME = "weighted intent F1"


@dataclass(frozen=True, slots=True)
class NluStudy:
    data: Dataset
    pipelines: tuple[Pipeline, ...]
    rounds: tuple[Round, ...]
    record: RunRecord
    """What the records of all its runs have in common."""

    def pipeline(self, cell: Cell) -> Pipeline:
        return next(pipeline for pipeline in self.pipelines if pipeline.name == cell.config)

    def training(self, cell: Cell) -> Dataset:
        """With all the synonyms, lookup tables, regexes and responses."""
        return replace(self.data, cases=self.cases(self.rounds[cell.round - 1].training[cell.percentage]))

    def test(self, cell: Cell) -> Dataset:
        return replace(self.data, cases=self.cases(self.rounds[cell.round - 1].test))

    def cases(self, positions: Sequence[int]) -> tuple[Case, ...]:
        return tuple(self.data.cases[position] for position in positions)

    def save(self, folder: Path) -> None:
        write_document(folder / FILE_NAME, replace(self, data=replace(self.data, problems=())))

    @staticmethod
    def load(folder: Path) -> "NluStudy":
        return read_document(folder / FILE_NAME, _study)


_lexicon = reader(Lexicon, lookups=by_name(tuple), regexes=by_name(tuple))
_dataset = reader(
    Dataset,
    path=Path,
    cases=each(case_from),
    lexicon=_lexicon,
    problems=tuple,
    originals=by_name(reader(Original)),
    proposals=each(case_from),
)
_round = reader(Round, test=tuple, training=lambda parts: {int(key): tuple(parts[key]) for key in parts})
_study = reader(
    NluStudy, data=_dataset, pipelines=each(reader(Pipeline)), rounds=each(_round), record=record_from
)


@dataclass(frozen=True, slots=True)
class NluWork:
    pipeline: Pipeline
    data: Dataset
    texts: tuple[str, ...]
    access: RasaAccess

    def perform(self, progress: Progress) -> training.Trained:
        if training.trainer_of(self.pipeline, self.access).trains_in_process:
            use_one_thread()
        return training.train_and_ask(self.pipeline, self.data, self.texts, self.access, progress)

    def release(self) -> list[str]:
        return warm.release()


class NluCells:
    def __init__(self, study: NluStudy, access: RasaAccess) -> None:
        self._study, self._access = study, access
        language = language_code(study.record.spec.scoring.language)
        self._words = cache(lambda text: text_identity(text, language))

    @property
    def bytes_per_worker(self) -> int:
        return max(training.trainer_of(each, self._access).bytes_needed for each in self._study.pipelines)

    def uses_shared_server(self, cell: Cell) -> bool:
        return training.trainer_of(self._study.pipeline(cell), self._access).shares_server

    def work(self, cell: Cell) -> NluWork:
        study = self._study
        # A server's URL may hold a token, which no worker needs.
        access = self._access if self.uses_shared_server(cell) else RasaAccess(self._access.executable)
        texts = tuple(case.text for case in study.test(cell).cases)
        return NluWork(study.pipeline(cell), study.training(cell), texts, access)

    def keep(self, cell: Cell, outcome: training.Trained, folder: Path) -> Measure:
        found = intent_evaluation(zip(self._study.test(cell).cases, outcome.answers, strict=True))
        reasons = [answer.reason for answer in outcome.answers if isinstance(answer, NoAnswer)]
        score = rasa_figures(found)["weighted_f1"]
        if found is None or score is None:
            cause = reasons[0] if reasons else "Its test set has fewer than two intents."
            raise EngineError(f"No intent could be scored. {cause}")
        self._store(cell, outcome, RunStore(folder))
        right = {
            self._words(each.text): each.got == each.expected for each in (*found.successes, *found.errors)
        }
        return Measure(score, outcome.info.label, right, len(reasons))

    def _store(self, cell: Cell, outcome: training.Trained, store: RunStore) -> None:
        cases, data = self._study.test(cell).cases, self._study.training(cell)
        known = {self._words(sample.text) for sample in data.cases}
        seen = tuple(position for position, case in enumerate(cases) if self._words(case.text) in known)
        rows = (answer_row(position, Stage.NLU, answer) for position, answer in enumerate(outcome.answers))
        store.create(replace(self._study.record, nlu=outcome.info, in_training=seen), cases, answers=rows)
        store.save("training", Training(data.cases, tuple(sorted(data.lexicon.listed()))))


def intent_evaluation(
    pairs: Iterable[tuple[Case, Prediction | NoAnswer | None]],
) -> Evaluation[Choice] | None:
    """Where all the data is one retrieval intent, its responses take the place of intents."""
    view = rasa_view((replace(case, entities=None), answer) for case, answer in pairs)
    return view.intents or view.responses


def rasa_figures(evaluation: Evaluation[Choice] | None) -> dict[str, float | None]:
    found = evaluation.report.summary() if evaluation else {}
    names = {"accuracy": "accuracy", "weighted_f1": "f1", "weighted_precision": "precision"}
    return {ours: found.get(theirs) for ours, theirs in names.items()}
