"""Headless Chromium with no network, for tests and screenshots of `report.html`."""

import shutil
from contextlib import contextmanager
from pathlib import Path

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def opened(html: Path, width=1200, height=900, **options):
    """The page. On leaving, it must have asked for no other address and logged no error."""
    from playwright.sync_api import sync_playwright

    requests, errors, address = [], [], html.absolute().as_uri()
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM) as browser:
        page = browser.new_page(viewport={"width": width, "height": height}, offline=True, **options)
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", errors.append)
        page.on("console", lambda message: errors.append(message.text))
        page.goto(address)
        yield page
    assert requests == [address]
    assert not errors


def screenshot(html: Path, png: Path, width=1200, height=2300, color_scheme="light") -> None:
    """The top of the report, with its first case open."""
    with opened(html, width, height, color_scheme=color_scheme) as page:
        page.locator(".case summary").first.dispatch_event("click")
        page.wait_for_selector(".detail")
        page.screenshot(path=png)
