"""ASR or NLU: which words were misheard, which of those mattered, and how NLU does without them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from rapidfuzz.distance import Levenshtein

from mtt_tui.diagnosis.asked import Positions, asked
from mtt_tui.model.annotations import Json
from mtt_tui.model.answers import Prediction, Transcript
from mtt_tui.model.modes import Mode
from mtt_tui.model.verdicts import EntityVerdict
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.runs.stages import heard_speech
from mtt_tui.scoring.align import compared_words
from mtt_tui.scoring.readings import chosen_reading
from mtt_tui.scoring.rules import Rules
from mtt_tui.scoring.tally import rate
from mtt_tui.text.respelling import texts
from mtt_tui.text.spans import starts_of

Slip = tuple[str, str]
"""A stretch of words as said and as heard. One side is `""` where words were dropped or added."""
_SHORTEST_TELLING = 4


@dataclass(frozen=True, slots=True)
class WordError:
    said: str
    heard: str
    count: int
    """How often it occurs, which may be twice in one case."""
    mattered: int
    """The cases blamed on ASR that it may well have failed."""
    positions: Positions


def word_errors_by_frequency(run: ScoredRun) -> list[WordError]:
    found: dict[Slip, list[int]] = defaultdict(list)
    mattered: Counter[Slip] = Counter()
    for position, verdict in asked(run):
        if verdict.words and verdict.words.total:
            slips = slips_in(run, position)
            for slip in slips:
                found[slip].append(position)
            if verdict.blame == "asr":
                mattered.update(responsible(slips, verdict.entities, verdict.intent_right, run.rules).keys())
    errors = [
        WordError(*slip, len(at), mattered[slip], tuple(dict.fromkeys(at))) for slip, at in found.items()
    ]
    return sorted(errors, key=lambda error: (-error.count, -error.mattered, error.said, error.heard))


def slips_in(run: ScoredRun, position: int) -> list[Slip]:
    """A case's word errors, adjacent ones as one. Hearing nothing at all is no word's fault."""
    answer = run.answers[position].asr
    if not isinstance(answer, Transcript) or not answer.text.strip():
        return []
    said, heard = map(texts, compared_words(run.cases[position].text, answer.text, run.rules))
    slips = []
    for equal, group in groupby(Levenshtein.opcodes(said, heard).as_list(), lambda op: op[0] == "equal"):
        if not equal:
            ops = list(group)
            slips.append((" ".join(said[ops[0][1] : ops[-1][2]]), " ".join(heard[ops[0][3] : ops[-1][4]])))
    return slips


def shared_words(run: ScoredRun) -> dict[str, str]:
    """For each misheard stretch, the word that it shares with others, so that they are one cause."""
    if not isinstance(known := run.derived.get(WordError), dict):
        errors = [error for error in word_errors_by_frequency(run) if error.said]
        stretches = Counter(word for said in {error.said for error in errors} for word in set(said.split()))
        counts = Counter(word for error in errors for word in error.said.split() * error.count)
        known = dict[str, str]()
        for words in (error.said.split() for error in errors):
            telling = [word for word in words if len(word) >= _SHORTEST_TELLING] or words
            if stretches[main := max(telling, key=counts.__getitem__)] > 1:
                known[" ".join(words)] = main
        run.derived[WordError] = known
    return known


def wrongly_heard(
    phrases: Sequence[str], texts_heard: Iterable[tuple[str, str]], rules: Rules
) -> Counter[str]:
    """How often each phrase was heard more than it was said. Each pair is what was said, and heard."""
    wanted = {phrase: texts(compared_words(phrase, phrase, rules)[0]) for phrase in phrases}
    found = Counter[str]()
    for pair in texts_heard:
        said, heard = map(texts, compared_words(*pair, rules))
        for phrase, words in wanted.items() if said != heard else ():
            if words and words[0] in heard:
                found[phrase] += max(len(starts_of(words, heard)) - len(starts_of(words, said)), 0)
    return +found


def vocabulary_json(run: ScoredRun) -> dict[str, Json] | None:
    if not (phrases := run.record.spec.phrases):
        return None
    heard = zip(run.cases, (each.asr for each in run.answers), strict=True)
    pairs = ((case.text, answer.text) for case, answer in heard if isinstance(answer, Transcript))
    wrong = wrongly_heard(phrases, pairs, run.rules)
    return {"count": len(phrases), "wrongly_heard": wrong.total(), "words": dict(wrong.most_common(20))}


def responsible(
    slips: list[Slip], entities: Iterable[EntityVerdict], intent_right: bool | None, rules: Rules
) -> dict[Slip, str | None]:
    """The slips that may have failed a case, each with the wrong entity whose words it touches.

    Where those explain every error, the other slips are cleared; otherwise any of them may be at fault.
    """
    touching: dict[Slip, str | None] = {}
    explained = intent_right is not False
    for entity in entities:
        if entity.kind.is_error:
            wanted = set(rules.value_text(entity.expected.words).split() if entity.expected else ())
            got = set(rules.value_text(entity.got.literal).split() if entity.got else ())
            own = [slip for slip in slips if wanted & set(slip[0].split()) or got & set(slip[1].split())]
            touching |= dict.fromkeys(own, entity.name)
            explained = explained and bool(own)
    return touching if explained and touching else {slip: touching.get(slip) for slip in slips}


def on_perfect_text(run: ScoredRun) -> dict[str, Json] | None:
    """NLU on the true transcriptions beside the whole chain, over the `count` cases where both are known.

    `None` outside ASR+NLU, and where NLU was not asked on the transcriptions: only the cases that were
    heard perfectly would be left, and they are the easy ones.
    """
    spec = run.record.spec
    if spec.mode is not Mode.ASR_NLU or not (spec.blame and spec.use_asr_results):
        return None
    counts: Counter[str] = Counter()
    for position, verdict in asked(run):
        if verdict.unscored or (answer := _answer_on_text(run, position)) is None:
            continue
        reading = chosen_reading(run.cases[position], answer, run.rules)
        counts["cases"] += 1
        counts["passes"] += reading.passed
        counts["heard_passes"] += verdict.is_pass
        if verdict.intent_right is not None and not verdict.asr_fallback:
            counts["intents"] += 1
            counts["right"] += bool(reading.intent_right)
            counts["heard_right"] += verdict.intent_right
    if not counts:
        return None
    return {
        "count": counts["cases"],
        "pass_rate": rate(counts["passes"], counts["cases"]),
        "intent_accuracy": rate(counts["right"], counts["intents"]),
        "end_to_end_pass_rate": rate(counts["heard_passes"], counts["cases"]),
        "end_to_end_intent_accuracy": rate(counts["heard_right"], counts["intents"]),
    }


def _answer_on_text(run: ScoredRun, position: int) -> Prediction | None:
    answers = run.answers[position]
    if not isinstance(answers.nlu, Prediction):
        return None
    if isinstance(answers.nlu_on_text, Prediction):
        return answers.nlu_on_text
    heard = heard_speech(answers, run.record.spec)
    return answers.nlu if heard is None or heard.text.strip() == run.cases[position].text.strip() else None
