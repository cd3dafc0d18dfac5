"""Reads a project's files as Rasa 3.6 chooses them, and keeps the place of every name."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yaml import MappingNode, Node, ScalarNode

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.load import load_dataset
from mtt_tui.formats.rasa import shapes
from mtt_tui.formats.rasa.domain import domain_files, is_for_rasa_3, load_domain
from mtt_tui.formats.rasa.load import holds_nlu
from mtt_tui.formats.rasa.yaml_reader import NEWEST_VERSION
from mtt_tui.formats.stories.blocks import Block
from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.stories.load import read_blocks
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.formats.syntax.shapes import Shape, misfits
from mtt_tui.formats.syntax.yaml_nodes import compose_yaml, fields, items, line_of, scalar
from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.model.stories import Domain

DOMAIN, CONFIG = Path("domain.yml"), Path("config.yml")
_YAML = (".yml", ".yaml")
_SECTIONS = ("intents", "entities", "slots", "actions", "forms", "responses")

Place = tuple[str, int]


class Note(Problem):
    """A warning that `rasa data validate` does not count, so that it decides no exit status."""


def note(message: str, path: Path | str | None = None, line: int | None = None) -> Note:
    return Note("warning", message, str(path) if path else None, line)


@dataclass(frozen=True, slots=True)
class Declared:
    """One name of a domain's section, or a response among the data."""

    name: str
    place: Place
    details: Node | None

    def place_of(self, word: str) -> Place:
        """Where its details first have this word."""
        lines = (line_of(node) for node in _scalars(self.details) if scalar(node) == word)
        return self.place[0], next(lines, self.place[1])


@dataclass(slots=True)
class Project:
    domain_path: Path
    domain: Domain = field(default_factory=Domain)
    is_rasa_3: bool = True
    entries: dict[str, list[Declared]] = field(default_factory=lambda: {name: [] for name in _SECTIONS})
    examples: list[tuple[Case, Place]] = field(default_factory=list)
    blocks: list[Block] = field(default_factory=list)


class ProjectReader:
    """With `any_version`, an older bot is read as its own Rasa reads it, and not refused as 3.6 would."""

    def __init__(self, *, any_version: bool = False) -> None:
        self.problems: list[Problem] = []
        self._any_version = any_version

    def domain_or_default(self, domain: Path) -> Path:
        if not (found := self._or_default(domain, DOMAIN)):
            raise InputError("no such file or folder. Name the bot's domain with --domain.", domain)
        return found

    def check_config(self, config: Path) -> None:
        if not (found := self._or_default(config, CONFIG)):
            raise InputError(
                "no such file, and Rasa validates nothing without it. Name it with --config.", config
            )
        if importers := self._document(read_text(found), shapes.CONFIG).get("importers"):
            message = (
                "importers: are not run, so only --domain and --data are read. Name all the files there."
            )
            self.problems.append(note(message, found, line_of(importers)))

    def _or_default(self, path: Path, default: Path) -> Path | None:
        if path.exists() or not default.exists():
            return path if path.exists() else None
        self.problems.append(note(f"no such file or folder, so {default} is used, as in Rasa.", path))
        return default

    def data_files(self, data: Sequence[Path]) -> list[Path]:
        files: dict[Path, Path] = {}
        for path in data:
            if not path.exists():
                self.problems.append(note("no such file or folder. Name the bot's data with --data.", path))
                continue
            for file in files_in(path):
                files.setdefault(file.resolve(), file)
        return list(files.values())

    def read(self, domain: Path, files: Sequence[Path]) -> Project:
        """A domain that cannot be read raises `InputError`; any other file is an error in `problems`."""
        project = Project(domain)
        self._read_domain(project)
        for path in files:
            try:
                self._read_data(project, path)
            except InputError as error:
                self.problems.append(error.problem)
        return project

    def _read_domain(self, project: Project) -> None:
        before = len(self.problems)
        for file in domain_files(project.domain_path):
            document = self._document(file, shapes.DOMAIN)
            for section, node in () if self._is_skipped(document, file.path) else document.items():
                if section in _SECTIONS:
                    project.entries[section] += _entries(node, file.path)
        if not any(project.entries.values()):
            return
        project.domain = load_domain(project.domain_path)
        if is_for_rasa_3(project.domain):
            return
        if self._any_version:
            project.is_rasa_3 = False
            del self.problems[before:]
        elif project.domain.slots and self.problems[before:]:
            message = (
                "this is a domain for Rasa 1 or 2, and the rules here are 3.6's. `mtt check .` reads it."
            )
            self.problems[before:] = [Problem("error", message, str(project.domain_path))]

    def _read_data(self, project: Project, path: Path) -> None:
        file, suffix = read_text(path), path.suffix.lower()
        has_nlu, has_stories = holds_nlu(path), holds_stories(path)
        if suffix == ".md" and project.is_rasa_3:
            if has_nlu or has_stories:
                self.problems.append(note("Rasa 3 passes over Markdown. Convert it, or remove it.", path))
            return
        before = len(self.problems)
        if suffix in _YAML and (has_nlu or has_stories or "responses:" in file.text):
            document = self._document(file, shapes.DATA if project.is_rasa_3 else None)
            if self._is_skipped(document, path):
                return
            project.entries["responses"] += _entries(document.get("responses"), path)
        own: list[Problem] = []
        if has_stories:
            project.blocks += read_blocks([file], own)
            # Rasa skips such a story too, and goes on.
            own = [note(problem.message, problem.path, problem.line) for problem in own]
        if has_nlu:
            dataset = load_dataset(path)
            project.examples += [(case, (str(path), case.line)) for case in dataset.cases if case.intent]
            own += [p if p.level == "error" else note(p.message, p.path, p.line) for p in dataset.problems]
        if len(self.problems) == before:
            self.problems += own

    def _is_skipped(self, document: dict[str, Node], path: Path) -> bool:
        if skipped := _is_too_new(document.get("version")):
            message = 'Rasa 3.6 skips a file of this version. Write "3.1".'
            self.problems.append(note(message, path, line_of(document["version"])))
        return skipped

    def _document(self, file: TextFile, shape: Shape | None) -> dict[str, Node]:
        refuse_merge_conflict(file)
        root = compose_yaml(file.text, file.path)
        if root and shape:
            self.problems += misfits(root, shape, file.path)
        return fields(root, file.path)


def files_in(path: Path) -> list[Path]:
    return list(files_below(path, (*_YAML, ".json", ".md"))) if path.is_dir() else [path]


def _is_too_new(version: Node | None) -> bool:
    parts = scalar(version).split(".")[:2]
    return (
        all(part.isdecimal() and len(part) < 10 for part in parts) and tuple(map(int, parts)) > NEWEST_VERSION
    )


def _entries(section: Node | None, path: Path) -> Iterator[Declared]:
    """Whether it is a mapping, or a list of names and mappings."""
    for item in [section] if isinstance(section, MappingNode) else items(section):
        for name, details in item.value if isinstance(item, MappingNode) else [(item, None)]:
            yield Declared(scalar(name), (str(path), line_of(name)), details)
            # In a list, Rasa takes any further key for a property that was indented too little.
            if item is not section:
                break


def _scalars(node: Node | None) -> Iterator[Node]:
    if isinstance(node, ScalarNode):
        yield node
    for child in [value for _, value in node.value] if isinstance(node, MappingNode) else items(node):
        yield from _scalars(child)
