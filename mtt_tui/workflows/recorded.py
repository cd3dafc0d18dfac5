"""Runs of the answers that a truth file already holds."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mtt_tui.config.layers import layered
from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import with_project_model
from mtt_tui.config.resolve import audio_folder, default_training
from mtt_tui.config.spec import EVERY_ENTITY, RunSpec
from mtt_tui.engines.recorded import NOT_ASKABLE
from mtt_tui.formats.audio.folder import find_clip
from mtt_tui.formats.reading import named_columns
from mtt_tui.formats.table.names import PREDICTED, chosen
from mtt_tui.formats.table.recorded import RecordedNlu, answer_columns, heard_in
from mtt_tui.model.answers import Answers, Transcript
from mtt_tui.model.cases import RECORDED, TRANSCRIBED, Case
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.text.display import shown_path


def with_own_answers(options: RunOptions, truth: Dataset) -> RunOptions:
    """Chooses the file's answers, unless there is an engine to ask: old answers must not pass for its own."""
    columns = answer_columns(truth.cases)
    settled = layered(options).options
    wanted, _, column = (settled.nlu_engine or "").partition("=")
    if wanted == RECORDED and not (column or PREDICTED in columns):
        raise InputError("no column holds an engine's answers. Name it: --columns predicted=NAME", truth.path)
    if wanted == RECORDED or (PREDICTED in columns and _has_no_nlu(options, truth)):
        mode = settled.mode or (Mode.ASR_NLU if TRANSCRIBED in columns else None)
        has_labels = any(case.intent for case in truth.cases)
        engine = f"{RECORDED}={column or columns[PREDICTED]}"
        options = replace(options, nlu_engine=engine, mode=mode if has_labels else options.mode, blame=False)
    heard = columns.get(TRANSCRIBED)
    if not heard or settled.asr_engine or settled.speak or settled.degrade:
        return options
    is_meant = heard == TRANSCRIBED or (options.nlu_engine or "").startswith(RECORDED)
    if not is_meant and _has_clips(settled, truth):
        return options
    has_labels = any(case.intent or case.entities is not None for case in truth.cases)
    engine = TRANSCRIBED if heard == TRANSCRIBED else f"{TRANSCRIBED}={heard}"
    return replace(
        options, asr_engine=engine, mode=options.mode or settled.mode or (None if has_labels else Mode.ASR)
    )


def _has_no_nlu(options: RunOptions, truth: Dataset) -> bool:
    """Naming the column by a flag outweighs what files and folders would choose."""
    layers = layered(with_project_model(options))
    if options.chooses_nlu:
        return False
    if PREDICTED in chosen() and all(file.defaults.columns != named_columns() for file in layers.files):
        return True
    return not (layers.options.chooses_nlu or default_training(truth))


def _has_clips(options: RunOptions, truth: Dataset) -> bool:
    folder = audio_folder(options, truth)
    return any(find_clip(folder, case.audio) for case in truth.cases if case.audio)


def unused_answers(spec: RunSpec, truth: Dataset) -> tuple[Problem, ...]:
    if not spec.nlu or spec.nlu.kind == RECORDED or not (name := answer_columns(truth.cases).get(PREDICTED)):
        return ()
    message = f"the engine is asked, and {name!r} is not scored. To score that, give --nlu-engine {RECORDED}"
    return (Problem("warning", message, shown_path(truth.path)),)


class Recording(NamedTuple):
    spec: RunSpec
    cases: tuple[Case, ...]
    """Without the rows whose answers cannot be read."""
    answers: tuple[Answers, ...]
    problems: tuple[Problem, ...]


def read_recording(spec: RunSpec, options: RunOptions, rows: Sequence[Case]) -> Recording:
    assert spec.nlu and spec.nlu.target
    if options.perturb or (options.repeat or 1) > 1:
        raise InputError(f"{NOT_ASKABLE} Leave out --perturb and --repeat.", spec.truth)
    if spec.asr and spec.asr.kind != TRANSCRIBED:
        message = (
            "these answers are not to what an ASR engine hears now. Name an NLU engine, or use --mode nlu."
        )
        raise InputError(message, spec.truth)
    if not any(name == spec.nlu.target for case in rows for name, _ in case.columns):
        raise InputError(f"no row has an answer under {spec.nlu.target!r}. Name another column.", spec.truth)
    reader = RecordedNlu.of(rows, answer_columns(rows) | {PREDICTED: spec.nlu.target})
    cases, answers, problems = [], [], []
    for case in rows:
        heard = heard_in(case, spec.asr.target or TRANSCRIBED) if spec.asr else None
        text = heard.text if isinstance(heard, Transcript) and heard.text else case.text
        try:
            answers.append(Answers() if case.is_unchecked else Answers(heard, reader.answer(case, text)))
            cases.append(case)
        except InputError as error:
            problems.append(Problem("error", error.problem.message, str(spec.truth), case.line))
    notes = []
    if reader.in_percent:
        notes.append(f"the confidences under {reader.confidence!r} are read as percentages.")
    if spec.scoring.threshold is not None and not reader.confidence:
        notes.append(
            "no column holds a confidence, so the threshold rejects nothing. Name it with --columns."
        )
    if not reader.entities and any(case.entities for case in cases):
        notes.append("no column holds the engine's entities, so only intents are scored.")
        spec = replace(spec, scoring=replace(spec.scoring, ignore_entities=(EVERY_ENTITY,)))
    if not cases:
        raise InputError(
            f"No row's answer could be read: {problems[0].message}", spec.truth, problems[0].line
        )
    problems += (Problem("warning", note, shown_path(spec.truth)) for note in notes)
    return Recording(spec, tuple(cases), tuple(answers), tuple(problems))
