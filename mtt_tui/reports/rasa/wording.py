"""The `rasa` key of a summary, in words."""

from collections.abc import Iterator, Mapping

from mtt_tui.model.cases import Json
from mtt_tui.text.display import counted, percent


def rasa_lines(view: Mapping[str, Json]) -> Iterator[str]:
    yield "Rasa's view: fallbacks undone, entities per token, F1 weighted"
    if view["intent"] is None:
        yield "no intent report: as in Rasa, it needs two intents or more"
    for name, figures in (("intents", view["intent"]), ("responses", view["response_selection"])):
        if figures:
            yield f"{name}: {_rates(figures)}"
    yield from (f"{extractor}: {_rates(figures)}" for extractor, figures in view["entities"].items())
    if count := view["fallbacks"]:
        yield f"hides {counted(count, 'fallback')}, and counts {view['fallbacks_counted_right']:,} as right"
    if count := view["value_mismatches"]:
        yield f"counts {counted(count, 'entity', 'entities')} with a wrong value as right"
    if count := view["unanswered"]:
        yield f"leaves out {counted(count, 'case')} with no answer"
    if count := view["unlocated"]:
        yield f"leaves out the entities of {counted(count, 'case')}, whose words cannot be located"


def _rates(figures: Mapping[str, Json]) -> str:
    accuracy, f1, precision = (percent(figures[key]) for key in ("accuracy", "f1", "precision"))
    return f"F1 {f1}  precision {precision}  accuracy {accuracy}"
