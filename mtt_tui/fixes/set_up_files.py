"""The files that take a lesson's vocabulary and training config, so that the next run has them."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from mtt_tui.config.project_file import FILE_NAME, find_project_file, read_project_file
from mtt_tui.config.rasa_project import RASA_CONFIG, find_rasa_project
from mtt_tui.engines.pipelines import Pipeline
from mtt_tui.fixes.lesson import Config, Lesson
from mtt_tui.fixes.workspace import FileChange, file_change, free_name
from mtt_tui.formats import vocabulary
from mtt_tui.formats.decoding import read_text
from mtt_tui.formats.syntax.toml import with_value
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.runs.scored import ScoredRun

# A top-level key with all under it, but for the comments that lead up to the next one.
_PIPELINE = re.compile(r"^pipeline:.*(?:(?:\n(?:#.*|\s*?))*?\n[ \t-].*)*", re.MULTILINE)
Settings = Mapping[tuple[str, ...], Json]


def project_file(run: ScoredRun, truth: Path) -> Path:
    """The `mtt.toml` that the next run of `truth` will read."""
    config = run.record.options.config
    is_own = config and config.suffix == ".toml" and config.is_file() and truth == run.record.spec.truth
    return (config if is_own else find_project_file(truth)) or truth.parent / FILE_NAME


def settings_change(path: Path, settings: Settings) -> FileChange | None:
    file = read_text(path) if path.exists() else None
    if file:
        read_project_file(path)
    raw = file.raw if file else ""
    for keys, value in settings.items():
        raw = with_value(raw, keys, value)
    return file_change(path, file, raw)


def set_up_changes(run: ScoredRun, truth: Path, lesson: Lesson) -> list[FileChange]:
    toml, engine = project_file(run, truth), run.record.spec.nlu
    changes, settings = list[FileChange | None](), dict[tuple[str, ...], Json]()
    if lesson.words:
        path, change = _vocabulary(run, toml, lesson.words)
        changes.append(change)
        settings["run", "vocabulary"] = os.path.relpath(path, toml.parent)
    if lesson.config and engine and Pipeline.of_text(*lesson.config).kind == "rasa":
        changes.append(_rasa_config(truth, lesson.config))
    elif lesson.config and engine:
        path, change = _baseline_config(toml, lesson.config)
        changes.append(change)
        settings["nlu", engine.title, "pipeline"] = os.path.relpath(path, toml.parent)
    return list(filter(None, [*changes, settings_change(toml, settings) if settings else None]))


def with_pipeline_of(config: str, other: str) -> str:
    """A Rasa config with another's NLU pipeline, and its own policies."""
    if not (new := _PIPELINE.search(other)):
        raise InputError("this config has no `pipeline` at its top level. Give it one.")
    if not (old := _PIPELINE.search(config)):
        return f"{config.rstrip()}\n\n{new[0]}\n"
    return config[: old.start()] + new[0] + config[old.end() :]


def _vocabulary(run: ScoredRun, toml: Path, words: Sequence[str]) -> tuple[Path, FileChange | None]:
    """The project's own list grows. A new one starts with what the run had."""
    own = read_project_file(toml).defaults.vocabulary if toml.exists() else None
    path = own or free_name(toml.with_name(vocabulary.FILE_NAME), ".txt", "new")
    file = read_text(path) if path.exists() else None
    present = {phrase.casefold() for phrase in vocabulary.read_vocabulary(path)} if file else set()
    new = [word for word in (*run.record.spec.phrases, *words) if word.casefold() not in present]
    raw, newline = (file.raw, file.newline) if file else ("", "\n")
    raw += newline if new and raw and not raw.endswith("\n") else ""
    return path, file_change(path, file, raw + "".join(word + newline for word in new))


def _baseline_config(toml: Path, config: Config) -> tuple[Path, FileChange | None]:
    if (path := toml.parent / config.file).is_file() and read_text(path).text == config.text:
        return path, None
    path = free_name(toml.with_name(Path(config.file).name), ".yml", "new")
    return path, file_change(path, None, config.text)


def _rasa_config(truth: Path, config: Config) -> FileChange | None:
    if not (project := find_rasa_project(truth)):
        raise InputError(f"There is no Rasa project with a {RASA_CONFIG} here to take the pipeline.")
    file = read_text(project / RASA_CONFIG)
    text = with_pipeline_of(file.raw.replace(file.newline, "\n"), config.text)
    return file_change(file.path, file, text.replace("\n", file.newline))
