import pytest

from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import InputError
from tests.formats.vendors.exports import BIO, CONLL, MASSIVE, SLURP, as_json, as_lines, labels, said, written


@pytest.mark.parametrize("saved", [as_lines, as_json])
def test_massive_learns_from_train_alone_and_marks_the_plain_text(saved):
    data = load_dataset(written("ja.json", saved(MASSIVE)))
    assert [(case.excluded, dict(case.columns)["partition"]) for case in data.cases] == [
        (False, "train"),
        (False, "train"),
        (True, "dev"),
        (True, "test"),
    ]
    assert (data.cases[3].text, labels(data.cases[3])) == ("5:30に起こして", [("time", "5:30")])
    assert (data.language, data.problems) == ("ja-JP", ())


def test_a_broken_mark_is_an_error_and_other_words_a_warning():
    rows = [MASSIVE[0] | {"annot_utt": marked} for marked in ("[time 五時] に起こして", "[time : 六時] に")]
    data = load_dataset(written("ja.jsonl", as_lines(rows)))
    assert "ja.jsonl:1: a mark" in said(data, "error") and "ja.jsonl:2:" in said(data, "warning")
    assert [labels(case) for case in data.cases] == [[("time", "六時")]]


def test_slurp_takes_scenario_and_action_and_says_which_recording():
    data = load_dataset(written("devel.jsonl", as_lines(SLURP)))
    case = data.cases[0]
    assert (case.intent, labels(case), case.audio) == ("alarm_set", [("date", "friday")], "a.flac")
    assert "1 of the 2 named" in said(data, "warning")


@pytest.mark.parametrize("named", ["", "seq.in", "seq.out", "label"])
def test_three_files_by_their_folder_or_any_of_them(named):
    data = load_dataset(written("dev", BIO) / named)
    assert [(c.text, c.intent, labels(c), c.line) for c in data.cases] == [
        ("fly to new york", "book", [("to", "new york")], 1),
        ("hello", "greet", [], 2),
    ]


def test_files_of_other_lengths_are_not_paired():
    with pytest.raises(InputError, match=r"seq.out has 2 lines, label has 1 line"):
        load_dataset(written("dev", BIO | {"label": "greet\n"}))


def test_a_missing_tag_costs_its_sentence():
    data = load_dataset(written("dev", BIO | {"seq.out": "O O B-to\nO\n"}))
    assert len(data.cases) == 1 and "seq.in:1: 4 words here, but 3 tags" in said(data, "error")


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ("B-x I-x B-x O", ["a b", "c"]),
        ("I-x I-y O I-y", ["a", "b", "d"]),
        ("B-x E-x I-x S-x", ["a b", "c", "d"]),
        ("U-x B-x I-x L-x", ["a", "b c d"]),
    ],
)
def test_each_tagging_scheme(tags, expected):
    text = "".join(f"{word} NN {tag}\n" for word, tag in zip("abcd", tags.split(), strict=True))
    (case,) = load_dataset(written("train.txt", f"-DOCSTART- -X- O\n\n{text}")).cases
    assert [words for _, words in labels(case)] == expected


def test_a_hash_is_a_token_where_it_has_a_tag():
    data = load_dataset(written("t.txt", "# a remark\n#\tO\n#oslo\tB-city\n\n#2\tO\nis\tO\n"))
    assert [case.text for case in data.cases] == ["# #oslo", "#2 is"]
    assert "2 sentences is its tokens" in said(data, "warning")


def test_a_stated_text_and_intent_are_used():
    data = load_dataset(written("t.tsv", CONLL))
    case = data.cases[0]
    assert (case.text, case.intent, labels(case), data.problems) == (
        "Fly to Oslo!",
        "book",
        [("to", "Oslo")],
        (),
    )


def test_a_line_without_a_tag_is_named():
    data = load_dataset(written("t.conll", "a\tB-x\nb\n\nc\tO\n"))
    assert [case.text for case in data.cases] == ["c"] and "t.conll:2:" in said(data, "error")
