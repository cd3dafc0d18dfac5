"""Reads the stories of a file or a folder."""

import hashlib
from collections.abc import Callable, Collection
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.stories.blocks import Block
from mtt_tui.formats.stories.finding import (
    holds_stories,
    is_for_tests,
    is_test_file,
    story_files,
    story_format,
)
from mtt_tui.formats.stories.markdown_reader import read_markdown_stories
from mtt_tui.formats.stories.paths import Expansion
from mtt_tui.formats.syntax.faults import refuse_merge_conflict
from mtt_tui.formats.vendors.unread import holds_test_cases, refuse_unread_text
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.dataset import StorySet
from mtt_tui.model.errors import InputError, Problem

Keep = Callable[[int], Collection[int]]
"""Given how many stories and rules are written, the positions of those to use."""


def load_stories(path: Path, keep: Keep | None = None, *, training: bool = False) -> StorySet:
    """A broken story is skipped, as an error in `problems`; any wider fault raises `InputError`.

    With `training`, which `keep` implies, test stories are left out.
    """
    files = _files(path, training or keep is not None)
    problems: list[Problem] = []
    blocks = read_blocks(files, problems)
    if not blocks and not problems:
        raise _no_stories(path)
    problems += [warning for file in files for warning in file.warnings]
    if keep:
        blocks = [blocks[position] for position in sorted(keep(len(blocks)))]
    expansion = Expansion(blocks)
    digests = "".join(file.digest for file in files)
    return StorySet(
        path,
        "markdown" if all(story_format(file) == "markdown" for file in files) else "yaml",
        tuple(expansion.stories),
        tuple(expansion.rules),
        tuple(sorted(problems + expansion.problems, key=lambda found: (found.path or "", found.line or 0))),
        hashlib.sha256(digests.encode()).hexdigest() if path.is_dir() else digests,
    )


def count_blocks(path: Path) -> int:
    """How many training stories and rules are written: the number that `keep` is given."""
    return len(read_blocks(_files(path, training=True), []))


def story_cases(stories: StorySet) -> tuple[Case, ...]:
    whole = str(stories.path)
    return numbered(
        Case(story.name, line=story.line, source="" if story.source == whole else story.source, story=story)
        for story in stories.stories
    )


def _files(path: Path, training: bool) -> list[TextFile]:
    if not path.is_dir():
        file = read_text(path)
        if holds_test_cases(file) and not holds_stories(path):
            refuse_unread_text(file)
        if training and is_test_file(path):
            raise InputError(
                "these are test stories, by the file's name. Train on others, or rename it.", path
            )
        return [file]
    return [file for file in story_files(path) if not (training and is_for_tests(file.path, path))]


def read_blocks(files: list[TextFile], problems: list[Problem]) -> list[Block]:
    blocks: list[Block] = []
    for file in files:
        refuse_merge_conflict(file)
        if story_format(file) == "markdown":
            blocks += read_markdown_stories(file.text, str(file.path), problems)
        else:
            from mtt_tui.formats.stories.yaml_reader import read_yaml_stories

            blocks += read_yaml_stories(file.text, str(file.path), problems)
    return blocks


def _no_stories(path: Path) -> InputError:
    where = "any .yml, .yaml or .md file in this folder" if path.is_dir() else "this file"
    return InputError(
        f"no stories were found in {where}. They stand under 'stories:' in YAML, or '## a name' in Markdown.",
        path,
    )
