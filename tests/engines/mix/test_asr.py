import asyncio
import itertools
from dataclasses import replace
from pathlib import Path

import pytest

from mtt_tui.engines.mix.asr import MixAsr
from mtt_tui.model.answers import Transcript
from mtt_tui.model.audio import Clip
from mtt_tui.model.errors import EngineError, EngineRefused, InputError, TransientEngineError
from tests.engines.mix.answers import asr_heard, asr_result, asr_status
from tests.engines.mix.wire import message

CLIP = Clip(Path("a.wav"), bytes(range(200)) * 16, 8000)


async def heard(engine, clip=CLIP):
    async with engine:
        return await engine.recognise(clip, "ann")


async def test_audio_goes_out_whole_in_packets_of_20_ms(mix, asr):
    mix.recognise = lambda audio: [asr_heard("Ma", partial=True), asr_heard("May 9", "Mayo"), asr_status(200)]
    transcript = await heard(asr(real_time=True))
    assert (transcript.text, transcript.confidence, transcript.alternatives) == ("May 9", 0.75, ("Mayo",))
    packets = mix.recognitions[0].packets
    assert (b"".join(packets), {len(packet) for packet in packets}) == (CLIP.pcm, {320})


async def test_other_rates_are_converted(mix, asr):
    await heard(asr(), Clip(Path("a.wav"), bytes(88200), 44100))
    assert (mix.recognitions[0].rate, sum(map(len, mix.recognitions[0].packets))) == (16000, 32000)


async def test_every_setting_reaches_its_field(mix, asr):
    Path("words.json").write_text("{}")
    resources = {"dlm_uri": ["urn:a", "urn:b"], "dlm_weight": [0.5, 0], "asr_settings_uri": "urn:s"}
    resources |= {"wordset_path": "words.json", "wordset_uri": "urn:w", "compiled_wordset_weight": 0.1}
    resources |= {"builtins": ["DIGITS", "AMOUNT"], "builtins_weight": 0.2, "wakeup_word": ["Hi", "Hi"]}
    options = {"formatting_scheme": "date", "formatting_options": {"abbreviate_titles": True}}
    options |= {"speech_detection_sensitivity": 0, "utterance_end_silence_ms": 700}
    await heard(asr(**resources, **options, auto_punctuate=True, filter_wakeup_word=True))
    init = mix.recognitions[0].init
    sent = [
        (each.inner(1).get(1), each.inner(1).text(2) or each.text(2) or each.text(3), each.get(6))
        for each in init.each(2)
    ]
    assert sent == [
        *((3, "urn:a", 0.5), (3, "urn:b", 0), (None, "{}", None), (2, "urn:w", 0.1)),
        *((None, "DIGITS", 0.2), (None, "AMOUNT", 0.2), (6, "urn:s", None), (None, "", None)),
        (4, "urn:nuance:asr/speakerid/ann", None),
    ]
    assert (init.each(2)[7].inner(8).all[1], init.text(4)) == ([b"Hi"], "ann")
    parameters = init.inner(1)
    assert [parameters.get(number) for number in (1, 2, 4, 9, 10)] == [b"eng-USA", b"GEN", 2, 700, 0]
    assert parameters.inner(6).all == {1: [1], 5: [1], 10: [1]}
    assert parameters.inner(16).text(1) == "date"
    assert parameters.inner(16).inner(2).all == {1: [b"abbreviate_titles"], 2: [1]}


@pytest.mark.parametrize(
    ("settings", "adapts"),
    [
        ({}, False),
        ({"adapt_speakers": True}, True),
        ({"adapt_speakers": True, "use_speaker_profile": False}, False),
    ],
)
async def test_a_profile_is_adapted_only_on_request_and_with_a_note(mix, asr, settings, adapts):
    await heard(engine := asr(**settings))
    assert mix.adapted == ({"ann"} if adapts else set())
    assert any("adapts" in note for note in engine.info.notes) == adapts


async def test_nlu_gets_the_result_byte_for_byte_whichever_text_is_scored(mix, asr, nlu):
    mix.recognise = lambda audio: [asr_heard("May 9"), asr_status(200)]
    transcript = await heard(asr(score_against_mft=True))
    assert transcript.text == "May nine"
    async with nlu() as engine:
        assert (await engine.interpret(transcript.text, transcript)).text == "May 9"
        await engine.interpret("hi", Transcript("hi", handoff="another vendor's"))
    assert [request.result for request in mix.nlu_requests] == [asr_result("May 9"), None]
    async with nlu(transport="json") as engine:
        assert "not its whole result" in (await engine.interpret(transcript.text, transcript)).warnings[0]


async def test_several_utterances_are_joined_and_none_is_handed_on_alone(mix, asr):
    mix.recognise = lambda audio: [asr_heard("To Oslo"), asr_heard("today"), asr_status(200)]
    transcript = await heard(asr(utterance_detection_mode="multiple"))
    assert (transcript.text, transcript.handoff) == ("To Oslo today", None)


async def test_the_server_may_finish_while_audio_is_still_going_out(asr):
    async with asr(utterance_detection_mode="SINGLE") as engine:
        for _ in range(20):
            assert (await engine.recognise(Clip(Path("a.wav"), bytes(2_000_000), 8000))).text == "Hello"


@pytest.mark.parametrize("answer", [[asr_status(204)], [asr_status(404)], [asr_heard(), asr_status(200)]])
async def test_hearing_nothing_is_an_answer(mix, asr, answer):
    mix.recognise = lambda audio: answer
    assert await heard(asr()) == Transcript("")


async def test_a_refusal_that_overtakes_the_first_message_keeps_its_reason(mix, asr):
    mix.rate_limit = 0
    async with asr() as engine:
        errors = await asyncio.gather(*(engine.recognise(CLIP) for _ in range(100)), return_exceptions=True)
    assert {str(error) for error in errors} == {
        "gRPC UNAVAILABLE: too many requests. Mix's rate limit was reached."
    }


async def test_a_404_before_any_audio_is_not_silence(mix, asr):
    mix.first_status = asr_status(404, "DLM not found")
    with pytest.raises(EngineRefused, match="DLM not found"):
        await heard(asr())
    assert not [task for task in asyncio.all_tasks() if "_write" in repr(task)]


@pytest.mark.parametrize(
    ("answer", "kind", "reason"),
    [
        ([asr_heard("To"), asr_status(500, "crashed")], TransientEngineError, "crashed"),
        ([asr_status(408)], TransientEngineError, "408"),
        ([asr_status(413, "too much speech")], EngineError, "too much speech"),
        ([asr_heard("To", partial=True), asr_status(200)], EngineError, "without a result"),
        ([asr_heard("To")], EngineError, "without a final status"),
        ([b"\xff\xff"], EngineError, "not a valid"),
        ([b"\x1a\x02\xff\xff"], EngineError, "not a valid"),
        (itertools.repeat(asr_heard("la " * 5000)), EngineError, "does not end"),
    ],
)
async def test_a_bad_stream_is_an_error(mix, asr, answer, kind, reason):
    mix.recognise = lambda audio: answer
    with pytest.raises(EngineError, match=reason) as raised:
        await heard(asr())
    assert raised.type is kind


@pytest.mark.parametrize(
    "settings",
    [
        {"dlm_uri": ["a", "b", "c"], "dlm_weight": [0.1, 0.2]},
        {"dlm_uri": "a", "dlm_weight": 7},
        {"builtins": [1]},
        {"wordset_path": "missing.json"},
        {"utterance_detection_mode": "OFF"},
        {"client_secret": ""},
    ],
)
async def test_a_bad_setting_is_refused_before_any_request(mix, asr, settings):
    with pytest.raises(InputError):
        await asr(**settings).__aenter__()
    assert not mix.tokens


async def test_a_notification_is_decoded(mix, asr):
    notification = message((1, 1002), (2, 20), (3, message((1, "en-US"), (2, "The wordset was not found."))))
    result = asr_result("May") + message((7, notification), (7, b"\xff"))
    mix.recognise = lambda audio: [message((3, result)), asr_status(200)]
    transcript = await heard(asr())
    assert transcript.text == "May"
    assert transcript.warnings[0] == "Mix notification 1002 (warning): The wordset was not found."


async def test_a_vocabulary_is_sent_as_a_wordset(mix, asr):
    engine = asr()
    await heard(MixAsr(engine.spec, replace(engine.context, vocabulary=["La Jolla"])))
    assert mix.recognitions[0].init.each(2)[0].text(2) == '{"VOCABULARY": [{"literal": "La Jolla"}]}'
