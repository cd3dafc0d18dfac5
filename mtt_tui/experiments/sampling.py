"""Seeded, stratified samples of cases: a split, folds, and shrinking training sets.

Results are positions into the cases, in ascending order. Cases with no intent are a class of their own.
Draws come from a hash of the seed and the text, since `random` promises no stable shuffle across versions.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from mtt_tui.model.cases import Case
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import counted
from mtt_tui.text.normalise import text_identity

Positions = tuple[int, ...]
_Class = str | None


@dataclass(frozen=True, slots=True)
class Folds:
    test: list[Positions]
    """Each fold's test part. Its training part is all the other folds."""
    left_out: dict[str, int]
    """The intents too rare to be in every fold, with how many cases each has."""


def split(
    cases: Sequence[Case], training_fraction: float, seed: int, language: str = "en"
) -> tuple[Positions, Positions]:
    """Training and test positions. Cases with the same text stay together, even if that bends a count."""
    if not 0 < training_fraction < 1:
        raise InputError(
            f"A training fraction of {training_fraction:g} leaves one side with nothing. "
            "Give a number between 0 and 1, such as 0.8."
        )
    sizes = Counter(case.intent for case in cases)
    training = _training_counts(sizes, training_fraction)
    rooms = (training, sizes - training)
    sides: tuple[list[int], list[int]] = ([], [])
    for group in _same_text_groups(cases, range(len(cases)), seed, language):
        needs = [cases[position].intent for position in group]
        side = _side_for(needs, rooms, _draw(seed, "side", cases[group[0]].key))
        sides[side].extend(group)
        for intent in needs:
            rooms[side][intent] -= 1
    if not all(sides):
        raise InputError(
            f"Splitting {counted(len(cases), 'example')} leaves nothing to {'test' if sides[0] else 'train'} "
            "on. Give an intent at least 2 different examples."
        )
    return tuple(sorted(sides[0])), tuple(sorted(sides[1]))


def folds(cases: Sequence[Case], count: int, seed: int, language: str = "en") -> Folds:
    """Cases with the same text share a fold; apart from that, an intent's counts differ by at most 1."""
    if count < 2:
        raise InputError(f"Cross-validation needs at least 2 folds, not {count}.")
    if count > len(cases):
        raise InputError(
            f"There are more folds ({count}) than examples ({len(cases)}). Use fewer folds, or add examples."
        )
    kept, left_out = without_rare(cases, count, language)
    return Folds(dealt(cases, kept, count, seed, language), left_out)


def dealt(
    cases: Sequence[Case], positions: Iterable[int], count: int, seed: int, language: str
) -> list[Positions]:
    """Those cases in `count` parts, as `folds` has them."""
    parts: list[list[int]] = [[] for _ in range(count)]
    held: defaultdict[_Class, list[int]] = defaultdict(lambda: [0] * count)
    groups = _same_text_groups(cases, positions, seed, language)
    # Dealing one intent at a time keeps the folds' sizes level too.
    for group in sorted(groups, key=lambda group: (-len(group), cases[group[0]].intent or "")):
        _, _, fold = min(zip(held[cases[group[0]].intent], map(len, parts), range(count), strict=True))
        parts[fold] += group
        for position in group:
            held[cases[position].intent][fold] += 1
    return [tuple(sorted(part)) for part in parts]


def without_rare(cases: Sequence[Case], least: int, language: str = "en") -> tuple[Positions, dict[str, int]]:
    """Leaves out the intents with fewer than `least` different texts, and counts their cases.

    Raises unless two intents remain, since a model of one intent cannot be wrong.
    """
    different = {(case.intent, text_identity(case.text, language)) for case in cases}
    texts = Counter(intent for intent, _ in different if intent)
    rare = {intent for intent, count in texts.items() if count < least}
    _require_two_intents(sorted(texts), sorted(texts.keys() - rare), least)
    left_out = Counter(case.intent for case in cases if case.intent in rare)
    kept = tuple(position for position, case in enumerate(cases) if case.intent not in rare)
    return kept, {intent: left_out[intent] for intent in sorted(rare)}


def reduced(cases: Sequence[Case], percentage_left_out: float, seed: int) -> Positions:
    """What is left to train on. It holds every intent, and all that a higher percentage would leave."""
    if not percentage_left_out >= 0:
        raise InputError(f"A percentage to leave out must be from 0 to 99, not {percentage_left_out:g}.")
    size = int(len(cases) * max(100 - percentage_left_out, 0) / 100)
    if not size:
        raise InputError(
            f"Leaving out {percentage_left_out:g}% of {counted(len(cases), 'training example')} "
            "leaves nothing to train on. Give a lower percentage."
        )
    classes: defaultdict[_Class, list[tuple[float, int]]] = defaultdict(list)
    for position, case in enumerate(cases):
        classes[case.intent].append((_draw(seed, "reduce", case.key), position))
    # Ordered by how far into its own class a case is, every prefix is stratified.
    order = sorted(
        (rank / len(members), draw, position)
        for members in classes.values()
        for rank, (draw, position) in enumerate(sorted(members))
    )
    return tuple(sorted(position for _, _, position in order[: max(size, len(classes))]))


def kept_blocks(count: int, percentage_left_out: int, seed: int) -> Positions:
    """Which of so many stories are left: as many as in Rasa, and all that a higher percentage would leave."""
    if not 0 <= percentage_left_out < 100:
        raise InputError(f"A percentage to leave out must be from 0 to 99, not {percentage_left_out}.")
    size = max(count - round(percentage_left_out / 100 * count), 1)
    return tuple(sorted(sorted(range(count), key=lambda block: _draw(seed, "block", str(block)))[:size]))


def _require_two_intents(intents: list[str], common: list[str], least: int) -> None:
    if len(intents) < 2:
        found = f"only one intent, {intents[0]}" if intents else "no intent"
        raise InputError(f"The data has {found}. Add examples until there are at least 2 intents.")
    if len(common) < 2:
        found = f"Only one intent, {common[0]}, has" if common else "No intent has"
        raise InputError(
            f"{found} {least} or more different examples, and at least 2 intents must. "
            "Add examples or, in a cross-validation, use fewer folds."
        )


def _training_counts(sizes: Counter[_Class], fraction: float) -> Counter[_Class]:
    """Rasa 3.6's counts: retrieval intents first, smallest first, carrying the remainders along."""
    counts: Counter[_Class] = Counter()
    handled = trained = 0
    for intent in sorted(sizes, key=lambda name: (name is None, "/" not in (name or ""), sizes[name])):
        handled += sizes[intent]
        counts[intent] = min(max(int(handled * fraction) - trained, 1), sizes[intent] - 1)
        trained += counts[intent]
    return counts


def _same_text_groups(
    cases: Sequence[Case], positions: Iterable[int], seed: int, language: str
) -> list[list[int]]:
    """Shuffled, but largest first, so that the single cases can make the counts come out right."""
    groups: defaultdict[str, list[int]] = defaultdict(list)
    for position in positions:
        # Clips of silence have no text in common.
        groups[text_identity(cases[position].text, language) or cases[position].key].append(position)

    def order(group: list[int]) -> tuple[int, float]:
        first = cases[group[0]]
        return -len(group), _draw(seed, "order", first.text.strip() or first.key)

    return sorted(groups.values(), key=order)


def _side_for(needs: list[_Class], rooms: Sequence[Counter[_Class]], draw: float) -> int:
    """The side that the cases overfill less; if they fit both, a draw weighted by the room left."""
    counts = Counter(needs).items()
    excess = [sum(max(count - room[intent], 0) for intent, count in counts) for room in rooms]
    if any(excess):
        return int(excess[1] < excess[0])
    training, test = (room[needs[0]] for room in rooms)
    return int(draw * (training + test) >= training)


def _draw(seed: int, purpose: str, text: str) -> float:
    """Uniform from 0 to 1."""
    message = f"{seed}\0{purpose}\0{text}".encode("utf-8", "surrogatepass")
    return int.from_bytes(hashlib.blake2b(message, digest_size=6).digest()) / 2**48
