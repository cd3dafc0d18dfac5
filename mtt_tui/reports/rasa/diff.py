"""What changed between two folders of `rasa test`, as far as their files tell."""

from dataclasses import dataclass, field
from pathlib import Path

from mtt_tui.formats.rasa.results import Listed, ResultPart, read_results
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.reports.diff import DIFF_FORMAT, Flips
from mtt_tui.text.display import counted

GROUPS = ("regressed", "newly_failing", "fixed", "no_longer_failing", "changed", "added", "removed")
"""A case is `newly_failing`, not `regressed`, where nothing shows that the earlier test had it."""
_UNSURE = {"fixed": "no_longer_failing", "regressed": "newly_failing"}


@dataclass(slots=True)
class PartDiff:
    before: ResultPart
    after: ResultPart
    cases: dict[str, list[Listed]] = field(default_factory=lambda: {group: [] for group in GROUPS})
    paired: int | None = None
    """`None` unless both folders list every case."""

    def __post_init__(self) -> None:
        old, new = self.before, self.after
        if old.failed is None or new.failed is None:
            return
        for case in new.failed:
            if case not in old.failed:
                self.cases[_fate(case, old, "regressed", "added")].append(case)
            elif old.failed[case] != new.failed[case]:
                self.cases["changed"].append(case)
        for case in old.failed:
            if case not in new.failed:
                self.cases[_fate(case, new, "fixed", "removed")].append(case)
        if old.passed is not None and new.passed is not None:
            earlier, later = old.passed.union(old.failed), new.passed.union(new.failed)
            self.cases |= {"added": sorted(later - earlier), "removed": sorted(earlier - later)}
            self.paired = len(earlier & later)

    @property
    def name(self) -> str:
        names = ", then ".join(dict.fromkeys((self.before.name, self.after.name)))
        return f"entities ({names})" if self.after.is_of_entities else names

    @property
    def lists_failures(self) -> bool:
        return self.before.failed is not None and self.after.failed is not None

    @property
    def flips(self) -> Flips | None:
        return (
            Flips(self.paired, len(self.cases["fixed"]), len(self.cases["regressed"]))
            if self.paired
            else None
        )

    @property
    def moved(self) -> list[tuple[str, float, float]]:
        """Each label whose F1 changed, the furthest fall first."""
        old, new = self.before.f1, self.after.f1
        moved = [(label, old[label], f1) for label, f1 in new.items() if abs(old.get(label, f1) - f1) > 1e-9]
        return sorted(moved, key=lambda row: (row[2] - row[1], row[0]))

    @property
    def verdict_sentence(self) -> str:
        if self.flips:
            return self.flips.sentence
        if not self.lists_failures:
            return "No verdict: the failures are not listed, so only the figures can be compared."
        if self.paired == 0:
            return "No verdict: the tests have no case in common."
        gone, come = (len(self.cases[sure]) + len(self.cases[unsure]) for sure, unsure in _UNSURE.items())
        return f"No verdict: {counted(gone, 'failure')} only in A, and {come:,} only in B."

    def count(self, group: str) -> int | None:
        """`None` where the files leave it open."""
        if not self.lists_failures or self.cases.get(_UNSURE.get(group, "")):
            return None
        return None if group in ("added", "removed") and self.paired is None else len(self.cases[group])

    def as_json(self) -> dict[str, Json]:
        return {
            **{group: self.count(group) for group in GROUPS},
            "paired": self.paired,
            "p_value": self.flips.p_value if self.flips else None,
            "verdict": self.verdict_sentence,
            "figures": {"before": self.before.figures, "after": self.after.figures},
            "f1": {label: {"before": old, "after": new} for label, old, new in self.moved},
            "cases": {group: [case._asdict() for case in cases] for group, cases in self.cases.items()},
        }


def _fate(failure: Listed, other: ResultPart, flipped: str, absent: str) -> str:
    """What the other test, in which this case did not fail, made of it."""
    if other.passed is None:
        return _UNSURE[flipped]
    return flipped if failure in other.passed else absent


@dataclass(frozen=True, slots=True)
class ResultsDiff:
    before: Path
    after: Path
    parts: list[PartDiff]
    caveats: list[str]

    @property
    def is_incomplete(self) -> bool:
        return any(not p.lists_failures or p.before.unanswered or p.after.unanswered for p in self.parts)

    @property
    def has_new_failures(self) -> bool:
        return any(part.cases["regressed"] or part.cases["newly_failing"] for part in self.parts)

    def require_pairs(self) -> None:
        if all(part.paired == 0 for part in self.parts):
            raise InputError("The folders have no case in common. Compare two tests of the same data.")

    def as_json(self) -> dict[str, Json]:
        counts = {group: [part.count(group) for part in self.parts] for group in GROUPS}
        return {
            "format": DIFF_FORMAT,
            "before": str(self.before.absolute()),
            "after": str(self.after.absolute()),
            **{group: None if None in each else sum(filter(None, each)) for group, each in counts.items()},
            "caveats": self.caveats,
            "parts": {part.name: part.as_json() for part in self.parts},
        }


def diff_results(before: Path, after: Path) -> ResultsDiff:
    old, new = read_results(before), read_results(after)
    partners = {name: name for name in new if name in old}
    alone = [[n for n, p in side.items() if p.is_of_entities and n not in partners] for side in (old, new)]
    if all(len(extractors) == 1 for extractors in alone):
        partners[alone[1][0]] = alone[0][0]
    parts = [PartDiff(old[partners[name]], part) for name, part in new.items() if name in partners]
    if not parts:
        held = [", ".join(side) or "no report of Rasa's" for side in (old, new)]
        raise InputError(f"A has {held[0]}, and B has {held[1]}. Compare two tests of the same kind.")
    caveats = [
        *_of_folder("A", before, old, set(partners.values())),
        *_of_folder("B", after, new, set(partners)),
    ]
    if differ := [part.name for part in parts if part.before.size != part.after.size]:
        caveats.append(f"The test data differ for {', '.join(differ)}, so those figures are not comparable.")
    if any(not part.lists_failures for part in parts):
        caveats.append("To compare cases, test into an empty folder, without --no-errors.")
    if any(part.lists_failures and part.paired is None for part in parts):
        caveats.append(
            "Without lists of the successes, a failure in one folder alone may be a case that the other test"
            " did not have, and there is no p-value. Run both tests with --successes."
        )
    return ResultsDiff(before, after, parts, caveats)


def _of_folder(side: str, folder: Path, parts: dict[str, ResultPart], compared: set[str]) -> list[str]:
    notes = []
    if alone := [name for name in parts if name not in compared]:
        notes.append(f"Only {side} has a report for {', '.join(alone)}: not compared.")
    for part in parts.values():
        notes += [
            f"{side}'s {name} does not fit its report, as if from an earlier test: not read."
            for name in part.stale
        ]
        if part.unanswered:
            notes.append(f"{counted(part.unanswered, 'story', 'stories')} of {side} had no answer.")
    if (folder / "failed_stories.md").exists():
        notes.append(f"{side}'s failed_stories.md, in the format of Rasa 1, is not read.")
    if any(folder.glob("BASELINE-*.txt")):
        notes.append(f"{side} holds results of mtt's built-in baseline, not of a Rasa model.")
    return notes
