"""Story runs made of answers that a test states."""

from pathlib import Path

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.base import EngineInfo
from mtt_tui.formats.rasa.markup import parse_markup
from mtt_tui.model.answers import ActionChoice, Entity, Prediction, Replay, Stage, StepAnswer
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import LISTEN, BotAction, Story, UserTurn
from mtt_tui.runs.record import RunRecord
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.store import RunStore, answer_row


def user(intent, marked="hello", *, got=None, found=None):
    """A turn that was interpreted. `found` is the text as the engine marks it, or its entities."""
    text, entities = parse_markup(marked)
    if not isinstance(found, tuple):
        found = tuple(
            Entity(e.name, e.literal, e.canonical or e.literal, e.start, e.end, role=e.role, group=e.group)
            for e in parse_markup(found or marked)[1]
        )
    return UserTurn(intent, text, entities), {"nlu": Prediction(text, got or intent, 0.9, found)}


def given(intent):
    return UserTurn(intent), None


def bot(name, got=None, **details):
    choice = ActionChoice(got or name, 0.8, "TEDPolicy")
    return BotAction(name, implied=name == LISTEN), {"choice": choice, **details}


def listen(got=None):
    return bot(LISTEN, got)


def story(name, *steps):
    """The story with the bot's answers along it."""
    steps = [(BotAction(LISTEN, implied=True), None), *steps]
    answers = (StepAnswer(index, **answer) for index, (_, answer) in enumerate(steps) if answer)
    return Story(name, tuple(step for step, _ in steps)), Replay(tuple(answers))


def run_of(*stories, name="run", e2e=True, domain=None):
    folder = Path(name).absolute()
    folder.mkdir()
    truth = folder.with_name("test_stories.yml")
    truth.touch()
    record = RunRecord(
        RunSpec(truth, Mode.STORIES, e2e=e2e), "2025-01-01T00:00:00+00:00", nlu=EngineInfo("ferry")
    )
    cases = numbered(Case(each.name, line=line, story=each) for line, (each, _) in enumerate(stories, 1))
    rows = [answer_row(position, Stage.ACTION, answer) for position, (_, answer) in enumerate(stories)]
    store = RunStore(folder)
    store.create(record, cases, answers=rows)
    if domain:
        store.save("domain", domain)
    return ScoredRun.load(folder)
