"""What a reader needs to trust a run's figures."""

from rich.console import Group, RenderableType
from rich.text import Text

from mtt_tui.reports.effort import effort_rows
from mtt_tui.reports.headline import caveats, score_line
from mtt_tui.reports.styled import BAD, WARN, plain
from mtt_tui.runs.scored import ScoredRun
from mtt_tui.text.display import percent
from mtt_tui.ui.widgets.case_detail import Fact, labelled

MOST_PROBLEMS = 200


def about_run(run: ScoredRun) -> RenderableType:
    record, summary = run.record, run.summary()
    facts: list[Fact] = []
    if summary["intent"]["count"] or summary["entities"]["f1"] is not None:
        for label, figures in (("intents", summary["intent"]), ("entities", summary["entities"])):
            rates = {k: v for k, v in figures.items() if v is None or isinstance(v, float)}
            words = (
                f"{key.replace('_', ' ').replace('f1', 'F1')} {percent(rate)}" for key, rate in rates.items()
            )
            facts.append((label, Text(" · ".join(words))))
    facts += [("caveat", plain(f"! {note}", WARN)) for note in caveats(summary)]
    facts.append(("", ""))
    for role, info in record.engines.items():
        facts.append((role, plain(" · ".join(filter(None, (info.label, info.version, info.model))))))
    facts += [(label.lower(), Text(line)) for label, line in effort_rows(summary)]
    facts.append(("rules", Text("\n").join(map(plain, summary["rules"]))))
    particulars = {
        "truth": record.spec.truth,
        "audio": record.spec.audio,
        "started": record.started[:19].replace("T", " "),
        "command": record.command,
        "commit": record.git_commit,
        "folder": run.folder,
    }
    facts += [(label, plain(value)) for label, value in particulars.items() if value]
    facts.append(("", ""))
    for problem in sorted(record.problems, key=lambda problem: problem.level)[:MOST_PROBLEMS]:
        facts.append((problem.level, plain(problem, BAD if problem.level == "error" else WARN)))
    return Group("", score_line(summary), "", labelled(facts))
