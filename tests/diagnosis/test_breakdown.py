import pytest

from mtt_tui.diagnosis.breakdown import by_entity, by_intent, by_speaker, confusions, entity_confusions
from mtt_tui.model.answers import Answers, NoAnswer, Transcript
from mtt_tui.model.modes import Mode
from tests.diagnosis.answered import answer, answered_run, case


@pytest.fixture
def run():
    def row(speaker, nlu, heard="to Oslo"):
        return case("to Oslo", "book", speaker, city="Oslo"), Answers(Transcript(heard), nlu)

    rows = [
        row("ann", answer("to Oslo", city="Oslo")),
        row("ann", answer("to Oslo", "chat", name="Oslo")),
        row("bob", answer("to Oslo", city="Oslo"), heard=""),
        row("bob", NoAnswer("down")),
        row("bob", answer("to Oslo", city="Oslo", name="to")),
        row("cy", None),
    ]
    return answered_run(rows, Mode.ASR_NLU)


def test_intent_rates_leave_out_fallbacks_and_server_errors_and_pass_rates_do_not(run):
    book, chat = by_intent(run)
    assert (book.support, book.predicted, book.precision, book.recall) == (3, 2, 1, 2 / 3)
    assert (book.cases, book.failed, book.pass_rate, book.positions) == (5, 4, 0.2, (0, 1, 2, 3, 4))
    assert (chat.support, chat.precision, chat.recall, chat.positions) == (0, 0, None, (1,))
    assert (book.f1 + chat.f1) / 2 == run.summary()["intent"]["macro_f1"]


def test_entity_rows_add_up_to_the_summary(run):
    city, name = by_entity(run)
    assert (city.support, city.predicted, name.support, name.predicted) == (3, 2, 0, 2)
    assert city.recall == run.summary()["entities"]["recall"]
    assert name.positions == (1, 4)


def test_speakers(run):
    rows = [
        (row.name, row.cases, row.intent_accuracy, row.recall, row.word_error_rate) for row in by_speaker(run)
    ]
    assert rows == [("ann", 2, 0.5, 0.5, 0), ("bob", 3, 1, 1, 1 / 3)]


def test_confusions(run):
    assert [(c.expected, c.got, c.count, c.share, c.positions) for c in confusions(run)] == [
        ("book", "chat", 1, 1 / 3, (1,))
    ]
    assert [(c.expected, c.got, c.share) for c in entity_confusions(run)] == [
        ("(none)", "name", 0.5),
        ("city", "name", 1 / 3),
    ]


def test_a_run_with_nothing_asked_has_no_rows():
    run = answered_run([(case("hi", speaker="ann"), Answers())])
    assert by_intent(run) == by_entity(run) == by_speaker(run) == confusions(run) == []
