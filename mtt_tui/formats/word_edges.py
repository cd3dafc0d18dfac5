"""Whether offsets that a file gives fall between words."""

import re

from mtt_tui.model.cases import Annotation

# Latin, Greek and Cyrillic letters, with their combining accents.
_INSIDE_A_WORD = re.compile("(?<=[A-Za-z\u00c0-\u052f])[A-Za-z\u00c0-\u052f]")


def cut_word(entity: Annotation, text: str) -> str | None:
    """A warning, if the entity starts or ends inside a word."""
    if any(_INSIDE_A_WORD.match(text, edge or 0) for edge in (entity.start, entity.end)):
        return f"the entity {entity.literal!r} cuts a word. Check its offsets."
    return None
