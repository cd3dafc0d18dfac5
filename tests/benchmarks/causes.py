"""Are planted faults the top causes? `python -m tests.benchmarks.causes [--first-seed N] [--noise SHARE]`.

Each seed takes 2,000 public cases with right answers, plants five systematic faults of different kinds on
random targets, and spoils a share of the cases at random. Exits 1 if the five are the top five causes for
fewer than 18 of the 20 seeds on either data set. `--speed` times each view on 100,000 cases instead.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, replace

from mtt_tui.diagnosis import breakdown, speech
from mtt_tui.diagnosis.query import is_failure
from mtt_tui.diagnosis.symptoms.ranking import find_symptoms
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.answers import Answers, Entity, NoAnswer, Prediction, Transcript
from mtt_tui.model.cases import Case
from mtt_tui.model.modes import Mode
from tests.diagnosis.answered import answered_run
from tests.paths import SHARED_DATA

CASES, SEEDS, TARGET, SPEAKERS = 2000, 20, 18, 10
SMALLEST_FAULT, LARGEST_FAULT = 20, 60
# A cause is a planted fault if it is of that kind, and they share this much of all their cases.
OVERLAP = 0.8
DATES = ("date", "timeRange")


@dataclass
class Row:
    case: Case
    intent: str
    entities: list[Entity]
    right: tuple[Entity, ...]
    misheard: tuple[str, str] | None = None
    error: str | None = None

    def answers(self):
        text = self.case.text
        on_text = Prediction(text, self.intent, 0.9, tuple(self.entities))
        if self.error:
            return Answers(Transcript(text), NoAnswer(self.error))
        if not self.misheard:
            return Answers(Transcript(text), on_text)
        said, wrong = self.misheard
        heard = " ".join(wrong if word == said else word for word in text.split())
        kept = tuple(each for each in self.entities if said not in each.literal.split())
        intent = self.intent if len(kept) < len(self.entities) else "unrelated"
        return Answers(Transcript(heard), Prediction(heard, intent, 0.9, kept), on_text)

    def intact(self):
        """Two planted faults may share a case but not a mention, where one would hide the other."""
        return [each for each in self.entities if each in self.right]

    def change(self, entity, **changes):
        self.entities[self.entities.index(entity)] = replace(entity, **changes)

    def word_before(self, entity):
        before = self.case.text[: entity.start]
        return before.split()[-1] if before.strip() and before.endswith(" ") else ""

    def widen(self, entity):
        start = self.case.text.rindex(self.word_before(entity), 0, entity.start)
        self.change(entity, start=start, literal=self.case.text[start : entity.end])


def right_row(case, rng):
    """The data has no structures and no speakers, so dates are given one, and cases a speaker."""
    annotations, entities = [], []
    for each in case.entities:
        is_date = each.name in DATES
        value = {"month": rng.randint(1, 12), "day": rng.randint(1, 28)} if is_date else each.literal
        annotations.append(replace(each, value=None, canonical=value))
        entities.append(Entity(each.name, each.literal, value if is_date else None, each.start, each.end))
    speaker = f"speaker{rng.randrange(SPEAKERS)}"
    return Row(
        replace(case, entities=tuple(annotations), speaker=speaker), case.intent, entities, tuple(entities)
    )


class Planter:
    """Each fault is a method named after the kind of cause that should report it, and returns its cases."""

    def __init__(self, rows, rng):
        self.rows, self.rng = rows, rng
        self.intents = sorted({row.intent for row in rows})
        self.names = sorted({entity.name for row in rows for entity in row.entities})

    def pick(self, targets):
        """A random target that is common enough, and some of its rows, each with the thing to spoil."""
        found = defaultdict(dict)
        for position, row in enumerate(self.rows):
            for target, thing in targets(row):
                found[target][position] = thing
        common = [target for target in found if len(found[target]) >= SMALLEST_FAULT]
        if not common:
            return None, {}
        target = self.rng.choice(common)
        size = min(len(found[target]), self.rng.randint(SMALLEST_FAULT, LARGEST_FAULT))
        return target, dict(self.rng.sample(list(found[target].items()), size))

    def intent_confused(self):
        intent, chosen = self.pick(lambda row: [(row.intent, row)] if row.intent == row.case.intent else [])
        other = self.rng.choice([each for each in self.intents if each != intent])
        for row in chosen.values():
            row.intent = other
        return chosen

    def nlu_fallback(self):
        _, chosen = self.pick(lambda row: [(None, row)])
        for row in chosen.values():
            row.intent = "nlu_fallback"
        return chosen

    def server_error(self):
        _, chosen = self.pick(lambda row: [(None, row)])
        for row in chosen.values():
            row.error = f"HTTP 503, request {self.rng.getrandbits(64):016x}"
        return chosen

    def entities_swapped(self):
        _, chosen = self.pick(
            lambda row: [
                ((a.name, b.name), (a, b)) for a in row.intact() for b in row.intact() if a.name < b.name
            ]
        )
        for position, (one, other) in chosen.items():
            self.rows[position].change(one, name=other.name)
            self.rows[position].change(other, name=one.name)
        return chosen

    def entity_missed(self):
        _, chosen = self.pick(lambda row: [(each.name, each) for each in row.intact()])
        for position, entity in chosen.items():
            self.rows[position].entities.remove(entity)
        return chosen

    def wrong_mapping(self):
        _, chosen = self.pick(lambda row: [((e.name, e.literal), e) for e in row.intact() if not e.value])
        for position, entity in chosen.items():
            self.rows[position].change(entity, value="something else")
        return chosen

    def extra_word(self):
        _, chosen = self.pick(
            lambda row: [((e.name, word), e) for e in row.intact() if (word := row.word_before(e)).isalpha()]
        )
        for position, entity in chosen.items():
            self.rows[position].widen(entity)
        return chosen

    def wrong_field(self):
        _, chosen = self.pick(lambda row: [(e.name, e) for e in row.intact() if isinstance(e.value, dict)])
        field = self.rng.choice(("month", "day"))
        for position, entity in chosen.items():
            self.rows[position].change(entity, value={**entity.value, field: entity.value[field] + 1})
        return chosen

    def misheard(self):
        word, chosen = self.pick(
            lambda row: [(w, row) for w in row.case.text.split() if w.isalpha() and w[3:]]
        )
        for row in chosen.values():
            row.misheard = word, self.rng.choice((f"{word}ed", f"{word[:2]} {word[2:]}"))
        return chosen

    def speaker(self):
        """One speaker's cases go wrong in all sorts of ways, at a rate that 200 cases can show."""
        name = f"speaker{self.rng.randrange(SPEAKERS)}"
        own = [position for position, row in enumerate(self.rows) if row.case.speaker == name]
        for position in self.rng.sample(own, self.rng.randint(40, LARGEST_FAULT)):
            self.spoil(self.rows[position])
        return own

    def spoil(self, row):
        rng, how = self.rng, self.rng.choice(("intent", "word", "miss", "name", "value", "span"))
        if how == "word":
            row.misheard = rng.choice(row.case.text.split()), "blah"
        elif how == "intent" or not row.entities:
            row.intent = rng.choice([each for each in self.intents if each != row.case.intent])
        else:
            entity = rng.choice(row.entities)
            if how == "name":
                row.change(entity, name=rng.choice([name for name in self.names if name != entity.name]))
            elif how == "value":
                row.change(entity, value=f"value {rng.randrange(1000)}")
            elif how == "span" and row.word_before(entity):
                row.widen(entity)
            else:
                row.entities.remove(entity)


KINDS = (
    *("intent_confused", "nlu_fallback", "server_error", "entities_swapped", "entity_missed"),
    *("wrong_mapping", "extra_word", "wrong_field", "misheard", "speaker"),
)


def planted_run(cases, rng, noise, folder):
    """The run, and the cases of each planted fault by its kind. A kind with no target is passed over."""
    rows = [right_row(case, rng) for case in cases]
    planter, planted = Planter(rows, rng), {}
    for kind in rng.sample(KINDS, len(KINDS)):
        if len(planted) < 5 and (positions := getattr(planter, kind)()):
            planted[kind] = set(positions)
    for row in rng.sample(rows, round(noise * len(rows))):
        planter.spoil(row)
    run = answered_run([(row.case, row.answers()) for row in rows], Mode.ASR_NLU, folder=folder)
    return run, {kind: {p for p in positions if is_failure(run, p)} for kind, positions in planted.items()}


def not_in_top_five(run, planted):
    top = [(cause.kind, set(cause.positions)) for cause in find_symptoms(run)[:5]]
    return [
        kind
        for kind, cases in planted.items()
        if not any(kind == found and len(cases & own) >= OVERLAP * len(cases | own) for found, own in top)
    ]


def public_cases(name):
    return list(load_dataset(SHARED_DATA / "benchmarks" / name / "train.yml").cases)


def recovered(name, first_seed, noise, folder):
    cases, found = public_cases(name), 0
    for seed in range(first_seed, first_seed + SEEDS):
        rng = random.Random(seed)
        run, planted = planted_run(rng.sample(cases, CASES), rng, noise, folder)
        if missed := not_in_top_five(run, planted):
            print(f"{name}, seed {seed}: missed {', '.join(missed)} among {', '.join(planted)}")
        found += not missed
    print(f"{name}: the five planted faults are the top five for {found} of {SEEDS} seeds (target {TARGET})")
    return found


def print_speed(folder):
    rng = random.Random(0)
    run, _ = planted_run(rng.choices(public_cases("hwu64"), k=100_000), rng, 0.2, folder)
    print(run.summary()["transactions"])
    for view in (
        *(
            find_symptoms,
            breakdown.by_intent,
            breakdown.by_entity,
            breakdown.by_speaker,
            breakdown.confusions,
        ),
        *(breakdown.confidence_bins, speech.word_errors_by_frequency, speech.on_perfect_text),
    ):
        started = time.process_time()
        view(run)
        print(f"{view.__name__}: {time.process_time() - started:.2f} s of CPU")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--noise", type=float, default=0.03)
    parser.add_argument("--speed", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if options.speed:
            return print_speed(folder)
        found = [recovered(name, options.first_seed, options.noise, folder) for name in ("snips", "hwu64")]
    return int(min(found) < TARGET)


if __name__ == "__main__":
    sys.exit(main())
