"""The keys of `overview.json`."""

from typing import NotRequired, TypedDict

from mtt_tui.model.annotations import Json

Rate = float | None
"""From 0 to 1; `None` where nothing was counted."""
Counts = dict[str, int]


class Totals(TypedDict):
    """What follows from the verdicts alone."""

    pass_rate: Rate
    top_1_pass_rate: Rate
    outcomes: Counts
    transactions: Counts
    intent: dict[str, Json]
    entities: dict[str, Json]
    actions: dict[str, Json]
    stories: Counts
    unchecked_responses: int
    word_error_rate: Rate
    asr_fallbacks: int
    asr_errors: int
    blame: Counts
    under_threshold: int
    scope: dict[str, Json]
    any_value_entities: int
    unscored: Counts
    scored_pass_rate: Rate


class Summary(Totals):
    """What a run says of itself at any moment."""

    format: int
    rules_version: str
    as_ended: dict[str, Rate] | None
    run: str
    mode: str
    engines: dict[str, str | None]
    known: Counts
    unlearned_label: dict[str, Json] | None
    error_rate_unit: str
    not_asked: int
    skipped_rows: int
    training_overlap: dict[str, Json] | None
    limit: int | None
    rules: list[str]
    engine_notes: list[str]
    model_changes: list[str]
    baseline_stands_in: bool
    not_run: list[dict[str, str]]
    training_stands_in: bool
    warnings: Counts
    models: dict[str, dict[str, str | None] | None]
    truth: str
    excluded_only: bool
    started: str
    git_commit: str | None
    speech: dict[str, Json] | None
    drafted: Counts
    latency: dict[str, Json]
    tokens: dict[str, Json]
    cost: dict[str, Json]
    repeats: dict[str, Json]
    intents_only: bool
    unchecked: NotRequired[Counts]
    edits: NotRequired[dict[str, Json]]
    experiment: NotRequired[dict[str, Json]]


class Overview(Summary):
    """With what triage found once the asking had ended."""

    rasa: NotRequired[dict[str, Json]]
    intervals: dict[str, dict[str, float] | None]
    vocabulary: dict[str, Json] | None
    perfect_text: dict[str, Json] | None
    value_overlap: dict[str, Json] | None
    coverage: dict[str, Json] | None
    causes: list[dict[str, Json]] | None
    suspects: dict[str, Json] | None
    explanation: dict[str, Json] | None
    robustness: dict[str, Json] | None
    after_fix: dict[str, Json] | None
    gates: list[dict[str, Json]]


MIXES_MODELS = "mixes the answers"
NO_NLU_MODEL = "has no NLU model"
NOT_RASAS_POLICIES = "not your Rasa policies"
TAUGHT_SAMPLE = "taught sample"
MAY_HAVE_CHANGED = "may have changed meanwhile"
WEIGHTY_NOTES = (MAY_HAVE_CHANGED, MIXES_MODELS, NO_NLU_MODEL, NOT_RASAS_POLICIES, TAUGHT_SAMPLE)
"""An engine's note with one of these changes how the rates are to be read. Runs store notes as text alone."""
