"""What the entity tagger is told about each word. Case is left out, as it does not survive speech."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import groupby

from mtt_tui.engines.local_nlu.phrases import Mark
from mtt_tui.engines.local_nlu.sentences import Sentence


def word_features(sentence: Sentence, intent: str | None, seen: Iterable[Mark]) -> list[list[str]]:
    """`seen` marks the phrases that other samples annotate."""
    words = [_encodable(word) for word in sentence.words]
    intent = _encodable(intent or "")
    padded = ("<", "<", *words, ">", ">")
    rows = []
    for index, word in enumerate(words):
        far_before, before, _, after, far_after = padded[index : index + 5]
        rows.append(
            [
                *_own_features(word),
                f"-2={far_before}",
                f"-1={before}",
                f"+1={after}",
                f"+2={far_after}",
                f"-1w={before} {word}",
                f"w+1={word} {after}",
                f"i={intent}",
                f"iw={intent} {word}",
                f"i-1={intent} {before}",
            ]
        )
    for source, marks in (("listed", sentence.marks), ("seen", seen)):
        for start, end, name in marks:
            for index in range(start, end):
                place = f"{source}={_encodable(name)} {'B' if index == start else 'I'}"
                # The word before a phrase tells its role: "from" Oslo, "to" Oslo.
                rows[index] += (place, f"{place} {padded[start + 1]}")
    return rows


def _encodable(text: str) -> str:
    """CRFsuite fails on a lone surrogate, which a JSON escape can produce."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


@lru_cache(maxsize=20_000)
def _own_features(word: str) -> tuple[str, ...]:
    shape = "".join(kind for kind, _ in groupby(map(_character_kind, word)))
    size = len(word) if "0" in shape else ""
    return (f"w={word}", f"p3={word[:3]}", f"s3={word[-3:]}", f"s2={word[-2:]}", f"shape={shape}{size}")


def _character_kind(character: str) -> str:
    return "0" if character.isdigit() else "a" if character.isalpha() else character
