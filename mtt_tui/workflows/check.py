"""Reading and linting a file without asking an engine."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from mtt_tui.config.layers import as_a_run_reads
from mtt_tui.diagnosis.markings import Markings, tally
from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.diagnosis.suspects.find import suspects_in_file
from mtt_tui.formats.adjmap import parse_adjmap
from mtt_tui.formats.audio.folder import default_audio_folder
from mtt_tui.formats.audio.lint import check_clips
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.lint import lint
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa.domain import is_domain_file, load_domain
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.rasa.project import find_domain, find_project, with_retrieval_actions
from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.stories.lint import domain_faults, duplicates, unknown_names
from mtt_tui.formats.stories.live_tests import live_test_files, load_test_cases
from mtt_tui.formats.stories.load import load_stories
from mtt_tui.model.annotations import Json
from mtt_tui.model.cases import base_intent
from mtt_tui.model.dataset import Dataset, Lexicon, StorySet
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.modes import Mode
from mtt_tui.model.stories import Domain
from mtt_tui.text.language import language_code


@dataclass(frozen=True, slots=True)
class CheckReport:
    cases: int = 0
    intents: int = 0
    """In Rasa data, `faq/pets` and `faq/bags` are one."""
    entities: int = 0
    """Outermost entity mentions."""
    excluded: int = 0
    stories: int = 0
    """Straight paths, once checkpoints and alternatives are expanded."""
    problems: tuple[Problem, ...] = ()
    audio_folder: Path | None = None
    audio_named: int = 0
    """Cases that name a clip."""
    audio_found: int = 0
    """Those whose clip can be read."""
    rules: int = 0
    """Adjudication rules."""
    dialogue_rules: int = 0
    domain: Path | None = None
    """The one that was read."""

    @property
    def errors(self) -> int:
        return sum(problem.level == "error" for problem in self.problems)

    def as_json(self) -> Json:
        folder = str(self.audio_folder) if self.audio_folder else None
        return {
            "cases": self.cases,
            "intents": self.intents,
            "entities": self.entities,
            "excluded": self.excluded,
            "stories": self.stories,
            "dialogue_rules": self.dialogue_rules,
            "domain": str(self.domain) if self.domain else None,
            "rules": self.rules,
            "audio": {"folder": folder, "named": self.audio_named, "found": self.audio_found},
            "problems": [
                {"line": p.line, "level": p.level, "message": p.message, "file": p.path, "column": p.column}
                for p in self.problems
            ],
        }


def check_file(
    path: Path, audio: Path | None = None, domain: Path | None = None, channel: int | None = None
) -> CheckReport:
    """Any supported file, with the adjmap beside it. An unreadable file is a report with one error."""
    if path.suffix.lower() == ".adjmap":
        return _check_adjmap(path)
    try:
        if path.is_dir() and (own := find_domain(path)):
            return _check_project(path, domain or own)
        if holds_stories(path):
            return _check_bot(path, [path], domain or _domain_near(path), path)
        if live_test_files(path) and not holds_nlu(path):
            return _check_bot(path, [], domain or _domain_near(path), path)
        if _is_domain(path):
            return _check_bot(path, [], path)
        with as_a_run_reads(path):
            report = check_dataset(load_dataset(path), audio, channel=channel)
    except InputError as error:
        return CheckReport(problems=(error.problem,))
    beside = path.parent / "mappings.adjmap"
    if not beside.is_file():
        return report
    adjmap = _check_adjmap(beside)
    return replace(report, problems=report.problems + adjmap.problems, rules=adjmap.rules)


def check_dataset(
    dataset: Dataset, audio: Path | None = None, *, listen: bool = True, channel: int | None = None
) -> CheckReport:
    """With `listen` off, only the clips' headers are read."""
    named = [case for case in dataset.cases if case.audio]
    folder, found = None, 0
    audio_problems: list[Problem] = []
    if named:
        folder = audio or default_audio_folder(dataset.path, (case.audio for case in named))
        expected = audio is not None or folder != dataset.path.parent
        found, audio_problems = check_clips(named, folder, str(dataset.path), expected, listen, channel)
    problems = [
        *dataset.problems,
        *lint(dataset),
        *_suspects(dataset),
        *_marked_both_ways(dataset),
        *audio_problems,
        *_emptiness(dataset),
    ]
    intents = {case.intent for case in dataset.cases if case.intent}
    return CheckReport(
        cases=len(dataset.cases),
        intents=len(set(map(base_intent, intents)) if dataset.originals else intents),
        entities=dataset.mentions,
        excluded=sum(case.excluded for case in dataset.cases),
        problems=_in_order(problems),
        audio_folder=folder,
        audio_named=len(named),
        audio_found=found,
    )


def _marked_both_ways(dataset: Dataset) -> Iterator[Problem]:
    language = language_code(dataset.language)
    samples = [Copy.of(case, language) for case in dataset.cases if case.intent]
    for first, phrase, uses in Markings(samples).both_ways() if dataset.mentions else ():
        other = next(samples[use.sample].case for use in uses if use.mark != uses[0].mark)
        places = " with ".join(f"line {case.line}" for case in (samples[uses[0].sample].case, other))
        message = f'samples of {first.intent} mark "{" ".join(phrase)}" {tally(uses)}.'
        message += f" Compare {places}, and settle on one way."
        yield Problem("warning", message, first.source or str(dataset.path), first.line)


def check_stories(stories: StorySet, domain: Domain | None = None) -> CheckReport:
    """Without a domain, names go unchecked."""
    problems = [*stories.problems, *duplicates(stories, domain)]
    if domain:
        problems += unknown_names(stories, domain)
    if stories.mode is Mode.CHAT:
        if not stories.stories:
            problems.append(Problem("error", "no test case can be used. Add one.", str(stories.path)))
        return CheckReport(cases=len(stories.stories), problems=_in_order(problems))
    if not stories.stories and not stories.rules:
        message = "no story can be used, so there is nothing to test. Add one that starts a conversation."
        problems.append(Problem("error", message, str(stories.path)))
    return CheckReport(
        stories=len(stories.stories), dialogue_rules=len(stories.rules), problems=_in_order(problems)
    )


def _check_project(folder: Path, domain: Path) -> CheckReport:
    """Training and test stories are read apart, since a checkpoint of one never continues the other."""
    data = folder / "data"
    places = (data, folder / "tests") if data.is_dir() else (folder,)
    report = _check_bot(places[0], list(filter(holds_stories, places)), domain, places[-1])
    if not report.domain:
        return report
    from mtt_tui.validation.validate import with_validation

    return replace(report, problems=_in_order(with_validation(report.problems, domain, places[0], folder)))


def _check_bot(
    nlu: Path, stories: list[Path], domain_path: Path | None, live: Path | None = None
) -> CheckReport:
    """A part that cannot be read does not hide the others' problems."""
    report, domain, dataset = CheckReport(), None, None
    problems: list[Problem] = []
    parts: list[CheckReport] = []
    with _noting(problems):
        # An empty `nlu:` beside stories is no fault.
        dataset = load_dataset(nlu) if holds_nlu(nlu) else None
        if dataset and (dataset.cases or dataset.problems):
            report = check_dataset(dataset)
    with _noting(problems):
        if domain_path:
            domain = with_retrieval_actions(load_domain(domain_path), dataset or _nlu_beside(domain_path))
            problems += domain_faults(domain, str(domain_path))
    for path in stories:
        with _noting(problems):
            parts.append(check_stories(load_stories(path), domain))
    with _noting(problems):
        if live and live_test_files(live):
            parts.append(check_stories(load_test_cases(live), domain))
    problems += [problem for part in (report, *parts) for problem in part.problems]
    return replace(
        report,
        cases=sum(part.cases for part in (report, *parts)),
        stories=sum(part.stories for part in parts),
        dialogue_rules=sum(part.dialogue_rules for part in parts),
        domain=domain_path if domain else None,
        problems=_in_order(dict.fromkeys(problems)),
    )


@contextmanager
def _noting(problems: list[Problem]) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problems.append(error.problem)


def _nlu_beside(domain: Path) -> Dataset | None:
    with suppress(InputError):
        return load_dataset(domain.parent / "data")
    return None


def _domain_near(path: Path) -> Path | None:
    project = find_project(path)
    return find_domain(project) if project else None


def _is_domain(path: Path) -> bool:
    if path.is_dir():
        return not holds_nlu(path) and any(map(is_domain_file, path.rglob("*")))
    return is_domain_file(path)


def _in_order(problems: Iterable[Problem]) -> tuple[Problem, ...]:
    return tuple(sorted(problems, key=lambda problem: (problem.path or "", problem.line or 0)))


def _check_adjmap(path: Path) -> CheckReport:
    try:
        adjmap = parse_adjmap((file := read_text(path)).text, path)
    except InputError as error:
        return CheckReport(problems=(error.problem,))
    return CheckReport(problems=file.warnings + adjmap.problems, rules=len(adjmap.rules))


def _suspects(dataset: Dataset) -> list[Problem]:
    problems = []
    for position, suspicions in suspects_in_file(dataset).items():
        case = dataset.cases[position]
        for suspicion in suspicions:
            message = f"{suspicion.reason[0].lower()}{suspicion.reason[1:]} Correct it if it is a slip."
            problems.append(Problem("warning", message, case.source or str(dataset.path), case.line or None))
    return problems


def _emptiness(dataset: Dataset) -> list[Problem]:
    if dataset.rows:
        return []
    # A project may be split into files, some with only dictionaries or synonyms.
    is_part = dataset.lexicon != Lexicon()
    message = "there are no cases, so nothing to test. Add some, or name another file."
    return [Problem("warning" if is_part else "error", message, str(dataset.path))]
