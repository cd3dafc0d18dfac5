import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.paths import SAMPLE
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


def test_the_top_is_one_printed_page_with_the_last_run_the_problems_and_the_best_change(mtt):
    shutil.copytree(SAMPLE, "flights")
    for _ in range(2):
        folder = Path(mtt("run", "flights/traffic.tsv", "--json").json["run"])
    mtt("improve")
    with opened(folder / "report.html", width=718) as page:
        brief = page.inner_text("#brief")
        assert all(part in brief for part in ("of 190 cases", "passed on", "On new cases, expect"))
        page.click("#brief li a")
        assert page.inner_text("#group-title") in brief
        page.click(".search")
        assert page.evaluate("document.activeElement.id") == "search"
        page.emulate_media(media="print")
        # The height of A4 within its margins.
        assert page.locator("#brief").evaluate("top => top.offsetTop + top.offsetHeight") < 1040


def test_a_filter_is_in_the_address_and_back_undoes_it(trips):
    with opened(trips / "report.html") as page:
        page.click(".counts .bad")
        page.locator("#search").press_sequentially("cancel")
        assert (lines(page), page.url.partition("#")[2]) == ([3, 4], "show=failed&search=cancel")
        for count in (3, 5):
            page.go_back()
            expect(page.locator(".case")).to_have_count(count)
        page.evaluate("location.hash = 'show=passed&group=length'")
        expect(page.locator(".case")).to_have_count(1)


def test_search_ignores_punctuation_puts_an_exact_match_first_and_an_intent_opens_both_ways(bench, mtt):
    truth = bench.truth(("I don’t know, really", "a"), ("Don't know!", "other"), ("yes", "other"))
    mtt("run", truth, "--nlu-engine", bench.nlu({}), "--out", "run")
    with opened(Path("run/report.html")) as page:
        for words, found in {"dont KNOW?": [3, 2], "passed": []}.items():
            page.fill("#search", words)
            assert lines(page) == found
        page.locator("#intents .bar", has_text="other").click()
        assert sorted(lines(page)) == [2, 3, 4]


def test_misheard_words_are_marked_and_one_clip_plays_at_a_time(bench, mtt):
    asr = bench.asr({"1.wav": {"text": "cook a flight"}, "2.wav": {"text": "to slow"}})
    truth = bench.truth(("book a flight", "book"), ("to Oslo", "book"))
    mtt("run", truth, "--mode", "asr", "--asr-engine", asr, "--embed-audio", "--out", "run")
    with opened(Path("run/report.html")) as page:
        assert expand(page, 2).locator("mark.bad").all_inner_texts() == ["book cook"]
        expand(page, 3)
        play = (
            "async all => { for (const clip of all) await clip.play(); return all.map(clip => clip.paused) }"
        )
        assert page.locator("audio").evaluate_all(play) == [True, False]


def test_a_suspect_row_says_its_label_and_the_proposal(bench, mtt):
    truth = bench.truth(*((f"book trip {n}", "book_trip") for n in range(9)), ("book one", "book_tirp"))
    mtt("run", truth, "--nlu-engine", bench.nlu({"$default": {"intent": "book_trip"}}), "--out", "run")
    with opened(Path("run/report.html")) as page:
        assert page.inner_text(".tag.suspect") == "suspect: book_tirp → book_trip?"


def test_a_storys_cross_is_on_its_wrong_turn_and_a_long_file_name_leaves_the_sentence_room(mtt):
    shutil.copytree(SAMPLE.with_name("bikeshop"), ".", dirs_exist_ok=True)
    Path("tests/test_stories.yml").rename(f"tests/test_{'the_long_name_of_a_file_' * 3}.yml")
    mtt("run", "tests", "--out", "run")
    cases = json.loads(Path("run/out.json").read_text())["cases"]
    with opened(Path("run/report.html"), width=390) as page:
        assert page.locator(".case .text").first.bounding_box()["width"] > 250
        for case in (each for each in cases if each["outcome"] == "failed"):
            wrong = next(step for step in case["steps"] if not step["right"])
            row = page.locator(".case", has=page.get_by_text(case["transcription"], exact=True))
            row.locator("summary").click()
            name = f"turn {wrong['turn']}" if wrong["kind"] == "nlu" else "action"
            expect(row.locator("tr.bad th").first).to_have_text(f"✗{name}")
