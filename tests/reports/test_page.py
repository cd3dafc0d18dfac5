from pathlib import Path

import pytest

from tests.reports.browser import opened, screenshot

pytestmark = pytest.mark.usefixtures("chromium")

MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<!--<script>",
    "<img src=x onerror=document.title='ran'>",
    "{{ 7 * 7 }} &amp; \ud800",
]


def lines(page):
    return [int(line) for line in page.locator(".case .line").all_inner_texts()]


def expand(page, line):
    row = page.locator(".case", has=page.locator(f".line:text-is('{line}')"))
    row.locator("summary").click()
    row.locator(".detail").wait_for()
    return row


def test_the_headline_and_causes_read_without_javascript(trips):
    with opened(trips / "report.html", java_script_enabled=False) as page:
        assert "scripted" in page.inner_text("header")
        assert "Pass rate 20.0% 95% interval 3.6% to 62.4%" in " ".join(page.inner_text(".rates").split())
        summary = page.inner_text("#summary")
        assert all(part in summary for part in ("✓ 1 passed", "✗ 3 failed", "! 1 unanswered", "under 90%"))
        assert "cancel" in page.locator("#causes .bar").first.inner_text()


def test_the_list_filters_searches_and_orders(with_known):
    with opened(with_known / "report.html") as page:
        assert lines(page) == [4, 5, 3, 6, 2]
        page.select_option("#order", "file")
        for show, expected in {
            "new": [4, 5],
            "known": [3],
            "unanswered": [6],
            "all": [2, 3, 4, 5, 6],
        }.items():
            page.select_option("#show", show)
            assert lines(page) == expected
        assert "ticket <42>" in expand(page, 3).inner_text()
        for words, expected in {"OSLO": [2], "cancel bob": [4], "origin": [5], "zebra": []}.items():
            page.fill("#search", words)
            assert lines(page) == expected
        assert page.inner_text("#range") == "No case matches"


def test_every_bar_opens_its_cases(trips):
    with opened(trips / "report.html") as page:
        for bar, expected in {
            "#causes .bar": [3, 4],
            "#entities .bar": [5],
            "#confusions .bar": [3, 4],
            "#confidence a >> nth=1": [5, 2],
        }.items():
            page.locator(bar).first.click()
            assert lines(page) == expected
        page.click("#clear")
        assert len(lines(page)) == 5


def test_entities_are_marked_in_place_after_an_emoji(trips):
    with opened(trips / "report.html") as page:
        row = expand(page, 5)
        assert row.locator("mark.bad").all_text_contents() == ["Limaorigin"]
        assert row.locator("mark.good").all_text_contents() == ["Portocity"] * 2
        assert row.locator("tr.bad td").all_text_contents() == ["Lima", "—", "missing"]


def test_speech_shows_word_errors_and_gives_fallbacks_no_tick(spoken):
    with opened(spoken / "report.html") as page:
        assert "✓" not in page.inner_text("#summary") + page.inner_text("#rows")
        assert "100.0% pass on the true transcription and 0.0%" in page.inner_text("#summary")
        page.locator("#words .bar", has_text="“book” → “cook”").click()
        assert lines(page) == [2]
        assert "cook a flight" in expand(page, 2).inner_text()


def test_a_run_of_asr_alone_shows_nothing_about_intents(bench, mtt):
    truth, asr = bench.truth(("book a flight", "book")), bench.asr({"1.wav": {"text": "cook a flight"}})
    mtt("run", truth, "--mode", "asr", "--asr-engine", asr, "--out", "run")
    with opened(Path("run/report.html")) as page:
        assert "cook a flight" in expand(page, 2).inner_text()
        assert "Word error rate 33.3%" in " ".join(page.inner_text(".rates").split())
        assert page.locator("#confidence, #intents, #entities, #confusions, table").count() == 0


def test_markup_in_users_text_stays_text(run_of):
    with opened(run_of(MARKUP) / "report.html") as page:
        assert page.locator(".case .text").all_text_contents()[:3] == MARKUP[:3]
        assert MARKUP[2] in expand(page, 2).locator("table").inner_text()
        assert MARKUP[0] in page.inner_text("#confusions")
        assert (page.locator("img").count(), page.locator("script").count()) == (0, 2)
        assert page.title() == "truth.tsv · mtt report"


def test_a_long_list_is_paged_and_fits_a_phone(bench, mtt):
    truth = bench.truth(*((f"case {number} {'x' * 90}", "other") for number in range(60)))
    mtt("run", truth, "--nlu-engine", bench.nlu({}), "--out", "run")
    with opened(Path("run/report.html"), width=360) as page:
        assert lines(page) == list(range(2, 52))
        page.click("#next")
        assert lines(page) == list(range(52, 62))
        assert page.is_disabled("#next")
        assert page.locator("body").bounding_box()["width"] == 360
        assert page.locator("html").evaluate("html => html.scrollWidth") == 360


def test_a_screenshot_is_taken(trips, tmp_path):
    screenshot(trips / "report.html", tmp_path / "report.png")
    assert (tmp_path / "report.png").read_bytes().startswith(b"\x89PNG")
