from pathlib import Path

import pytest

from mtt_tui.formats.audio.folder import default_audio_folder, find_clip


def touch(*names):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).touch()


@pytest.mark.parametrize(
    ("name", "found"),
    [
        ("1.wav", "1.wav"),
        ("1", "1.wav"),
        (" 1.wav ", "1.wav"),
        ("take.2", "take.2.WAV"),
        ("ann/1.wav", "ann/1.wav"),
        (r"ann\1", "ann/1.wav"),
        (r".\ann\1.wav", "ann/1.wav"),
        (r"C:\tests\ann\1.wav", "ann/1.wav"),
        (r"\\server\share\ann\1.wav", "ann/1.wav"),
        (r"D:\tests\audio\1.wav", "1.wav"),
        ("/no/such/mount/ann/1.wav", "ann/1.wav"),
        ("2.wav", None),
        ("cy/1.wav", None),
        (r"C:\tests\bob\1.wav", None),
        (r"C:\tests\audio\cy\1.wav", None),
        ("ann", None),
        ("", None),
        ("x" * 5000, None),
        ("a\0b", None),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_name_finds_its_own_clip_or_none(name, found):
    touch("audio/1.wav", "audio/take.2.WAV", "audio/ann/1.wav", "audio/ann/2.wav", "audio/bob/2.wav")
    assert find_clip(Path("audio"), name) == (found and Path("audio", found))


def test_an_absolute_path_that_exists_is_taken_as_it_is(tmp_path):
    touch("audio/1.wav", "other/1.wav")
    assert find_clip(Path("audio"), str(tmp_path / "other/1.wav")) == tmp_path / "other/1.wav"


def test_a_clip_missing_from_a_folder_of_this_machine_is_not_sought_elsewhere(tmp_path):
    touch("audio/1.wav", "other/2.wav")
    assert find_clip(Path("audio"), str(tmp_path / "other/1.wav")) is None


@pytest.mark.parametrize(
    ("files", "names", "folder"),
    [
        (["set/audio/1.wav"], ["1.wav"], "set/audio"),
        (["set/1.wav"], ["1.wav"], "set"),
        (["set/1.wav", "set/audio/9.wav"], ["1.wav"], "set"),
        (["set/1.wav", "set/audio/1.wav"], ["1.wav"], "set/audio"),
        (["set/audio/1.wav"], ["audio/1.wav"], "set"),
        (["set/1.wav", "set/audio/9.wav"], [""] * 1000 + ["1.wav"], "set"),
        (["set/audio/9.wav"], [], "set/audio"),
    ],
)
def test_the_default_folder_is_the_one_that_holds_the_clips(files, names, folder):
    touch(*files)
    assert default_audio_folder(Path("set/truth.tsv"), iter(names)) == Path(folder)
