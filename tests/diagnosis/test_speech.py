from mtt_tui.diagnosis.speech import WordError, on_perfect_text, word_errors_by_frequency
from mtt_tui.model.modes import Mode
from tests.diagnosis.answered import answered_run, city_row, intent_row

ROWS = [
    city_row("fly to seattle", "fry to seek at all", "seattle"),
    city_row("fly to rome", "fry to rome", "rome"),
    city_row("fly to rome", "fly to rome", "rome"),
    city_row("fly to lima", "fly to lima", "lima", on_text=False),
]


def test_adjacent_edits_are_one_error_and_only_some_errors_matter():
    assert word_errors_by_frequency(answered_run(ROWS, Mode.ASR_NLU)) == [
        WordError("fly", "fry", 2, 0, (0, 1)),
        WordError("seattle", "seek at all", 1, 1, (0,)),
    ]


def test_perfect_text_stands_beside_end_to_end():
    assert on_perfect_text(answered_run(ROWS, Mode.ASR_NLU)) == {
        "count": 4,
        "pass_rate": 0.75,
        "intent_accuracy": 1,
        "end_to_end_pass_rate": 0.5,
        "end_to_end_intent_accuracy": 1,
    }


def test_there_is_no_figure_where_nlu_was_not_asked_on_the_transcriptions():
    assert on_perfect_text(answered_run(ROWS[2:], Mode.ASR_NLU, blame=False)) is None
    assert on_perfect_text(answered_run([intent_row("a", "a")])) is None
