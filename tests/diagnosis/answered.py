"""Stored runs whose answers are given outright."""

import tempfile
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import ScoringOptions
from mtt_tui.config.spec import RunSpec
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.answers import Answers, Entity, Prediction, Transcript
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.modes import Mode
from mtt_tui.runs.record import RunRecord, Training
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore
from mtt_tui.scoring.judge import judge


def answered_run(rows, mode=Mode.NLU, training=None, folder=".", blame=True, **scoring):
    """Rows are (case, answers), or (case, prediction) in NLU mode."""
    store = RunStore(Path(tempfile.mkdtemp(dir=folder)))
    spec = RunSpec(Path("truth.tsv"), mode, scoring=ScoringOptions(**scoring), blame=blame)
    store.create(RunRecord(spec, "2025-01-01T00:00:00+00:00"), numbered(case for case, _ in rows))
    if training is not None:
        store.save("training", Training(tuple(training)))
    run = ScoredRun(store.folder)
    changes = {}
    for position, (case, given) in enumerate(rows):
        answers = given if isinstance(given, Answers) else Answers(nlu=given)
        changes[position] = answers, judge(case, answers, run.rules)
    run.apply(replace(run.read_news(), changes=changes))
    return run


def case(text, intent="book", speaker="", audio="", **values):
    entities = tuple(Annotation(name, value) for name, value in values.items())
    return Case(text, intent, entities, speaker, audio)


def answer(text, intent="book", confidence=0.9, **found):
    """Each entity is its literal, or its literal and value."""
    entities = []
    for name, each in found.items():
        literal, value = each if isinstance(each, tuple) else (each, None)
        start = text.index(literal)
        entities.append(Entity(name, literal, value, start, start + len(literal)))
    return Prediction(text, intent, confidence, tuple(entities))


def intent_row(expected, got, confidence=0.9, speaker=""):
    return case("hello", expected, speaker), answer("hello", got, confidence)


def city_row(said, heard, city, on_text=True):
    """NLU finds the city only where it is written right, and on the true text only if `on_text`."""
    as_heard = answer(heard, **({"city": city} if city in heard and on_text else {}))
    perfect = answer(said, **({"city": city} if on_text else {}))
    return case(said, city=city), Answers(Transcript(heard), as_heard, None if said == heard else perfect)
