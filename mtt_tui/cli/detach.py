"""`--detach`: see a job safely started, then leave it to run without a terminal."""

import asyncio
import shlex

from mtt_tui.cli.output import print_error, print_json, print_note
from mtt_tui.text.display import shown_path
from mtt_tui.workflows.background import BackgroundJob, Failed, Opened, Progressed
from mtt_tui.workflows.job import Job


def run_detached(job: Job, *, as_json: bool) -> int:
    return asyncio.run(_start(BackgroundJob(job), as_json))


async def _start(job: BackgroundJob, as_json: bool) -> int:
    last_activity = ""
    while event := await job.next_event():
        match event:
            case Progressed(activity) if activity != last_activity:
                print_note(last_activity := activity)
            case Failed(message, exit_status):
                print_error(message)
                return exit_status
            case Opened(folder):
                job.order("detach")
                print_note(f"Running on. Watch it with: mtt open {shlex.quote(shown_path(folder))}")
                if as_json:
                    print_json({"run": str(folder), "detached": True})
                else:
                    print(folder)
                break
    return 0
