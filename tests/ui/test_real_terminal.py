import re


def test_the_demo_runs_and_quits_in_tmux(tmux):
    tmux.start("demo", "copy")
    tmux.sees("190 cases")
    tmux.press("r")
    assert re.search(r"✓ \d+  ✗ [1-9]", tmux.sees("finished"))
    tmux.press("Enter")
    tmux.sees("ranking")
    tmux.press("q")
    tmux.sees("status=0")
    assert tmux("display", "-p", "#{alternate_on}#{mouse_any_flag}").strip() == "00"


def test_no_color_sends_no_colour_and_keeps_the_signs(tmux, bench, mtt):
    mtt("run", bench.truth(("one", "other"), ("two", "wrong")), "--nlu-engine", bench.nlu({}))
    tmux.start("open", before="NO_COLOR=1")
    assert "▸ ✗" in tmux.sees("wrong intent")
    codes = {
        code
        for codes in re.findall(r"\x1b\[([\d;]*)m", tmux("capture-pane", "-p", "-e"))
        for code in codes.split(";")
    }
    assert "7" in codes
    assert not [code for code in codes if re.fullmatch(r"([349]|10)[0-8]", code)]
