from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.experiments.sampling import folds, reduced, split, without_rare
from mtt_tui.model.cases import Case, numbered
from mtt_tui.model.errors import InputError

seeds = st.integers(-5, 2**40)
class_sizes = st.lists(st.integers(5, 30), min_size=2, max_size=6)


def examples(sizes):
    named = sizes if isinstance(sizes, dict) else {f"i{index}": size for index, size in enumerate(sizes)}
    return [Case(f"{intent} {n}", intent) for intent, size in named.items() for n in range(size)]


def intents(cases, positions):
    return Counter(cases[position].intent for position in positions)


def test_a_split_carries_remainders_along_as_rasa_does():
    cases = examples({"big": 9, "lone": 1, "pair": 2, "faq/pets": 7})
    train, test = split(cases, 0.8, 1)
    assert intents(cases, train) == {"faq/pets": 5, "pair": 1, "big": 8}
    assert intents(cases, test) == {"faq/pets": 2, "lone": 1, "pair": 1, "big": 1}


@given(class_sizes, st.floats(0.01, 0.99), seeds)
def test_a_split_loses_nothing_and_has_every_class_on_both_sides(sizes, fraction, seed):
    cases = examples(sizes) + examples({None: 3})
    train, test = split(cases, fraction, seed)
    assert sorted(train + test) == list(range(len(cases)))
    assert intents(cases, train).keys() == intents(cases, test).keys()


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["i0", "i1", None])), max_size=20), seeds)
def test_a_repeated_text_never_leaks(copies, seed):
    cases = numbered(examples([10, 10]) + [Case(f"i0 {n}", intent) for n, intent in copies])
    for parts in (split(cases, 0.7, seed), folds(cases, 3, seed).test):
        texts = [{cases[position].text for position in part} for part in parts]
        assert all(texts)
        assert sum(map(len, texts)) == 20
        assert sum(map(len, parts)) == len(cases)


@given(seeds)
def test_a_few_repeats_leave_the_counts_exact(seed):
    cases = numbered(examples([18, 20]) + examples([2]))
    assert intents(cases, split(cases, 0.8, seed)[0]) == {"i0": 16, "i1": 16}


def test_each_case_is_tested_about_as_often_whether_repeated_or_not():
    cases = numbered(examples([18, 20]) + examples([2]))
    tested = Counter(position for seed in range(400) for position in split(cases, 0.8, seed)[1])
    assert all(50 < tested[position] < 110 for position in range(len(cases)))


@given(class_sizes, st.integers(2, 5), seeds)
def test_folds_are_level(sizes, count, seed):
    cases = examples(sizes)
    parts = folds(cases, count, seed).test
    assert sorted(sum(parts, ())) == list(range(len(cases)))
    assert max(map(len, parts)) - min(map(len, parts)) <= 1
    for intent in {case.intent for case in cases}:
        counts = [intents(cases, part)[intent] for part in parts]
        assert max(counts) - min(counts) <= 1


def test_rare_intents_are_left_out_and_named():
    cases = numbered(examples({"a": 3, "b": 3, "faq/pets": 2, None: 1}) + [Case("again", "copied")] * 4)
    result = folds(cases, 3, 0)
    assert result.left_out == {"copied": 4, "faq/pets": 2}
    assert tuple(sorted(sum(result.test, ()))) == without_rare(cases, 3)[0] == (0, 1, 2, 3, 4, 5, 8)


@pytest.mark.parametrize("percentages", [(50, 25), (25, 50)])
def test_each_percentage_is_taken_from_the_full_set(percentages):
    """RasaHQ/rasa#6120"""
    cases = examples([100, 100])
    left = {percentage: intents(cases, reduced(cases, percentage, 3)) for percentage in percentages}
    assert left == {50: {"i0": 50, "i1": 50}, 25: {"i0": 75, "i1": 75}}


@given(class_sizes, seeds)
def test_reduced_sets_are_nested_and_keep_every_intent(sizes, seed):
    cases = examples(sizes)
    whole, most, few = (set(reduced(cases, percentage, seed)) for percentage in (0, 40, 90))
    assert few < most < whole == set(range(len(cases)))
    assert len(intents(cases, few)) == len(sizes)


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        (lambda: folds(examples([9]), 2, 0), "only one intent, i0"),
        (lambda: without_rare(examples([9, 4]), 5), "Only one intent, i0, has 5 or more"),
        (lambda: folds(examples([2, 2]), 5, 0), r"more folds \(5\) than examples \(4\)"),
        (lambda: folds(examples([3, 3]), 5, 0), "No intent has 5 or more"),
        (lambda: folds(examples([3, 3]), 1, 0), "at least 2 folds"),
        (lambda: split(examples([5, 5]), 1, 0), "leaves one side with nothing"),
        (lambda: split(examples([5, 5]), float("nan"), 0), "between 0 and 1"),
        (lambda: split(examples([1, 1]), 0.8, 0), "nothing to train on"),
        (lambda: reduced(examples([5, 5]), 100, 0), "leaves nothing"),
        (lambda: reduced(examples([5, 5]), 95, 0), "leaves nothing"),
        (lambda: reduced(examples([5, 5]), -1, 0), "from 0 to 99"),
    ],
)
def test_an_impossible_sample_is_explained(sample, message):
    with pytest.raises(InputError, match=message):
        sample()


def test_a_seed_means_the_same_in_every_process_and_python():
    cases = examples([5, 5])
    assert split(cases, 0.6, 7) == ((0, 1, 3, 6, 7, 9), (2, 4, 5, 8))
    assert folds(cases, 2, 7).test == [(0, 1, 4, 6, 8), (2, 3, 5, 7, 9)]
    assert reduced(cases, 50, 7) == (0, 1, 3, 7, 8)
