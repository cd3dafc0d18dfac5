from pathlib import Path

import pytest

from mtt_tui.fixes.known import store_known
from mtt_tui.model.errors import InputError
from tests.fixes.helpers import reopened, save, start

KNOWN = Path("truth.known.tsv")


@pytest.fixture
def marked(mtt, bench):
    bench.truth(("hello", "greet"), ("bye", "leave"), ("fine", "other"))
    editor = start(mtt, bench)
    editor.mark_known([1, 2], "ticket\t12")
    save(editor)
    return editor


@pytest.fixture
def rerun(mtt, bench):
    def run(script=None, *options):
        store_known(start(mtt, bench, script, *options, out="next").run)
        return reopened("next")

    return run


def test_the_file_is_readable(marked):
    assert KNOWN.read_text().splitlines()[2:] == ["bye\tann\t2.wav\t1\tnlu\tintent other\tticket 12"]
    assert marked.unsaved == 0


@pytest.mark.parametrize("name", ["truth.known.tsv", "truth.tsv.known.tsv"])
def test_a_mark_holds_at_another_confidence_and_is_stored_with_the_run(marked, rerun, name):
    KNOWN.rename(name)
    rerun({"bye": {"confidence": 0.2}})
    Path(name).unlink()
    run = reopened("next").run
    assert run.known == {1: "ticket 12"}
    assert run.summary()["known"] == {"failures": 1, "new_failures": 1, "lapsed": 0}


def test_a_mark_lapses_when_the_wrong_answer_changes(marked, rerun):
    run = rerun({"bye": {"intent": "greet"}}).run
    assert run.lapsed == {1: "ticket 12"}
    assert run.summary()["known"] == {"failures": 0, "new_failures": 2, "lapsed": 1}


def test_unmarking_is_undone_and_saved(marked, rerun):
    editor = rerun()
    editor.unmark_known([1])
    editor.undo()
    assert (editor.run.known, editor.unsaved) == ({1: "ticket 12"}, 0)
    editor.unmark_known([1])
    save(editor)
    assert "bye" not in KNOWN.read_text()


def test_a_mark_follows_a_new_transcription(marked, rerun):
    marked.edit_row(1, "bye now", "leave", "{}")
    save(marked)
    assert rerun().run.known == {1: "ticket 12"}


def test_other_marks_and_broken_lines_are_kept(marked, rerun):
    KNOWN.write_text(KNOWN.read_text() + "<<<<<<< HEAD\n")
    editor = rerun({}, "--limit", "1")
    assert any("truth.known.tsv:4:" in warning for warning in editor.run.summary()["warnings"])
    editor.mark_known([0], "")
    save(editor)
    assert [line.split("\t")[0] for line in KNOWN.read_text().splitlines()[2:]] == [
        "bye",
        "hello",
        "<<<<<<< HEAD",
    ]


def test_a_newer_file_is_a_warning_and_is_never_rewritten(marked, rerun):
    KNOWN.write_text(KNOWN.read_text().replace("format 1", "format 2"))
    editor = rerun()
    assert any("newer" in warning for warning in editor.run.summary()["warnings"])
    editor.mark_known([0], "")
    with pytest.raises(InputError, match="newer"):
        editor.plan_save()
