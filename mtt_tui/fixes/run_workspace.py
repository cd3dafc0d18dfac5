"""A run's workspace: changes to its truth, rules, known marks and training data. `run.db` stays as it is."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import reduce
from pathlib import Path

from mtt_tui.config.options import ScoringOptions
from mtt_tui.diagnosis.asked import require_utterances
from mtt_tui.fixes.accept import Acceptor
from mtt_tui.fixes.change_list import Batch, ChangeList
from mtt_tui.fixes.lesson import Lesson, merged
from mtt_tui.fixes.live_cases import with_replies_accepted
from mtt_tui.fixes.rule_hints import suggest_rule
from mtt_tui.fixes.training_files import plan_saving
from mtt_tui.fixes.truth_file import local_truth
from mtt_tui.fixes.truth_saving import Saver
from mtt_tui.fixes.workspace import Applied, JournalEntry, SavePlan, Workspace
from mtt_tui.formats.adjmap import has_rule, parse_adjmap, with_rule
from mtt_tui.formats.reading import read_as
from mtt_tui.formats.table.annotation import format_annotation, parse_annotation
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.model.outcomes import Status
from mtt_tui.runs.collector import collector_paused
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.marks import KnownMark
from mtt_tui.runs.revisable import Rescoring
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.stages import heard_speech
from mtt_tui.text.display import counted


@dataclass(frozen=True, slots=True)
class RulePreview:
    fixed: tuple[int, ...]
    broken: tuple[int, ...]
    changed: tuple[int, ...]
    """Every position whose verdict would differ, the fixed and the broken among them."""
    rescoring: Rescoring = field(repr=False, compare=False)


class RunWorkspace(Workspace):
    """Replays the run's journal over it, in place. A method that raises `InputError` has made no edit."""

    KEPT = "they stay with this run, and mtt open finds them"

    def __init__(self, run: ScoredRun, truth: Path | None = None) -> None:
        """`truth` is the local file to save to, for a run that was made elsewhere."""
        self.run = run
        self.truth = (truth or local_truth(run)).absolute()
        self._edits = ChangeList(run, self.truth)
        self.journal = self._edits.journal
        self._acceptor = Acceptor(run)
        self._saver = Saver(run, self._edits, self.truth)
        self._ways_back: dict[ScoringOptions, Rescoring] = {}
        """To each earlier set of options, so that undoing a rule need not judge every case again."""
        self._show()
        with read_as(run.record.options):
            self._saver.compare_with_files()

    @property
    def warning(self) -> str | None:
        gone = "The run's folder is gone. Save now: unsaved edits cannot be opened again."
        return None if holds_run(self.run.folder) else gone

    @property
    def count(self) -> int:
        """The label and rule edits in force."""
        return sum(step.kind != "marks" for step in self._edits.edits)

    @property
    def unsaved(self) -> int:
        return self.unsaved_edits + len(self._edits.lessons)

    @property
    def has_lessons(self) -> bool:
        return bool(self._edits.lessons)

    @property
    def lesson(self) -> Lesson:
        """All the unsaved changes to the training data, as one."""
        return merged(self._edits.lessons)

    @property
    def times_taught(self) -> int:
        """How many lessons have been saved from this run."""
        return len(self._edits.saved_lessons)

    @property
    def unsaved_edits(self) -> int:
        """The rows, rules and marks that the files do not hold yet."""
        return self._saver.unsaved()

    @property
    def savable(self) -> int:
        """The unsaved ones, less the rows that have since been changed in the file itself."""
        return self.unsaved_edits - self._saver.outdated

    @property
    def titles(self) -> list[str]:
        """Of the edits and marks in force, oldest first."""
        return [step.title for step in self._edits.edits]

    @property
    def edited(self) -> set[int]:
        return set(self._edits.in_force.cases)

    def is_edited(self, position: int) -> bool:
        return position in self._edits.in_force.cases

    @property
    def as_run_pass_rate(self) -> float | None:
        return self.run.as_run_pass_rate

    def answers_old_text(self, position: int) -> bool:
        """Whether NLU's answer is to a transcription that has been edited since."""
        run, answers = self.run, self.run.answers[position]
        reworded = run.cases[position].text != run.as_run_cases[position].text
        return reworded and isinstance(answers.nlu, Prediction) and not heard_speech(answers, run.record.spec)

    def accept_intent(self, position: int) -> Applied:
        require_utterances(self.run)
        case = self._acceptor.intent(position, self.run.cases[position])
        return self._change_row(position, case, f"intent set to {case.intent}")

    def accept_both_intents(self, position: int) -> Applied:
        require_utterances(self.run)
        case = self._acceptor.both_intents(position, self.run.cases[position])
        return self._change_row(position, case, f"{case.also_right[-1]} is right too")

    def accept_entity(self, position: int, index: int) -> Applied:
        """`index` is into the verdict's entities."""
        require_utterances(self.run)
        old = self.run.cases[position]
        case = self._acceptor.entity(position, old, index)
        pair = self.run.judge_as(position, old).entities[index]
        done = "removed" if pair.got is None else "replaced" if pair.expected else "added"
        return self._change_row(position, case, f"{pair.name} {done}")

    def accept_all(self, position: int) -> Applied:
        require_utterances(self.run)
        case = self._acceptor.everything(position, self.run.cases[position])
        return self._change_row(position, case, "the engine's answer accepted")

    def accept_replies(self, position: int) -> Applied:
        return self._change_row(position, with_replies_accepted(self.run, position), "the new reply accepted")

    def edit_row(self, position: int, text: str, intent: str | None, annotation_cell: str) -> Applied:
        require_utterances(self.run)
        return self.set_row(
            position, typed_row(self.run.cases[position], text, intent or "", annotation_cell)
        )

    def set_row(self, position: int, case: Case, what: str = "row edited") -> Applied:
        require_utterances(self.run)
        unchanged = case == self.run.cases[position]
        return Applied("Nothing changed.") if unchanged else self._change_row(position, case, what)

    def accepting(self, positions: Iterable[int]) -> Batch:
        """Leaves out the rows that have no wrong answer to accept, and those that ASR is blamed for."""
        require_utterances(self.run)
        cases, left_out = {}, Counter[str]()
        for position in positions:
            verdict = self.run.verdicts[position]
            try:
                if verdict and verdict.blame == "asr":
                    raise InputError("ASR is blamed, so the answer is to other words.")
                cases[position] = self._acceptor.everything(position, self.run.cases[position])
            except InputError as error:
                left_out[error.problem.message] += 1
        return self._batch("the engine's answer accepted", cases, left_out)

    def relabelling(self, positions: Iterable[int], intent: str) -> Batch:
        rows = ((position, self.run.cases[position]) for position in positions)
        return self._batch(
            f"intent set to {intent}", {p: replace(c, intent=intent) for p, c in rows if not c.deleted}
        )

    def deleting(self, positions: Iterable[int]) -> Batch:
        gone = {p: replace(self.run.cases[p], intent=None, entities=None, deleted=True) for p in positions}
        return self._batch("deleted", gone)

    def apply(self, batch: Batch) -> Applied:
        """All its rows as one edit, which one undo takes back."""
        if not batch.cases:
            raise InputError(next(iter(batch.left_out), "Nothing would change."))
        if len(batch.cases) == 1:
            return self._change_row(*next(iter(batch.cases.items())), batch.what)
        _require_confirmed(batch.cases.values())
        title = f"{counted(len(batch.cases), 'row')}, {batch.what}"
        entry = {"kind": "row", "title": title, "cases": batch.cases}
        changed = self._commit(entry, lambda: map(self._edits.case, batch.cases))
        return Applied(f"{title}. {batch.effect}", changed)

    def _batch(self, what: str, cases: dict[int, Case], left_out: Mapping[str, int] | None = None) -> Batch:
        require_utterances(self.run)
        run = self.run
        cases = {position: case for position, case in cases.items() if case != run.cases[position]}
        outcomes = Counter(run.judge_as(position, case).outcome.word for position, case in cases.items())
        return Batch(what, cases, dict(outcomes.most_common()), dict(left_out or {}))

    def suggest_rule(self, position: int) -> str:
        require_utterances(self.run)
        return suggest_rule(self.run, position)

    def preview_rule(self, line: str) -> RulePreview:
        """The slow half of `add_rule`. It changes nothing, so it can run in a thread."""
        adjmap = self._adjmap_with(line.strip())
        try:
            rescoring = self.run.rescore(replace(self.run.rules.options, adjmap=adjmap))
        except InputError as error:
            raise InputError(_sentence(error.problem.message)) from None
        old, new = rescoring.old_verdicts, rescoring.changes
        flipped = [p for p in new if (before := old[p]) and before.is_pass != new[p].is_pass]
        fixed = tuple(p for p in flipped if new[p].is_pass)
        broken = tuple(p for p in flipped if not new[p].is_pass)
        return RulePreview(fixed, broken, tuple(new), rescoring)

    def add_rule(self, line: str, preview: RulePreview | None = None) -> Applied:
        rule = line.strip()
        if preview is None or preview.rescoring.rules.options.adjmap != self._adjmap_with(rule):
            preview = self.preview_rule(rule)
        entry = {"kind": "rule", "title": f"the rule {rule}", "rule": rule}
        changed = self._commit(entry, lambda: self._edits.in_force.rules, preview.rescoring)
        return Applied(f"Rule added: {len(preview.fixed):,} fixed, {len(preview.broken):,} broken.", changed)

    def rescored_with(self, settings: Mapping[str, Json]) -> Rescoring:
        """The slow half of `set_options`. It changes nothing, so it can run in a thread."""
        return self.run.rescore(replace(self.run.rules.options, **settings))

    def set_options(
        self, settings: Mapping[str, Json], title: str, rescoring: Rescoring | None = None
    ) -> Applied:
        entry = {"kind": "settings", "title": title, "settings": settings}
        return Applied(f"{_sentence(title)}.", self._commit(entry, rescoring=rescoring))

    def has_kept(self, settings: Mapping[str, Json]) -> bool:
        return settings.items() <= self._edits.saved.settings.items() & self._edits.in_force.settings.items()

    def keep_options(self) -> Applied:
        """Saves the settings alone, and no other pending change."""
        parts = list(filter(None, [self._saver.settings_part()]))
        saved = self.save(SavePlan([part.change for part in parts if part.change], "", parts))
        flags = self.run.record.options
        if flags.config and flags.config.suffix != ".toml":
            return replace(saved, message=f"{saved.message} A run with -c needs them as flags.")
        return saved

    def mark_known(self, positions: Iterable[int], note: str) -> Applied:
        """Positions that did not fail are passed over."""
        answers = {position: self.run.wrong_answer(position) for position in positions}
        marks = {
            position: KnownMark(answer, " ".join(note.split()))
            for position, answer in answers.items()
            if answer
        }
        if not marks:
            raise InputError("Only a case with a wrong answer can be marked as known.")
        title = f"{counted(len(marks), 'failure')} marked as known"
        return Applied(f"{title}.", self._commit({"kind": "marks", "title": title, "marks": marks}))

    def unmark_known(self, positions: Iterable[int]) -> Applied:
        marks = {position: None for position in positions if self.run.mark(position)}
        if not marks:
            raise InputError("There is no known mark to remove.")
        title = f"{counted(len(marks), 'known mark')} removed"
        return Applied(f"{title}.", self._commit({"kind": "marks", "title": title, "marks": marks}))

    def teach(self, lesson: Lesson) -> Applied:
        entry = {"kind": "lesson", **lesson.as_stored()}
        advice = " R tries the fix." if lesson.rows or lesson.entries else ""
        return Applied(f"{_sentence(lesson.title)}.{advice}", self._commit(entry))

    def drop_lessons(self) -> Applied:
        return Applied("The fix is dropped. No file was changed.", self._commit({"kind": "drop"}))

    def undo(self) -> Applied:
        steps = self._edits.steps
        if not steps:
            raise InputError("There is nothing to undo.")
        title = steps[-1].title
        if any(self._edits.saved_case(position).deleted for position in steps[-1].cases):
            with read_as(self.run.record.options):
                self._saver.compare_with_files()
        if any(self._edits.saved_case(position).deleted for position in steps[-1].cases):
            raise InputError(
                "That deletion is saved. Restore the file from git or .mtt/backups, then undo it."
            )
        return Applied(f"Undone: {title}.", self._commit({"kind": "undo"}, lambda: steps[-1:]))

    def plan_save(self, *, as_tsv: bool = False) -> SavePlan:
        """Where only the edits or only the lessons can be saved, the plan says why the others cannot."""
        with collector_paused(), read_as(self.run.record.options):
            if not self.has_lessons:
                return self._saver.plan(as_tsv=as_tsv)
            try:
                edits = self._saver.plan(as_tsv=as_tsv)
            except InputError as error:
                return _with_loss(
                    plan_saving(self.run, self.lesson, self.truth), f"The edits stay unsaved. {error}"
                )
            try:
                lessons = plan_saving(self.run, self.lesson, self.truth)
            except InputError as error:
                if not edits.files:
                    raise
                return _with_loss(edits, f"The changes to the training data stay unsaved. {error}")
        return _together(edits, lessons)

    def place(self, position: int) -> tuple[Path, int]:
        """The file and line at which the case stands now."""
        with read_as(self.run.record.options):
            return self._saver.place(position)

    def save(self, plan: SavePlan) -> Applied:
        try:
            applied = super().save(plan)
        finally:
            changed = self._show()
        return replace(applied, changed=changed)

    def _change_row(self, position: int, case: Case, what: str) -> Applied:
        _require_confirmed([case])
        # Judged first, so that a row on which a rule backtracks never reaches the journal.
        self.run.judge_as(position, case)
        title = f"line {case.line}, {what}"
        entry = {"kind": "row", "title": title, "cases": {position: case}}
        changed = self._commit(entry, lambda: [self._edits.case(position)])
        return Applied(f"{_sentence(title)}. {self._standing(position)}".strip(), changed)

    def _standing(self, position: int) -> str:
        verdict = self.run.verdicts[position]
        if self.run.cases[position].deleted:
            return "It leaves the file when you save."
        if self.answers_old_text(position):
            return "NLU's answer is to the old text: save and run again to test the new one."
        if verdict is None or verdict.status is Status.SERVER_FAILED:
            return ""
        if verdict.unscored:
            return "It checks nothing now, so it is unscored."
        if verdict.passed_on_fallback:
            return "It passes only on the transcription, which earns no credit."
        return "It passes." if verdict.is_pass else "It fails."

    def _commit(
        self,
        entry: JournalEntry,
        basis: Callable[[], Iterable[object]] = list,
        rescoring: Rescoring | None = None,
    ) -> tuple[int, ...]:
        """Refuses if another window has changed `basis`, which is what the edit was decided on."""
        before = list(basis())
        try:
            with self.journal.writing() as append:
                if list(basis()) != before:
                    raise InputError("Another mtt window has just edited this. Look again, then repeat it.")
                append(entry)
        finally:
            changed = self._show(rescoring)
        return changed

    def _show(self, rescoring: Rescoring | None = None) -> tuple[int, ...]:
        """Brings the run in line with the journal. Returns the positions that changed."""
        run, edits = self.run, self._edits
        changed, edits.touched = edits.touched, set()
        changed |= run.revise({p: edits.case(p) for p in changed if edits.case(p) is not run.cases[p]})
        as_run = run.record.spec.scoring
        adjmap = reduce(with_rule, edits.in_force.rules, as_run.adjmap)
        if (options := replace(as_run, adjmap=adjmap, **edits.in_force.settings)) != run.rules.options:
            if rescoring is None or rescoring.rules.options != options:
                rescoring = self._ways_back.pop(options, None) or run.rescore(options)
            changed |= self._adopt(rescoring)
        run.edit_marks({p: edits.in_force.marks.get(p, run.stored_marks.marks.get(p)) for p in changed})
        return tuple(sorted(changed))

    def _adopt(self, rescoring: Rescoring) -> set[int]:
        run = self.run
        rules, verdicts = run.rules, list(run.verdicts)
        changed = run.adopt(rescoring)
        undone = {position: verdict for position in changed if (verdict := verdicts[position])}
        self._ways_back[rules.options] = Rescoring(run.rules, list(run.verdicts), rules, undone)
        return changed

    def _adjmap_with(self, rule: str) -> str:
        require_utterances(self.run)
        parsed, adjmap = parse_adjmap(rule), self.run.rules.options.adjmap
        if parsed.problems:
            raise InputError(_sentence(parsed.problems[0].message))
        if [each.source for each in parsed.rules] != [rule]:
            raise InputError("Write one rule, as s/PATTERN/REPLACEMENT/FLAGS;")
        if has_rule(adjmap, rule):
            raise InputError("This rule is already in force.")
        return with_rule(adjmap, rule)


def typed_row(old: Case, text: str, intent: str, annotation_cell: str) -> Case:
    if not text.strip() and not old.audio:
        raise InputError("A row needs a transcription.")
    try:
        entities = parse_annotation(annotation_cell)
    except InputError as error:
        raise InputError(_sentence(error.problem.message)) from None
    if entities and text == old.text:
        # A cell holds no offsets, so the annotations that it leaves as they were keep theirs.
        kept = list(old.entities or ())
        cells = [format_annotation([annotation]) for annotation in kept]
        typed = list(entities)
        for index, annotation in enumerate(entities):
            if (cell := format_annotation([annotation])) in cells:
                typed[index] = kept.pop(cells.index(cell))
                cells.remove(cell)
        unchanged = format_annotation(entities) == format_annotation(old.entities)
        entities = old.entities if unchanged else tuple(typed)
    return replace(old, text=text, intent=intent.strip() or None, entities=entities)


def _with_loss(plan: SavePlan, loss: str) -> SavePlan:
    return replace(plan, losses=(loss, *plan.losses))


def _together(edits: SavePlan, lessons: SavePlan) -> SavePlan:
    if {each.path.resolve() for each in edits.files} & {each.path.resolve() for each in lessons.files}:
        sequel = "The changes to the training data are for the same file, and are shown next."
        return replace(edits, note=f"{edits.note} {sequel}".strip(), has_sequel=True)
    return replace(
        edits,
        files=edits.files + lessons.files,
        note=f"{edits.note} {lessons.note}".strip() if edits.files else lessons.note,
        parts=edits.parts + lessons.parts,
        losses=edits.losses + lessons.losses,
    )


def _sentence(message: str) -> str:
    return message[:1].upper() + message[1:]


def _require_confirmed(cases: Iterable[Case]) -> None:
    if any(case.is_unchecked for case in cases):
        raise InputError("A proposed row is settled in its review: press d on the start screen.")
