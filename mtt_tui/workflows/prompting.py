"""Runs of a chat model: keeping the test cases out of its prompt, and showing what it is sent."""

import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from mtt_tui.config.spec import RunSpec
from mtt_tui.engines.llm.sent import LIMITS, OWN, SHARED, readable_request, whole_request
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import Case, base_intent
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.rejecting import reject_intent_among
from mtt_tui.runs.database import connect
from mtt_tui.runs.store import RunStore
from mtt_tui.text.display import counted, shown_path
from mtt_tui.text.language import language_code
from mtt_tui.text.normalise import text_identity

_MOST_NAMED = 5


def without_cases(
    spec: RunSpec, data: Dataset, cases: Sequence[Case], taught: Collection[str] = ()
) -> Dataset:
    """A model that is shown a case's label need only copy it. `taught` texts are shown on purpose."""
    language = language_code(spec.scoring.language)
    tested = {text_identity(case.text, language) for case in cases}
    kept = tuple(c for c in data.cases if c.text in taught or text_identity(c.text, language) not in tested)
    if data.cases and not kept:
        raise InputError(
            "Every training sample is also a test case, and the prompt must not give the answers away."
            " Name other data with --train, test excluded samples with -eo, or split it: mtt data split nlu",
            data.path,
        )
    return replace(data, cases=kept)


def prompt_caveats(spec: RunSpec, data: Dataset, kept: Dataset, cases: Sequence[Case]) -> Iterator[Problem]:
    assert spec.nlu
    if count := len(data.cases) - len(kept.cases):
        message = f"Kept out of the prompt, as test cases have the same words: {counted(count, 'sample')}."
        yield Problem("warning", message, shown_path(data.path))
    known = {name for case in kept.cases if case.intent for name in (case.intent, base_intent(case.intent))}
    expected = {case.intent for case in cases if case.intent}
    reject = spec.nlu.settings.get("reject_intent") or spec.scoring.reject_intent
    if unknown := sorted(expected - known - {reject or reject_intent_among(expected)}):
        names = ", ".join(unknown[:_MOST_NAMED]) + (", …" if len(unknown) > _MOST_NAMED else "")
        message = (
            f"The model cannot answer {counted(len(unknown), 'intent')} of the truth, for want of samples:"
            f" {names}. If one means out of scope, name it with --reject-intent."
        )
        yield Problem("warning", message, shown_path(data.path))


def raw_answer_text(store: RunStore, position: int) -> str:
    """A case's answers as they came; for a chat model, each behind the whole request that it answers."""
    answers, requests = store.raw_answers(position), []
    for stage, raw in answers.items():
        if isinstance(raw, dict) and OWN in raw and (shared := _shared_request(store, raw["model"])):
            request = whole_request(shared | raw.get(LIMITS, {}), raw[OWN])
            requests.append(f"Sent ({stage}):\n\n{readable_request(request)}\n\n")
            answers[stage] = raw["answer"]
    return (
        "".join(requests)
        + ("Answer:\n\n" if requests else "")
        + json.dumps(answers, indent=2, ensure_ascii=False)
    )


def _shared_request(store: RunStore, model: str) -> Json:
    with connect(store.folder) as connection, store.decoding():
        rows = connection.execute("SELECT raw FROM answers WHERE instr(raw, ?)", (f'"{SHARED}"',))
        kept = (json.loads(raw) for (raw,) in rows)
        return next((raw.get(SHARED) for raw in kept if raw.get("model") == model and SHARED in raw), None)
