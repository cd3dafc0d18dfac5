from mtt_tui.config.options import ScoringOptions
from mtt_tui.model.answers import Answers, Entity, Prediction
from mtt_tui.model.modes import Mode
from mtt_tui.scoring.judge import judge
from mtt_tui.scoring.rules import Rules


def rules_for(*cases, mode=Mode.NLU, **options):
    return Rules(ScoringOptions(**options), mode, cases)


def found(text, name, literal, value=None, **more):
    """An entity at the first place where `literal` stands in `text`."""
    start = text.index(literal)
    return Entity(name, literal, value, start, start + len(literal), **more)


def judged(case, intent=None, entities=(), text=None, **options):
    prediction = Prediction(case.text if text is None else text, intent, 0.9, tuple(entities))
    return judge(case, Answers(nlu=prediction), rules_for(case, **options))


def kinds(verdict):
    return [f"{entity.kind} {entity.name}" for entity in verdict.entities]
