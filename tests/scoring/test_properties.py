from collections import Counter
from itertools import permutations

import jiwer
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.model.outcomes import Status
from mtt_tui.scoring.align import align, word_errors
from mtt_tui.scoring.entities import best_pairs
from mtt_tui.text.normalise import normalise
from tests.scoring.builders import found, judged, kinds, rules_for

TEXT = "new york city to oslo"
names = st.sampled_from(["a", "b", "a:c"])
phrases = st.sampled_from(["new york", "york city", "york", "oslo"])
annotations = st.lists(
    st.builds(Annotation, names, phrases | st.just("")) | st.builds(Annotation, names, literal=phrases),
    max_size=5,
)
entities = st.lists(st.builds(found, st.just(TEXT), names, phrases, st.none() | phrases), max_size=5)
sentences = st.lists(st.sampled_from(["To", "Oslo,", "twenty", "one", "21", "e-ticket", "?"])).map(" ".join)


@given(annotations, entities, st.data())
def test_order_never_matters(expected, got, data):
    shuffled = Case(TEXT, None, tuple(data.draw(st.permutations(expected))))
    other = judged(shuffled, entities=data.draw(st.permutations(got)))
    assert sorted(kinds(other)) == sorted(kinds(judged(Case(TEXT, None, tuple(expected)), entities=got)))


@given(annotations, entities)
def test_each_entity_has_exactly_one_verdict(expected, got):
    verdicts = judged(Case(TEXT, None, tuple(expected)), entities=got).entities
    assert [each.expected for each in verdicts if each.expected] == expected
    mentions = [(each.got.literal, each.got.name) for each in verdicts if each.got]
    assert sorted(mentions) == sorted({(entity.literal, entity.name) for entity in got})


@given(st.sets(st.tuples(names, phrases)), st.booleans(), st.text(min_size=1))
def test_the_truth_passes_against_itself(mentions, strict, intent):
    case = Case(TEXT, intent, tuple(Annotation(name, words) for name, words in sorted(mentions)))
    got = [found(TEXT, name, words) for name, words in sorted(mentions, reverse=True)]
    assert judged(case, intent, got, strict=strict).status is Status.PASSED


@given(st.dictionaries(st.tuples(st.integers(0, 4), st.integers(0, 4)), st.integers(1, 30), min_size=4))
def test_pairing_is_as_good_as_trying_every_one(weights):
    pairs = best_pairs(weights)
    assert len(pairs) == len({row for row, _ in pairs}) == len({column for _, column in pairs})
    best = max(sum(weights.get(pair, 0) for pair in enumerate(order)) for order in permutations(range(5)))
    assert sum(weights[pair] for pair in pairs) == best


@given(sentences, sentences, st.booleans())
def test_errors_equal_jiwers_and_the_alignments(said, heard, cer):
    rules = rules_for(cer=cer)
    oracle = (jiwer.process_characters if cer else jiwer.process_words)(normalise(said), normalise(heard))
    errors, steps = word_errors(said, heard, rules), Counter(step.op for step in align(said, heard, rules))
    counts = (errors.substitutions, errors.deletions, errors.insertions)
    assert counts == (oracle.substitutions, oracle.deletions, oracle.insertions)
    assert counts == (steps["substitute"], steps["delete"], steps["insert"])
    assert errors.length == oracle.hits + oracle.substitutions + oracle.deletions
