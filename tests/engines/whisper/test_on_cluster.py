import asyncio

import pytest

from mtt_tui.config.spec import EngineSpec
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.whisper.engine import LocalWhisper
from mtt_tui.formats.audio.wav import read_clip
from mtt_tui.formats.load import load_dataset
from mtt_tui.model.errors import EngineUnusable, InputError
from mtt_tui.text.normalise import normalise
from tests.engines.whisper.fixtures import whisper_model  # noqa: F401
from tests.paths import SAMPLE
from tests.stand_ins.cluster import dask_cluster  # noqa: F401


async def words(engine, clips):
    """Not the confidences, whose last digits vary from one process to the next."""
    return [normalise(heard.text) for heard in await asyncio.gather(*map(engine.recognise, clips))]


async def test_a_cluster_hears_what_this_machine_does(whisper_model, dask_cluster, tmp_path):  # noqa: F811
    originals = [SAMPLE / "audio" / f"linda-0{number}.wav" for number in (1, 6, 9)]
    clips = []
    for original in originals:
        copy = tmp_path / original.name
        copy.write_bytes(original.read_bytes())
        clips.append(read_clip(copy))
        copy.unlink()
    context = EngineContext(training=load_dataset(SAMPLE / "project.trsx"))

    def engine(model, **settings):
        return LocalWhisper(EngineSpec("local", str(model), settings=settings), context)

    async with engine(whisper_model) as here:
        expected = await words(here, clips)
    assert all(expected)
    with pytest.raises(InputError, match=r"On a Dask worker: .* is not a Whisper model"):
        await engine(tmp_path / "missing", scheduler=dask_cluster.address).__aenter__()
    async with engine(whisper_model, scheduler=dask_cluster.address) as there:
        assert (there.info, there.limits.concurrency) == (here.info, 2)
        assert await words(there, clips) == expected
        dask_cluster.workers[0].kill()
        assert await words(there, clips[:1]) == expected[:1]
        dask_cluster.stop()
        with pytest.raises(EngineUnusable, match="stopped answering"):
            await there.recognise(clips[0])
