"""The manual's tutorial is true, and its links lead somewhere."""

import re
import shlex
import shutil

import pytest

from tests.paths import REPO, SAMPLE

NUMBER = re.compile(r"\d+(?:\.\d+)?")
PAGES = [REPO / "README.md", REPO / "CHANGELOG.md", *sorted((REPO / "docs").glob("*.md"))]


def test_the_tutorial_shows_what_its_commands_print(mtt, monkeypatch):
    monkeypatch.chdir(shutil.copytree(SAMPLE, "flights"))
    # The tutorial shows no row that needs MiniLM, so do not fetch it.
    monkeypatch.setenv("MTT_MINILM", "none")
    sessions = re.findall(r"```console\n(.*?)```", (REPO / "docs/tutorial.md").read_text(), re.S)
    steps = "".join(sessions).split("$ mtt ")[1:]
    assert len(steps) == 6
    for step in steps:
        command, *shown = step.splitlines()
        printed = " ".join(mtt(*shlex.split(command)).out.split())
        for line in (" ".join(each.split()) for each in shown if each != "…"):
            found = re.search(f"({NUMBER.pattern})".join(map(re.escape, NUMBER.split(line))), printed)
            assert found, f"mtt {command} did not print {line!r}:\n{printed}"
            # Other versions of the libraries may flip a case or two.
            figures = [float(each) for each in NUMBER.findall(line)]
            assert [float(each) for each in found.groups()] == pytest.approx(figures, abs=3), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(REPO)))
def test_links_lead_to_a_file_and_a_heading(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings]
