"""Writes every report of a run."""

import json
from pathlib import Path

from mtt_tui.formats.files import write_atomically
from mtt_tui.reports.junit import junit_xml
from mtt_tui.reports.out_json import out_json
from mtt_tui.reports.overview import Findings
from mtt_tui.reports.page.render import report_html
from mtt_tui.reports.results_tsv import results_tsv, scored_tsv
from mtt_tui.runs.collector import collector_paused


@collector_paused()
def write_reports(findings: Findings, folder: Path) -> None:
    reports = {
        "overview.json": json.dumps(findings.overview, indent=2, allow_nan=False) + "\n",
        "out.json": out_json(findings),
        "results.tsv": results_tsv(findings.run),
        "results.nuanscored.tsv": scored_tsv(findings),
        "junit.xml": junit_xml(findings),
        "report.html": report_html(findings),
    }
    for name, content in reports.items():
        write_atomically(folder / name, content)
