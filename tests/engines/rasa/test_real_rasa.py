import subprocess
from pathlib import Path

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.rasa.nlu import RasaNlu
from mtt_tui.model.errors import EngineUnusable
from tests.engines.rasa.fixtures import LIGHT_BOT

pytestmark = pytest.mark.timeout(900)


def engine(url):
    return RasaNlu(EngineSpec("rasa", url), EngineContext())


def test_an_archive_and_an_address_give_the_same_run(mtt, bench, rasa_executable, rasa_model, rasa_url):
    truth = LIGHT_BOT / "nlu.yml"
    Path("endpoints.yml").write_text("this: [would stop Rasa")
    by_address = mtt("run", truth, "--nlu-engine", f"rasa={rasa_url}", "--out", "a", "--json").json
    by_archive = mtt("run", truth, "-m", rasa_model, "--rasa", rasa_executable, "--out", "b", "--json").json
    assert by_address["transactions"] == {"count": 12, "passed": 12, "failed": 0, "server_failed": 0}
    assert by_address["engines"] == by_archive["engines"]
    assert by_archive["engines"]["nlu"].endswith(", light.tar.gz")
    assert bench.cases("a") == bench.cases("b")


async def test_a_real_answer(rasa_url):
    async with engine(rasa_url) as rasa:
        got = await rasa.interpret("  check ticket TK1234 ")
    assert (got.text, got.intent) == ("check ticket TK1234", "check_ticket")
    assert got.tokens == ((0, 5), (6, 12), (13, 19))
    assert [(entity.literal, entity.extractor) for entity in got.entities] == [
        ("TK1234", "CRFEntityExtractor"),
        ("TK1234", "RegexEntityExtractor"),
    ]


async def test_the_private_token_is_required_and_not_in_the_process_list(rasa_url):
    address, _, token = rasa_url.partition("?token=")
    with pytest.raises(EngineUnusable, match="401"):
        await engine(address).__aenter__()
    processes = subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True, text=True).stdout
    assert f"--port {address.rpartition(':')[2]}" in processes
    assert token not in processes
