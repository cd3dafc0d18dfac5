"""Writing a run's reports, when it ends and again later."""

import json
import os
from dataclasses import replace
from pathlib import Path

from mtt_tui.config.options import RunOptions
from mtt_tui.config.rasa_project import require_meant_model
from mtt_tui.fixes.change_list import ChangeList
from mtt_tui.fixes.run_workspace import RunWorkspace
from mtt_tui.formats.files import read_bytes, write_atomically
from mtt_tui.model.errors import InputError, Problem
from mtt_tui.reports.junit import junit_xml
from mtt_tui.reports.out_json import out_json
from mtt_tui.reports.overview import Findings, findings
from mtt_tui.reports.own_files import refuse_inputs, require_own_reports
from mtt_tui.reports.page.render import report_html
from mtt_tui.reports.results_tsv import results_tsv, scored_tsv
from mtt_tui.reports.summary_md import FILE_NAME as SUMMARY_NAME
from mtt_tui.reports.summary_md import MARK, summary_md
from mtt_tui.runs.collector import collector_paused
from mtt_tui.runs.database import holds_run
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import counted, shown_path
from mtt_tui.workflows.gates import Gates

EDITED_NAME = "edited"


def report_again(folder: Path, options: RunOptions) -> tuple[Findings, list[Problem]]:
    """Only the report files are written. With no gates in `options`, the run's own results are kept."""
    gates, out = Gates.read(options), options.out
    if out and out.exists() and not out.samefile(folder) and (holds_run(out) or not out.is_dir()):
        raise InputError("This is a file, or another run's folder. Give --out a folder of its own.", out)
    run = ScoredRun.load(folder)
    gates.require_comparable(run.cases, folder)
    if options.has_gates:
        require_meant_model(run.record.options)
    found = findings(run, gates.results) if options.has_gates else findings_as_run(run)
    found = replace(found, audio_megabytes=options.embed_audio)
    if out is None and (run.live or not os.access(folder, os.W_OK)):
        cause = "the run is still going" if run.live else "the folder is read-only"
        message = f"No reports were written, since {cause}. Name another folder with --out DIR."
        return found, [*edits_left_out(run), Problem("warning", message, shown_path(folder))]
    write_reports(found, out or folder)
    return found, edits_left_out(run)


def report_with_edits(folder: Path, options: RunOptions) -> Findings:
    """For handing a triage over. The files go beside those of the run as it was run, not over them."""
    if options.has_gates:
        raise InputError(
            "A gate judges a run as it was run. Save the edits and run again, or leave out --edits."
        )
    out = options.out or folder / EDITED_NAME
    if holds_run(out):
        raise InputError("This is a run's folder. Give --out a folder of its own.", out)
    run = ScoredRun.load(folder)
    editor = RunWorkspace(run)
    found = replace(findings(run), audio_megabytes=options.embed_audio)
    found.overview["edits"] = {
        "count": editor.count,
        "unsaved": editor.unsaved_edits,
        "as_run_pass_rate": run.as_run_pass_rate,
        "steps": editor.titles,
    }
    write_reports(found, out)
    return replace(found, rasa_folder=out)


def findings_as_run(run: ScoredRun) -> Findings:
    """With the results that its gates had when it ended."""
    return findings(run, lambda *_: stored.get("gates", []) if (stored := run.store.summary()) else [])


def edits_left_out(run: ScoredRun) -> list[Problem]:
    """A warning if the app, which applies the run's edits, may show other figures."""
    try:
        edits = ChangeList(run).edits
    except InputError as error:
        return [replace(error.problem, level="warning")]
    if not edits:
        return []
    message = (
        f"These results are as run, without {counted(len(edits), 'edit')} made in the app."
        " `mtt report --edits` includes them; to test with them, save them in `mtt open` and run again."
    )
    return [Problem("warning", message, shown_path(run.folder))]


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
    require_own_reports(folder, reports)
    # Many a CI script writes a file of this name itself, and that one stays.
    if not (path := folder / SUMMARY_NAME).exists() or read_bytes(path).startswith(MARK.encode()):
        reports[SUMMARY_NAME] = summary_md(findings)
    refuse_inputs((folder / name for name in reports), [findings.run.record.spec.truth])
    for name, content in reports.items():
        write_atomically(folder / name, content)
