"""`mtt run --show-prompt`: the request that a chat model would get, before anything is spent."""

import asyncio

from mtt_tui.cli.output import print_json, print_note, print_problems
from mtt_tui.config.options import RunOptions
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.llm.engine import LlmNlu
from mtt_tui.engines.llm.sent import readable_request
from mtt_tui.engines.registry import nlu_abilities, opened
from mtt_tui.model.annotations import Json
from mtt_tui.model.errors import InputError
from mtt_tui.text.display import visible
from mtt_tui.text.secrets import redact_json
from mtt_tui.workflows.plan import plan_run


def show_prompt(options: RunOptions, text: str, *, as_json: bool) -> int:
    plan = plan_run(options)
    if not (plan.spec.nlu and nlu_abilities(plan.spec).is_prompted):
        raise InputError("Only a chat model has a prompt to show. Choose one with --nlu-engine llm=URL.")
    print_problems(plan.problems)
    engine = LlmNlu(plan.spec.nlu, EngineContext(plan.spec.scoring.language, plan.training))
    request = redact_json(asyncio.run(_request(engine, text or plan.cases[0].text)))
    print_note("\n".join((engine.info.label, *engine.info.notes)))
    if as_json:
        print_json(request)
    else:
        print("\n".join(map(visible, readable_request(request).split("\n"))))
    return 0


async def _request(engine: LlmNlu, text: str) -> Json:
    async with opened(engine):
        return engine.request_for(text)
