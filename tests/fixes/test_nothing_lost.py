"""A save keeps every comment, all metadata and every other byte, wherever it is cut short."""

import itertools
import os
import re
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

import mtt_tui
from mtt_tui.fixes.draft_workspace import DraftWorkspace
from mtt_tui.fixes.workspace import Journal
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import InputError
from tests.fixes.helpers import reopened, save, start

INTENTS = ("fly", "eat", "bye", "pay")


class YamlMaker:
    """Rasa data with a comment or metadata, by chance, in each place where one is legal."""

    def __init__(self, seed):
        self.chance, self._numbers = Random(seed), itertools.count()

    def file(self):
        margin = self.chance.choice(("", "  "))
        intents = self.chance.sample(INTENTS, self.chance.randint(1, 3))
        blocks = [margin + line for intent in intents for line in self._block(intent)]
        lines = [
            *self._alone(),
            'version: "3.1"' + self._beside(),
            "nlu:" + self._beside(),
            *blocks,
            *self._alone(),
        ]
        return self.chance.choice(("\n", "\r\n")).join([*lines, *self._maybe([""])])

    def _block(self, intent):
        has_entries, count = self.chance.random() < 0.7, self.chance.randint(1, 3)
        indent = self.chance.choice(("  ", "    ")) if has_entries else "    "
        examples = [f"  examples:{'' if has_entries else ' |'}{self._beside()}"]
        for _ in range(count):
            item = self._entry() if has_entries else [f"- {self._text()}"]
            examples += [indent + line for line in (*self._alone(), *item, *self._alone())]
        parts = [examples, self._maybe([f"  {line}" for line in self._metadata()]), self._alone("  ")]
        self.chance.shuffle(parts)
        return [
            *self._alone(),
            f"- intent: {intent}{self._beside()}",
            *itertools.chain(*parts),
            *self._maybe([""]),
        ]

    def _entry(self):
        text, form = self._text(), self.chance.randrange(5)
        if form == 0:
            return [f"- {{text: {text}, metadata: {{id: {self._value()}}}}}{self._beside()}"]
        own = [
            [f"text: {text}{self._beside()}"],
            [f'text: "{text}"{self._beside()}'],
            [f"text: |{self._beside()}", f"  {text}"],
        ]
        parts = [self.chance.choice(own), self._maybe(self._metadata())]
        self.chance.shuffle(parts)
        first, *rest = (line for part in filter(None, parts) for line in (*part, *self._alone()))
        opening = [f"-{self._beside()}", f"  {first}"] if form == 1 else [f"- {first}"]
        return [*opening, *(f"  {line}" for line in rest)]

    def _metadata(self):
        nested = ["metadata:" + self._beside(), *self._alone("  "), f"  id: {self._value()}{self._beside()}"]
        nested += self._maybe(["  tags:", f"  - {self._value()}"]) + self._maybe(
            ["  note: |", f"    # {self._value()}"]
        )
        return self.chance.choice((nested, [f"metadata: {{id: {self._value()}}}{self._beside()}"]))

    def _text(self):
        return f"say thing{next(self._numbers)} now"

    def _value(self):
        """One that YAML would write otherwise, once it has read it."""
        return f"00{next(self._numbers)}.10"

    def _beside(self):
        return "".join(self._maybe([f"  # note{next(self._numbers)}."]))

    def _alone(self, indent=""):
        return self._maybe([f"{indent}# note{next(self._numbers)}."])

    def _maybe(self, lines):
        return lines if self.chance.random() < 0.4 else []


def edited_project(seed, *, deletes):
    """An editor with unsaved edits, and each example's text and intent as they are to be."""
    maker = YamlMaker(seed)
    for folder in ("data", "run"):
        shutil.rmtree(folder, ignore_errors=True)
    Path("data").mkdir()
    for name in "abc":
        Path(f"data/{name}.yml").write_bytes(maker.file().encode())
    mtt_tui.run("data", nlu_engine=lambda text: "other", out="run")
    editor = reopened()
    for position, case in enumerate(editor.run.cases):
        text, intent = case.text.replace("now", maker.chance.choice(("now", "now", "to: me"))), case.intent
        if deletes and maker.chance.random() < 0.15:
            editor.apply(editor.deleting([position]))
        elif (
            intent := maker.chance.choice((intent, intent, "new", *INTENTS))
        ) != case.intent or text != case.text:
            editor.edit_row(position, text, intent, "{}")
    return editor, sorted((case.text, case.intent) for case in editor.run.cases if not case.deleted)


def on_disk():
    return "".join(path.read_text() for path in sorted(Path("data").glob("*.yml")))


def examples():
    dataset = load_dataset(Path("data"))
    assert not dataset.errors and not dataset.duplicates_dropped
    return sorted((case.text, case.intent) for case in dataset.cases)


def own_metadata():
    dataset = load_dataset(Path("data"))
    return {case.text.split()[1]: dataset.originals[case.key].metadata for case in dataset.cases}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(40))
def test_edits_of_rasa_yaml_keep_every_comment_and_all_metadata(seed):
    editor, wanted = edited_project(seed, deletes=False)
    marks = re.compile(r"# note\d+\.|00\d+\.10")
    before, metadata = sorted(marks.findall(on_disk())), own_metadata()
    save(editor)
    assert examples() == wanted
    assert sorted(marks.findall(on_disk())) == before
    assert repr(sorted(own_metadata().items())).replace("\\n", "") == repr(sorted(metadata.items())).replace(
        "\\n", ""
    )


def test_a_block_with_metadata_is_renamed_when_its_only_example_leaves(mtt, bench):
    text = "nlu:\n- intent: book  # why\n  metadata: {id: 007}\n  examples: |\n    - stop it\n"
    text += "- intent: other\n  examples: |\n    - well\n"
    Path("a.yml").write_text(text)
    editor = start(mtt, bench, truth="a.yml")
    editor.accept_intent(0)
    save(editor)
    assert Path("a.yml").read_text() == text.replace("book", "other")


def test_an_alias_stays_below_its_anchor(mtt, bench):
    Path("a.yml").write_text(
        "nlu:\n- intent: other\n  examples:\n  - text: well\n"
        "- intent: book\n  examples:\n  - text: one\n    metadata: &m {id: 7}\n"
        "  - text: two\n    metadata: *m\n"
    )
    editor = start(mtt, bench, truth="a.yml")
    editor.accept_intent(2)
    save(editor)
    dataset = load_dataset(Path("a.yml"))
    assert (dataset.cases[2].intent, dataset.originals[dataset.cases[2].key].metadata) == ("other", {"id": 7})


class Killed(BaseException):
    pass


def was_killed(editor, step, monkeypatch):
    """Saves, and dies before that step: the replacing of a file, or an entry in the journal."""
    steps = itertools.count()

    def mortal(real):
        def call(*arguments, **options):
            if next(steps) == step:
                raise Killed
            return real(*arguments, **options)

        return call

    plan = editor.plan_save()
    with monkeypatch.context() as patch, suppress(Killed):
        patch.setattr(os, "replace", mortal(os.replace))
        patch.setattr(Journal, "_append", mortal(Journal._append))
        editor.save(plan)
        return False
    return True


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(8))
def test_a_save_that_is_killed_at_any_step_loses_nothing_and_the_next_finishes_it(seed, monkeypatch):
    for step in itertools.count():
        editor, wanted = edited_project(seed, deletes=True)
        if not was_killed(editor, step, monkeypatch):
            break
        present = {case.text.split()[1] for case in load_dataset(Path("data")).cases}
        assert present >= {text.split()[1] for text, _ in wanted}
        save(again := reopened())
        assert (examples(), again.unsaved) == (wanted, 0)
    assert step > 2


@pytest.mark.parametrize("channels", [("web", "phone"), ("web", "web")])
def test_a_deletion_that_was_saved_but_not_noted_does_not_take_the_twin_too(
    mtt, bench, monkeypatch, channels
):
    Path("truth.tsv").write_text("text\tintent\tchannel\n" + "".join(f"hi\tgreet\t{c}\n" for c in channels))
    editor = start(mtt, bench)
    editor.apply(editor.deleting([1]))
    assert was_killed(editor, 1, monkeypatch)
    save(reopened())
    assert Path("truth.tsv").read_text() == "text\tintent\tchannel\nhi\tgreet\tweb\n"


@pytest.mark.parametrize("order", list(itertools.permutations(("web", "phone", "app"))))
def test_of_rows_that_differ_in_another_column_the_right_one_changes(mtt, bench, order):
    def write(channels, note):
        rows = "".join(f"hi\tgreet\t{channel}\t{note}\n" for channel in channels)
        Path("truth.tsv").write_text(f"text\tintent\tchannel\tnote\n{rows}")

    write(("web", "phone", "app"), "old")
    editor = start(mtt, bench)
    editor.apply(editor.deleting([1])), editor.accept_intent(2)
    write(order, "new")
    save(editor)
    saved = {dict(case.columns)["channel"]: case.intent for case in load_dataset(Path("truth.tsv")).cases}
    assert saved == {"web": "greet", "app": "other"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.tsv", b"text\tintent\n\xfb\xfc a\tWRONG\n\xee\xe0 b\tx\n\xfb\xfc b\tx\n"),
        ("data/a.md", b"## intent:WRONG\n- a\n- c\n## intent:other\n- \xfb\xfc b\n"),
    ],
)
def test_characters_with_two_codes_keep_theirs(mtt, bench, name, content):
    Path("data").mkdir()
    Path(name).write_bytes(content)
    editor = start(mtt, bench, {}, "--encoding", "cp932", truth=Path(name).parts[0])
    editor.accept_intent(0)
    save(editor)
    wanted = (
        content.replace(b"WRONG", b"other") if name == "t.tsv" else content.replace(b"- a\n", b"") + b"- a\n"
    )
    assert Path(name).read_bytes() == wanted


@pytest.fixture
def draft(mtt, bench):
    Path("list.txt").write_text("one\ntwo\n")
    mtt("draft", "list.txt", "-o", "draft.tsv", "--nlu-engine", bench.nlu({}))
    return Path("draft.tsv")


def test_a_review_keeps_one_backup(draft):
    before, review = draft.read_bytes(), DraftWorkspace(draft)
    review.drop(0), review.confirm(1)
    review.save(review.plan_save())
    assert [path.read_bytes() for path in Path(".mtt/backups").glob("*.bak")] == [before]


def test_nothing_replaces_a_read_only_file(draft, mtt, bench, monkeypatch):
    before, access = draft.read_bytes(), os.access
    monkeypatch.setattr(os, "access", lambda path, mode: Path(path).name != draft.name and access(path, mode))
    (review := DraftWorkspace(draft)).drop(0)
    with pytest.raises(InputError, match="read-only"):
        review.save(review.plan_save())
    assert "read-only" in mtt("convert", "-i", bench.truth(("hi", "greet")), "-o", draft, "--force").err
    assert draft.read_bytes() == before


FORMULAS = [
    '=HYPERLINK("http://x.example","y")',
    "@bot hi",
    "+1 for that",
    "'=kept",
    "- yes",
    "well,=1+1",
    "-5",
]


def assert_text_only(path):
    """As a spreadsheet splits it, at tabs or at commas."""
    unquoted = re.sub(
        r'(?<![^\t\n])"((?:[^"]|"")*)"', lambda cell: cell[1].replace(",", " "), path.read_text()
    )
    assert [cell for cell in re.split(r"[\t\n,]", unquoted) if re.match(r"\s*[-=+@]", cell)] == ["-5"]


def test_a_callers_formula_stays_text_and_reads_back_unchanged(mtt, bench):
    Path("list.txt").write_text("\n".join(FORMULAS))
    mtt("draft", "list.txt", "-o", "draft.tsv", "--nlu-engine", bench.nlu({}))
    review = DraftWorkspace(Path("draft.tsv"))
    for index, row in enumerate(review.rows):
        review.confirm(index, replace(row, intent="=SUM(A1)"))
    review.save(review.plan_save())
    mtt("convert", "-i", "draft.tsv", "-o", "a.yml"), mtt("convert", "-i", "a.yml", "-o", "a.tsv")
    for path in map(Path, ("draft.tsv", "a.tsv")):
        assert_text_only(path)
        assert [(case.text, case.intent) for case in load_dataset(path).cases] == [
            (f, "=SUM(A1)") for f in FORMULAS
        ]


def test_a_comment_inside_a_trsx_sample_outlives_its_new_words(mtt, bench):
    sample = '<sample intentref="a">to <!-- call 17 --> Oslo</sample>'
    Path("p.trsx").write_text(f"<project><samples>{sample}</samples></project>")
    editor = start(mtt, bench, truth="p.trsx")
    editor.edit_row(0, "to Lima", "a", "{}")
    save(editor)
    assert "to Lima<!-- call 17 --></sample>" in Path("p.trsx").read_text()
