import pytest

from mtt_tui.formats import adjmap
from mtt_tui.formats.adjmap import parse_adjmap
from mtt_tui.model.errors import InputError


@pytest.mark.parametrize(
    ("rules", "text", "result"),
    [
        (
            "\ufeff# pad\r\ns/^/ /g;\r\n\r\ns/$/ /g;\ns/ ok / okay /ig;\ns/^ +//g;\ns/ +$//g;",
            "OK then",
            "okay then",
        ),
        ("s/a/b/;", "aa", "ba"),
        ("s/a/b/g # all", "aA", "bA"),
        ("s/ and / & /g;", "a and b", "a & b"),
        (r"s/(\d+)(st|th)/$1/g;", "4th", "4"),
        (r"s/(a)(x)?(b)/${3}0$2\1[$&]/;", "ab", "b0a[ab]"),
        (r"s/(?<n>a)\k<n>/$+{n}/;", "aa", "a"),
        (r"s/\$PIs?/PI/g;", "$PIs", "PI"),
        (r"s/ dollars/\$\\/;", "5 dollars", "5$\\"),
        (r"s/a\/b/c\/d/;", "a/b", "c/d"),
        ("s#a/b#c#;", "a/b", "c"),
        ("s{a{2}}{b}g;", "aaa", "ba"),
        (r"s/(?<=[a-z])(?=[\x{4E00}-\x{9FFF}])/ /g;", "ok北", "ok 北"),
        (r"s/\Qa.b\E\z/\x{e9}/;", "axb a.b", "axb é"),
        (r"s/(\w+) (\w+)/\u\L$1\E \U$2/;", "oSLO no", "Oslo NO"),
        (r"s/[,\-]/ /g;", "a-b,c", "a b c"),
    ],
)
def test_rules_act_as_in_perl(rules, text, result):
    parsed = parse_adjmap(rules)
    assert parsed.problems == ()
    assert parsed.apply(text) == result


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("ok => okay", "not a rule"),
        ("s/a/b", "not a rule"),
        ("s/a/b/; s/c/d/;", "not a rule"),
        ("s/(a/b/;", "cannot be read"),
        ("s/a/system('x')/e;", "flag e"),
        ("s/a/$1/;", "no group 1"),
        (r"s/a/\x{FFFFFFFF}/;", "not a character"),
    ],
)
def test_a_bad_line_is_named_and_the_rest_are_kept(line, cause):
    parsed = parse_adjmap(f"# comment\n{line}\ns/x/y/;", "m.adjmap")
    (problem,) = parsed.problems
    assert (problem.place, problem.level) == ("m.adjmap:2", "error")
    assert cause in problem.message
    assert parsed.apply("x") == "y"


def test_endless_backtracking_names_its_line(monkeypatch):
    monkeypatch.setattr(adjmap, "TIMEOUT_SECONDS", 0.05)
    with pytest.raises(InputError, match=r"m\.adjmap:2: .*does not finish"):
        parse_adjmap("\ns/^(a|aa)+$/b/;", "m.adjmap").apply("a" * 80 + "!")
