"""Tells story files from a project's other files."""

import re
from collections.abc import Iterator
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, read_text
from mtt_tui.formats.files import files_below
from mtt_tui.formats.stories.markdown_reader import NLU_HEADING, Line, is_dialogue, is_turn, sections
from mtt_tui.model.errors import InputError
from mtt_tui.model.stories import StoryFormat

_BY_SUFFIX: dict[str, StoryFormat] = {".yml": "yaml", ".yaml": "yaml", ".md": "markdown"}
_YAML_SECTION = re.compile(
    r"""^(?:["']?(?:stories|rules)["']? *:| +(?:stories|rules) *:\s*- +(?:story|rule) *:)""", re.MULTILINE
)
_MARKDOWN_TURN = re.compile(r"^[ \t]*[*>]", re.MULTILINE)
_RETRIEVAL_INTENT = re.compile(r"\*\s*[^\s:{/]+/[^\s:{]+")


def holds_stories(path: Path) -> bool:
    """Whether the file, or any in the folder, has stories or rules. An unreadable one has none."""
    try:
        if path.is_dir():
            return any(story_files(path))
        # A pipe can be read only once.
        return (
            path.is_file() and path.suffix.lower() in (*_BY_SUFFIX, ".txt") and _has_stories(read_text(path))
        )
    except (InputError, OSError):
        return False


def story_files(folder: Path) -> Iterator[TextFile]:
    paths = (path for path in files_below(folder, _BY_SUFFIX) if path.stem.lower() != "readme")
    return filter(_has_stories, map(read_text, paths))


def story_format(file: TextFile) -> StoryFormat:
    return _BY_SUFFIX.get(file.path.suffix.lower()) or (
        "yaml" if _YAML_SECTION.search(file.text) else "markdown"
    )


def is_test_file(path: Path) -> bool:
    return path.name.lower().startswith("test_") or path.stem.lower() == "conversation_tests"


def is_for_tests(file: Path, folder: Path) -> bool:
    return is_test_file(file) or (file.is_relative_to(folder) and "tests" in file.relative_to(folder).parts)


def _has_stories(file: TextFile) -> bool:
    text = file.text
    if story_format(file) == "yaml":
        return bool(_YAML_SECTION.search(text))
    if not _MARKDOWN_TURN.search(text):
        return False
    found = sections(text, "", [])
    others = [lines for (_, heading), lines in found if not NLU_HEADING.match(heading)]
    # NLU examples may be bulleted with `*` too.
    return any(map(is_dialogue, others)) or (len(others) == len(found) and any(map(_is_only_steps, others)))


def _is_only_steps(lines: list[Line]) -> bool:
    """Prose has bullets too, and a file of responses has `* faq/pets` above the bot's words."""
    has_turn = any(is_turn(line) and not _RETRIEVAL_INTENT.fullmatch(line) for _, line in lines)
    return has_turn and all(line[0] in "*->" for _, line in lines)
