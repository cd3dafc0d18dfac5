"""Rasa's stories and rules, in YAML and Markdown."""

from mtt_tui.formats.stories.finding import holds_stories
from mtt_tui.formats.stories.load import count_blocks, load_stories, story_cases
from mtt_tui.formats.stories.writer import format_stories, training_stories

__all__ = [
    "count_blocks",
    "format_stories",
    "holds_stories",
    "load_stories",
    "story_cases",
    "training_stories",
]
