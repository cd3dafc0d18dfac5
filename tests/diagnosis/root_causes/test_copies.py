from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtt_tui.diagnosis.root_causes.copies import Copy
from mtt_tui.model.annotations import Annotation
from mtt_tui.model.cases import Case
from mtt_tui.text.normalise import normalise

PIECES = st.lists(
    st.tuples(
        st.sampled_from(["fly", "To", "İzmir", "7", "twelve", "New York", "straße", "東京", "not"]),
        st.booleans(),
        st.sampled_from([" ", ", ", "? ", "'s "]),
    ),
    min_size=1,
    max_size=6,
)


def copy_of(pieces):
    text, entities = "", []
    for words, is_entity, gap in pieces:
        if is_entity:
            entities.append(Annotation("thing", literal=words, start=len(text), end=len(text) + len(words)))
        text += words + gap
    return Copy.of(Case(text.strip(), "go", tuple(entities)), "en")


@given(PIECES)
def test_every_change_leaves_each_entity_on_its_own_words(pieces):
    copy = copy_of(pieces)
    keeping = [*copy.with_fillers(), copy.unpunctuated(), copy.punctuated(), copy.without_possessives()]
    keeping += [
        copy.with_typo(Random(0)),
        *(copy.without(t.text) for t in copy.free_words),
    ]
    respelt = [copy.in_lower_case(), copy.capitalised(), copy.with_digits(), copy.with_number_words()]
    for changed in (*keeping, *respelt):
        for old, new in zip(copy.case.entities, changed.case.entities, strict=True):
            assert changed.text[new.start : new.end] == new.literal
            assert (
                new.literal == old.literal
                if changed in keeping
                else normalise(new.literal) == normalise(old.literal)
            )


@pytest.mark.parametrize(
    ("change", "text"),
    [
        (
            lambda copy: copy.with_value(0, Annotation("city", literal="Rome"), "Rome"),
            "Do not book 2 to Rome, sir!",
        ),
        (lambda copy: copy.without("book"), "Do not 2 to Oslo, sir!"),
        (lambda copy: copy.without("not"), "Do not book 2 to Oslo, sir!"),
        (lambda copy: copy.with_fillers()[1], "Do not book 2 to Oslo, sir please!"),
        (lambda copy: copy.unpunctuated().with_number_words(), "Do not book two to Oslo sir"),
    ],
)
def test_changes_to_a_row_without_offsets(change, text):
    case = Case("Do not book 2 to Oslo, sir!", "stop", (Annotation("city", value="Oslo"),))
    assert change(Copy.of(case, "en")).text == text
