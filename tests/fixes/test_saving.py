import errno
import os
import subprocess
from pathlib import Path

import pytest

from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import InputError
from tests.fixes.helpers import reopened, save, start

TRUTH = Path("truth.tsv")
RASA = "nlu:\n- intent: book\n  examples: |\n    - to [Oslo](city)\n    - to [Lima](city)\n"


@pytest.fixture
def editor(mtt, bench):
    bench.truth(("hello", "greet"), ("bye", "greet"))
    return start(mtt, bench)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        'text\tannotation\tintent\tnote\r\n5" café\t{"a":1.50}\tWRONG\tx\r\nbroken\t{\ty\nlast\t{}\tz',
        'Title\n\n"text";"annotation";"intent"\n"a;\nb";"{""a"": ""é""}";"WRONG"\n"c";"{}";"z"\n',
        'intent, text, annotation\rWRONG, "é, b", {}\r',
    ],
)
def test_only_the_edited_cell_changes(mtt, bench, text, encoding):
    TRUTH.write_bytes(text.encode(encoding))
    editor = start(mtt, bench)
    editor.accept_intent(0)
    save(editor)
    assert TRUTH.read_bytes() == text.replace("WRONG", "other").encode(encoding)
    later = reopened()
    later.undo()
    save(later)
    assert TRUTH.read_bytes() == text.encode(encoding)


def test_the_entities_that_stay_keep_their_spelling(mtt, bench):
    text = 'text\tintent\tannotation\nto Oslo\tother\t{"n":[1.50],"to":"Lima","é":"\\u00e9"}\nshort\tother\n'
    TRUTH.write_text(text)
    editor = start(mtt, bench, {"to Oslo": {"entities": [["to", "Oslo"]]}})
    editor.accept_entity(0, 1)
    editor.edit_row(1, "short", "other", "{}")
    save(editor)
    assert TRUTH.read_text() == text.replace("Lima", "Oslo").replace("short\tother", "short\tother\t{}")


def test_git_sees_one_line_and_no_backup(editor):
    def git(*arguments):
        return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout

    original = TRUTH.read_bytes()
    git("init"), git("add", "truth.tsv")
    editor.accept_intent(1)
    plan = editor.plan_save()
    assert plan.files[0].diff == ["@@ line 3", "-ann\t2.wav\tbye\t{}\tgreet", "+ann\t2.wav\tbye\t{}\tother"]
    editor.save(plan)
    assert git("diff", "--numstat") == "1\t1\ttruth.tsv\n"
    assert (editor.unsaved, reopened().unsaved, editor.plan_save().files) == (0, 0, [])
    editor.accept_intent(0)
    save(editor)
    assert Path(".mtt/backups/truth.tsv.1.bak").read_bytes() == original
    assert Path(".mtt/backups/truth.tsv.2.bak").exists()
    assert "backups" not in git("status", "--porcelain", "-uall")


def test_a_second_save_finds_rows_among_reworded_duplicates(mtt, bench):
    TRUTH.write_text("text\tintent\tannotation\nhi\ta\t{}\nhi\tb\t{}\n")
    editor = start(mtt, bench)
    editor.edit_row(0, '"ho"\tthere', "a", "{}")
    save(editor)
    editor.accept_intent(1), editor.accept_intent(0)
    save(editor)
    assert [(c.text, c.intent) for c in load_dataset(TRUTH).cases] == [
        ('"ho"\tthere', "other"),
        ("hi", "other"),
    ]


def test_a_file_that_changed_since_the_plan_is_refused(editor):
    editor.accept_intent(1)
    plan = editor.plan_save()
    TRUTH.write_text(changed := TRUTH.read_text() + "ann\t\tnew\t{}\tx\n")
    with pytest.raises(InputError, match="changed meanwhile"):
        editor.save(plan)
    assert (TRUTH.read_text(), editor.unsaved) == (changed, 1)


@pytest.mark.parametrize("old", ["greet", "bye"])
def test_a_row_that_someone_else_changed_is_refused(editor, old):
    editor.accept_intent(1)
    TRUTH.write_text(TRUTH.read_text().replace(old, "theirs"))
    with pytest.raises(InputError, match="no longer"):
        editor.plan_save()


@pytest.mark.parametrize("writes_that_fit", [0, 1])
def test_a_full_disk_leaves_the_old_file_whole(editor, monkeypatch, writes_that_fit):
    editor.accept_intent(1)
    original, room = TRUTH.read_bytes(), iter(range(writes_that_fit))

    def fsync(_):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(InputError, match="No space"):
        save(editor)
    with pytest.raises(InputError, match="No space"):
        editor.accept_intent(0)
    assert (TRUTH.read_bytes(), editor.unsaved, reopened().edited) == (original, 1, {1})
    assert not list(Path().glob("*.tmp"))


def test_a_downloaded_run_is_matched_to_a_local_file_by_content(editor):
    header, first, second = TRUTH.read_text().splitlines()
    TRUTH.unlink()
    editor.accept_intent(1)
    with pytest.raises(InputError, match="--truth"):
        editor.plan_save()
    Path("mine.tsv").write_text(f"{header}\n{second}\n{first}\n")
    save(reopened(truth=Path("mine.tsv")))
    assert [case.intent for case in load_dataset(Path("mine.tsv")).cases] == ["other", "greet"]


def test_a_rule_goes_above_the_trim_and_undo_takes_it_out(mtt, bench):
    bench.truth(("hello", "greet"))
    adjmap, padding, trim = Path("mappings.adjmap"), b"s/^/ /;\r\ns/$/ /;\r\n", b"# trim\r\ns/^ +| +$//g;"
    adjmap.write_bytes(padding + trim)
    editor = start(mtt, bench)
    editor.add_rule("s/ other / greet /;")
    save(editor)
    assert adjmap.read_bytes() == padding + b"s/ other / greet /;\r\n" + trim
    assert editor.run.summary()["pass_rate"] == start(mtt, bench, out="next").as_run_pass_rate == 1
    editor.undo()
    save(editor)
    assert adjmap.read_bytes() == padding + trim


def test_a_tsv_is_saved_whole_beside_it_and_over_nothing(mtt, bench):
    Path("nlu.yml").write_text(RASA)
    Path("nlu.tsv").write_text("a stranger's")
    editor = start(mtt, bench, {}, "--limit", "1", truth="nlu.yml")
    editor.accept_intent(0)
    editor.save(editor.plan_save(as_tsv=True))
    editor = reopened()
    editor.accept_all(0)
    save(editor)
    cases = load_dataset(Path("nlu.edited.tsv")).cases
    assert [(case.intent, len(case.entities)) for case in cases] == [("other", 0), ("book", 1)]
    assert (Path("nlu.yml").read_text(), Path("nlu.tsv").read_text()) == (RASA, "a stranger's")
