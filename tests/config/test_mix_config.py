from pathlib import Path

import pytest

from mtt_tui.config import mix_config
from mtt_tui.config.mix_config import is_mix_config, read_mix_config
from mtt_tui.engines.base import EngineContext
from mtt_tui.engines.mix.asr import MixAsr
from mtt_tui.engines.mix.nlu import MixNlu
from mtt_tui.engines.settings import unknown_settings
from mtt_tui.model.errors import InputError
from mtt_tui.text.secrets import redact
from tests.engines.mix.configs import write_config
from tests.engines.mix.stand_in import MODEL, SECRET


def read(**changes):
    return read_mix_config(write_config(**changes))


def limits(engine):
    return [engine.settings[name] for name in ("concurrency", "retries", "retry_sleep", "rate_limit")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_the_tools_defaults_apply(encoding):
    config = read(encoding=encoding)
    assert (config.defaults.language, config.defaults.n_best, config.problems) == ("eng-USA", None, ())
    assert limits(config.nlu_engines["mix"]) == [1, 2, 5, 2]


def test_null_turns_a_stage_off():
    modes = [read(**changes).defaults.mode for changes in ({}, {"asr": {}}, {"asr": {}, "nlu": None})]
    assert modes == ["nlu", "asr+nlu", "asr"]


def test_other_spellings_strings_and_caps():
    asr = {"retry_count": "9", "retry_seconds_s": 60, "rate_limit": "5", "use_character_error_rate": "true"}
    nlu = {"model_uri": MODEL, "nBest": "True", "use_asr_results": "false"}
    config = read(concurrent_requests=8, asr=asr, nlu=nlu)
    assert limits(config.asr_engines["mix"]) == [5, 4, 30, 5]
    assert (config.defaults.cer, config.defaults.n_best, config.defaults.use_asr_results) == (True, 0, False)
    assert ["lowered" in problem.message for problem in config.problems] == [True] * 3


@pytest.mark.parametrize("key", ["discard_speaker_adaptation", "discard_speaker_adaption"])
@pytest.mark.parametrize(("value", "adapts"), [(None, False), (True, False), (False, True), ("false", True)])
def test_only_an_explicit_false_adapts_profiles(key, value, adapts):
    assert read(asr={key: value}).asr_engines["mix"].settings["adapt_speakers"] is adapts


def test_every_key_becomes_a_setting_that_the_engine_takes():
    def filled(readers):
        return {key: {"a": "true"} if key == "formatting_options" else "1" for key in readers}

    config = read(asr=filled(mix_config._ASR), nlu=filled(mix_config._NLU), tls=True, ca_file="ca.pem")
    for engine, spec in ((MixAsr, config.asr_engines["mix"]), (MixNlu, config.nlu_engines["mix"])):
        assert unknown_settings(spec.settings, engine.SETTINGS) == []
        assert engine(spec, EngineContext()).settings["ca_file"] == str(Path("ca.pem").absolute())


async def test_paths_are_relative_to_the_file(mix):
    config = read(server=mix, path="set/config.json", nlu={"model_uri": MODEL, "wordset_path": "words.json"})
    Path("set/words.json").write_text('{"a": []}')
    async with MixNlu(config.nlu_engines["mix"], EngineContext()) as engine:
        await engine.interpret("hi")
    assert mix.nlu_requests[0].resources == ['{"a": []}']


def test_an_unknown_key_is_a_warning_with_a_near_name():
    (problem,) = read(nlu={"model_uri": MODEL, "nbest": True}).problems
    assert problem.message == "The key `nlu.nbest` is unknown, and ignored. Did you mean `nBest`?"


def test_the_secret_is_registered_even_if_the_file_is_refused():
    with pytest.raises(InputError, match=r"credentials\.client_id"):
        read(credentials={"client_secret": "only-in-this-test"})
    assert redact("only-in-this-test") == "***"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"nlu": None}, "nothing is tested"),
        ({"nlu": {}}, "nlu.model_uri"),
        ({"urls": None}, "urls.nlu"),
        ({"asr": True}, "`asr` must be an object"),
        ({"asr": {"auto_punctuate": "perhaps"}}, "true or false"),
        ({"asr": {"timeout": "nan"}}, "a number"),
        ({"requests_concurrent": 1, "concurrent_requests": 2}, "disagree"),
    ],
)
def test_a_fault_is_named(changes, message):
    with pytest.raises(InputError, match=message):
        read(**changes)


def test_broken_json_gives_its_place_and_no_secret():
    path = write_config()
    path.write_text(path.read_text().replace(f'{SECRET}"', f'{SECRET}" x'))
    assert is_mix_config(path)
    with pytest.raises(InputError, match=r"config.json:10:\d+: broken JSON") as raised:
        read_mix_config(path)
    assert SECRET not in str(raised.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"client_id": "a", "oauth_server_url": "b", "nlu_endpoint": "c"}', "Mix dashboard"),
        ('{"model_type": "bert"}', "not a Mix"),
        ("[]", "not a Mix"),
        ("{broken", "broken JSON"),
    ],
)
def test_other_files_of_the_same_name_are_told_apart(text, message):
    (path := Path("config.json")).write_text(text)
    assert not is_mix_config(path)
    with pytest.raises(InputError, match=message):
        read_mix_config(path)
