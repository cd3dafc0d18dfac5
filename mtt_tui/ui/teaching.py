"""The keys that change the training data, from a root cause or from some cases."""

import asyncio
from collections.abc import Sequence

from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted
from mtt_tui.triage.editing.export import with_places
from mtt_tui.triage.editing.marking import MarkedRow
from mtt_tui.triage.editing.workspace import Applied
from mtt_tui.triage.query import is_failure
from mtt_tui.triage.roots.causes import RootCause
from mtt_tui.triage.roots.copies import Copy
from mtt_tui.triage.roots.kinds import Teaching
from mtt_tui.triage.teaching.lessons import Lesson
from mtt_tui.triage.teaching.remedies import add_as_samples, remedy_for, teach_values
from mtt_tui.triage.teaching.topics import topics_of
from mtt_tui.ui.desk import RunState
from mtt_tui.ui.orderly import OrderlyApp
from mtt_tui.ui.screens.dialogs import MenuDialog, PromptDialog
from mtt_tui.ui.screens.marking import MarkingDialog, row_of
from mtt_tui.ui.screens.samples import SamplesScreen, take_lesson


async def teach(
    app: OrderlyApp, state: RunState, positions: Sequence[int], cause: RootCause | None = None
) -> Applied | None:
    with app.keys_held():
        offers = await asyncio.to_thread(_offers, state, positions, cause)
    if cause and cause.kind.teaching is Teaching.VALUES and "v" in offers:
        return await take_lesson(app, state, offers["v"])
    choices = {key: _label(key, lesson) for key, lesson in offers.items()}
    key = await app.push_screen_wait(
        MenuDialog("Add to the training data", choices | {"w": "write a new sample"})
    )
    lesson = await _written(app, state, positions[0]) if key == "w" else offers.get(key or "")
    return await take_lesson(app, state, lesson) if lesson else None


async def show_samples(app: OrderlyApp, state: RunState, positions: Sequence[int]) -> None:
    if not state.run.training:
        raise InputError(
            "This run has no training data. Choose it with t on the start screen, and run again."
        )
    with app.keys_held():
        topics = await asyncio.to_thread(lambda: topics_of(state.knowledge(), positions))
    if not topics:
        raise InputError("No training sample is like this.")
    await app.push_screen_wait(SamplesScreen(state, topics))


def _offers(state: RunState, positions: Sequence[int], cause: RootCause | None) -> dict[str, Lesson]:
    run, knowledge = state.run, state.knowledge()
    failures = [position for position in positions if is_failure(run, position)] or positions
    if cause and cause.kind.teaching is Teaching.VALUES:
        values = remedy_for(knowledge, cause)
    else:
        values = teach_values(knowledge, {at: knowledge.new_values(Copy.at(run, at)) for at in failures})
    offers = {"v": values, "a": add_as_samples(run, failures)}
    return {key: lesson for key, lesson in offers.items() if lesson}


def _label(key: str, lesson: Lesson) -> str:
    if key == "v":
        return f"teach the new values, in {counted(len(lesson.added), 'sentence')} made from training's own"
    cases = counted(len(lesson.rows), "case")
    return (
        f"take {cases} out of the excluded set, into training"
        if lesson.changed
        else f"add {cases} as written"
    )


async def _written(app: OrderlyApp, state: RunState, position: int) -> Lesson | None:
    case = with_places(state.run, position)
    hint = "In other words than the case, so that the case still tests it."
    if not (text := await app.push_screen_wait(PromptDialog("A new training sample", hint))):
        return None
    draft = MarkedRow(Case(case.text, case.intent, case.entities or ()), (), state.run.rules.language)
    draft.reword(text)
    kept = tuple(entity for entity, span in zip(draft.entities, draft.spans, strict=True) if span)
    marked = await app.push_screen_wait(MarkingDialog(row_of(state, position, Case(text, case.intent, kept))))
    return Lesson("1 sample written", (marked[0],)) if marked else None
