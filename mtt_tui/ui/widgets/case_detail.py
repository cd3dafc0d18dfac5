"""Everything about one case: briefly under the list, and in full on its own screen."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from mtt_tui.diagnosis.nearest import Neighbour
from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.recordings import flaw_of
from mtt_tui.diagnosis.root_causes.explanation import probe_facts
from mtt_tui.formats.audio.flaws import WORDINGS, find_flaw
from mtt_tui.formats.audio.wav import probe
from mtt_tui.model.answers import NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import TRANSCRIBED
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.model.verdicts import Verdict
from mtt_tui.reports.case_text import BLAME, blamed, repeat_facts
from mtt_tui.reports.effort import effort_words
from mtt_tui.reports.styled import ACCENT, BAD, GOOD, QUIET, WARN, plain
from mtt_tui.runs.clips import as_heard, recorded_clip
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.scoring.align import AlignedWord, align
from mtt_tui.text.display import counted, shown_path, visible
from mtt_tui.ui.run_state import RunState
from mtt_tui.ui.widgets.bars import progress_bar
from mtt_tui.ui.widgets.comparison import compared_parts, transcript
from mtt_tui.ui.widgets.marked_text import expected_in_place, found_in_place, sample_in_place
from mtt_tui.ui.widgets.waveform import waveform

LABEL_WIDTH = 9
MOST_READINGS = 3
WAVE_ROWS = 3

Fact = tuple[str, RenderableType]


def case_detail(state: RunState, position: int, width: int, *, brief: bool) -> RenderableType:
    run = state.run
    case, verdict, answers = run.cases[position], run.asked_verdict(position), run.answers[position]
    if verdict is None:
        waiting = "still to come" if run.live else "not asked: the run was stopped first"
        return labelled([("said", plain(case.text)), ("answer", Text(waiting, QUIET))])
    if case.is_unchecked:
        return labelled(
            [("proposed", plain(case.text)), ("unscored", Text("Nobody has confirmed this row."))]
        )
    if case.story:
        return Group(*(part for half in story_detail(state, position, brief=brief) for part in half))
    parts: list[RenderableType] = [
        labelled([*_utterance(run, position, verdict), *_remarks(state, position)])
    ]
    if isinstance(answers.nlu, Prediction) and not case.deleted:
        faults, rest = compared_parts(case, verdict, run.rules, brief=brief, width=width, apart=brief)
        leads = brief and verdict.status is Status.FAILED
        parts = [faults, *parts, rest] if leads else [*parts, *([""] if not brief else []), faults, rest]
    if not brief:
        for fact in _background(state, position, width - LABEL_WIDTH):
            parts += ["", labelled([fact])]
    elif isinstance(answers.asr, Transcript) and not run.record.spec.mode.uses_nlu:
        words = labelled([("words", _alignment(run, position, answers.asr, width - LABEL_WIDTH))])
        parts.insert(0 if verdict.status is Status.FAILED else 1, words)
    return Group(*parts)


def story_detail(
    state: RunState, position: int, *, brief: bool
) -> tuple[list[RenderableType], list[RenderableType]]:
    """What comes before the first wrong turn, which `brief` only counts, and the story from there on."""
    case, answer = state.run.cases[position], state.run.answers[position].action
    told = transcript(state.run, position)
    facts = list(_remarks(state, position))
    if isinstance(answer, NoAnswer):
        facts.append(("error", plain(f"! {answer.reason}", WARN)))
    if verdict := state.run.verdicts[position]:
        facts += [("unchecked", plain(why, WARN)) for why in verdict.unchecked_reasons]
    rest = [labelled(facts), *told.rest] if facts else told.rest
    if brief:
        return (
            [Text(f"  {counted(len(told.lead_up), 'step')} before this", QUIET)] if told.lead_up else []
        ), rest
    place = plain(f"{state.run.file_of(position)}, line {case.line}", QUIET)
    return [plain(case.text, "bold"), *told.lead_up], [*rest, "", place]


def labelled(facts: list[Fact]) -> Table:
    table = Table.grid()
    table.add_column(width=LABEL_WIDTH, style=QUIET, no_wrap=True)
    table.add_column(overflow="fold")
    for label, content in facts:
        table.add_row(label, content)
    return table


def _utterance(run: ScoredRun, position: int, verdict: Verdict) -> Iterator[Fact]:
    answers, spoken = run.answers[position], run.record.spec.mode.uses_asr
    label = "said" if spoken else "expected" if verdict.entities else "text"
    yield label, expected_in_place(run.cases[position], verdict, run.rules.language)
    found = found_in_place(answers.nlu, verdict) if isinstance(answers.nlu, Prediction) else None
    if isinstance(answers.asr, Transcript) and answers.asr.text.strip():
        yield "heard", found or plain(answers.asr.text)
    elif spoken:
        cause = (
            f"ASR failed: {answers.asr.reason}" if isinstance(answers.asr, NoAnswer) else "ASR heard nothing"
        )
        yield "heard", plain(f"! {cause}", WARN)
        if found:
            yield "got", Text.assemble(found, ("  (in the transcription)", WARN))
    elif found and any(entity.got for entity in verdict.entities):
        yield "got", found
    if verdict.status is Status.SERVER_FAILED and isinstance(answers.nlu, NoAnswer):
        yield "error", plain(f"! {answers.nlu.reason}", WARN)
    if blame := blamed(run, position):
        yield "blame", Text(BLAME[blame])


def _remarks(state: RunState, position: int) -> Iterator[Fact]:
    if state.run.cases[position].deleted:
        yield "deleted", Text("It leaves the file when you save; u undoes that.", ACCENT)
    doubts = [suspicion.reason for suspicion in state.suspects.get(position, ())]
    for doubt in doubts:
        yield "suspect", plain(f"? {doubt}", WARN)
    for label, text in repeat_facts(state.run, position):
        yield label, plain(text, WARN)
    for label, text in probe_facts(state.run, position, said=doubts):
        yield label, plain(text, GOOD if label == "passes" else "")
    if position in state.run.known:
        yield "known", plain(state.run.known[position] or "marked, with no note")
    elif position in state.run.lapsed:
        yield "lapsed", plain(f"was known, with another wrong answer: {state.run.lapsed[position]}", WARN)


def _nearest(state: RunState, position: int, width: int) -> Iterator[Fact]:
    """Only where they explain something, since those are the ones that were stored with the run."""
    if is_failure(state.run, position) and (neighbours := state.nearest.of(position)):
        yield "trained", neighbour_table(neighbours, width)


def neighbour_table(neighbours: Sequence[Neighbour], width: int) -> Table:
    beside = max(cell_len(each.sample.intent or "") for each in neighbours) <= width // 3
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(style=QUIET, no_wrap=True)
    table.add_column(overflow="fold", no_wrap=beside)
    for each in neighbours:
        cells = [plain(each.sample.intent or ""), sample_in_place(each.sample)]
        table.add_row(f"{each.similarity:.2f}", *(cells if beside else [Text("\n").join(cells)]))
    return table


def _background(state: RunState, position: int, width: int) -> Iterator[Fact]:
    run = state.run
    case, answers = run.cases[position], run.answers[position]
    if run.record.spec.mode.uses_asr and (case.audio or run.record.spec.voice):
        yield "clip", _clip(run, position, width)
    if isinstance(answers.asr, Transcript):
        yield "words", _alignment(run, position, answers.asr, width)
        if others := [text for text in answers.asr.alternatives if text != answers.asr.text]:
            yield "or heard", Text("\n").join(map(plain, others[:MOST_READINGS]))
    if isinstance(answers.nlu, Prediction) and answers.nlu.ranking:
        yield "ranking", ranking(answers.nlu, case.intent)
    yield from _nearest(state, position, width)
    for answer in (answers.asr, answers.nlu):
        if isinstance(answer, Prediction | Transcript) and answer.warnings:
            yield "warning", Text("\n").join(plain(f"! {warning}", WARN) for warning in answer.warnings)
    if took := effort_words(answers):
        yield "took", Text(took, QUIET)
    place = [f"{run.file_of(position)}, line {case.line}"]
    place += [f"speaker {case.speaker}"] if case.speaker else []
    place += [f"{name} {cell}" for name, cell in case.columns if name not in run.answer_columns]
    place += [run.parts[position]] if run.parts and run.parts[position] else []
    place += ["also a training sample"] if position in run.in_training else []
    yield "row", plain(" · ".join(place))


def ranking(prediction: Prediction, expected: str | None) -> Table:
    table = Table.grid(padding=(0, 2, 0, 0))
    for _ in range(3):
        table.add_column(no_wrap=True)
    for rank, reading in enumerate(prediction.ranking):
        if rank < MOST_READINGS or reading.intent == expected:
            share = reading.confidence
            table.add_row(
                plain(reading.intent),
                "" if share is None else f"{share:.3f}",
                "" if share is None else progress_bar(min(max(share, 0), 1), 12),
                Text("expected" if reading.intent == expected else "", QUIET),
            )
    return table


def _alignment(run: ScoredRun, position: int, heard: Transcript, width: int) -> Text:
    """The reference over the hypothesis, as they were written, wrapped together."""
    steps = align(run.cases[position].text, heard.text, run.rules)
    errors = sum(step.op != "equal" for step in steps)
    unit = "character" if run.record.spec.scoring.cer else "word"
    tally = Text(
        f"{counted(errors, 'error')} in {counted(sum(s.op != 'insert' for s in steps), unit)}", QUIET
    )
    if not errors:
        return tally
    blocks: list[list[Text]] = []
    for step in steps:
        column = _column(step)
        if not blocks or blocks[-1][0].cell_len + column[0].cell_len > width:
            blocks.append([Text.assemble((f"{side:<6}", QUIET)) for side in ("said", "heard", "")])
        for line, piece in zip(blocks[-1], column, strict=True):
            line.append_text(piece)
    return Text("\n").join([*(line for block in blocks for line in block), tally])


def _column(step: AlignedWord) -> list[Text]:
    width = max(*map(cell_len, step.written), 1)
    if step.op == "equal":
        pieces, style = (*step.written, ""), ""
    else:
        said, heard = step.written[0] or step.said, step.written[1] or step.heard
        width = max(width, cell_len(said), cell_len(heard))
        pieces, style = (said or "·" * width, heard or "·" * width, "^" * width), f"bold {BAD}"
    return [Text(visible(piece) + " " * (width + 1 - cell_len(piece)), style) for piece in pieces]


def _clip(run: ScoredRun, position: int, width: int) -> Text:
    spec, case, heard = run.record.spec, run.as_run_cases[position], run.answers[position].asr
    try:
        recorded = recorded_clip(spec, case)
        info = probe(recorded.path)
    except InputError as error:
        needs_none = spec.asr and spec.asr.kind == TRANSCRIBED
        return plain(str(error), QUIET) if needs_none else plain(f"! {error}", WARN)
    channels = "mono" if info.channels == 1 else f"channel {spec.channel or 1} of {info.channels}"
    facts = [f"{info.seconds:.1f} s", f"{info.rate / 1000:g} kHz", info.encoding, channels]
    if isinstance(heard, Transcript) and heard.confidence is not None:
        facts.append(f"ASR confidence {heard.confidence:.2f}")
    flaw = None if spec.voice else flaw_of(run, position) or find_flaw(recorded, case.text)
    state = Text(f"! {WORDINGS[flaw].state}", f"bold {WARN}") if flaw else Text("level fine")
    source = f"synthetic, by {spec.voice}" if spec.voice else shown_path(recorded.path)
    source += f", degraded by {spec.condition}" if spec.condition else ""
    words = heard.words if isinstance(heard, Transcript) else ()
    wave = waveform(as_heard(spec, recorded), words, width, WAVE_ROWS)
    return Text.assemble(
        wave, "\n", (" · ".join(facts), QUIET), "\n", plain(source, QUIET), (" · p plays it · ", QUIET), state
    )
