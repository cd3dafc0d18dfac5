"""`mtt data validate`: whether a Rasa project's domain, NLU data, stories and rules fit together."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.rasa.domain import domain_files
from mtt_tui.formats.stories.finding import is_for_tests
from mtt_tui.formats.stories.lint import NOT_IN_DOMAIN
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import Domain
from mtt_tui.validation.contradictions import contradictions
from mtt_tui.validation.domain import (
    bare_slots,
    domain_problems,
    name_problems,
    repeated_examples,
    unloadable,
)
from mtt_tui.validation.project import Note, Project, ProjectReader, files_in, note

__all__ = ["Note", "validate", "with_validation"]


def validate(
    domain: Path,
    data: Sequence[Path],
    config: Path,
    max_history: int | None = None,
    *,
    stories_only: bool = False,
) -> list[Problem]:
    """Errors, warnings and notes are those that fail Rasa 3.6 always, on request and never."""
    settings, reader = ProjectReader(), ProjectReader()
    try:
        settings.check_config(config)
    except InputError as error:
        settings.problems.append(error.problem)
    try:
        project = reader.read(reader.domain_or_default(domain), reader.data_files(data))
    except InputError as error:
        return [*settings.problems, *reader.problems, error.problem]
    found = list(reader.problems)
    # What a broken file holds would be missed everywhere else.
    if not any(problem.level == "error" for problem in found):
        found += _between_files(project, max_history, stories_only)
        found += () if stories_only else repeated_examples(project)
    return settings.problems + sorted(
        dict.fromkeys(found), key=lambda problem: (problem.path or "", problem.line or 0)
    )


def with_validation(told: Sequence[Problem], domain: Path, data: Path, folder: Path) -> list[Problem]:
    """What `mtt check` has `told` of a bot's files one by one, and as warnings what is new to it here."""
    reader = ProjectReader(any_version=True)
    own = {file.path for file in domain_files(domain)}
    files = [file for file in files_in(data) if file not in own and not is_for_tests(file, folder)]
    try:
        project = reader.read(domain, files)
    except InputError as error:
        return [*told, replace(error.problem, level="warning")]
    places = {(problem.path, problem.line) for problem in told}
    found = [problem for problem in reader.problems if (problem.path, problem.line) not in places]
    if not any(problem.level == "error" for problem in told):
        found += _between_files(project, None, stories_only=False)
    # A missing name is told once, with the more exact place that it has here.
    causes, read = {_cause(problem) for problem in found}, {str(path) for path in (domain, *own, *files)}
    kept = [p for p in told if p.level == "error" or p.path not in read or _cause(p) not in causes]
    return kept + [Problem("warning", p.message, p.path, p.line) for p in dict.fromkeys(found)]


def _cause(problem: Problem) -> object:
    name, missing, _ = problem.message.partition(NOT_IN_DOMAIN)
    return name if missing else (problem.message, problem.path, problem.line)


def _between_files(project: Project, max_history: int | None, stories_only: bool) -> Iterator[Problem]:
    if stories_only and (faults := list(unloadable(project))):
        consequence = "Until then stories are compared without the domain, as in Rasa."
        yield from (note(f"{fault.message} {consequence}", fault.path, fault.line) for fault in faults)
        project = replace(project, domain=Domain())
    yield from bare_slots(project)
    yield from contradictions(project, max_history)
    if not stories_only:
        yield from domain_problems(project)
        yield from name_problems(project)
