"""Speaks each row of flights/truth.tsv into flights/audio/. README.md says how to run it."""

from pathlib import Path

import numpy as np
import soundfile
import soxr
from huggingface_hub import hf_hub_download
from piper import PiperVoice, SynthesisConfig

FLIGHTS = Path(__file__).parent / "flights"
# Each speaker's voice, sample rate and encoding.
SPEAKERS = {
    "linda": ("ljspeech", 16000, "PCM_16"),
    "john": ("john", 16000, "PCM_16"),
    "phone": ("john", 8000, "ULAW"),
}
# Without its two sources of noise, Piper speaks a sentence the same way every time.
SYNTHESIS = SynthesisConfig(noise_scale=0.0, noise_w_scale=0.0, volume=0.7)


def load_voice(name):
    model = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    files = [hf_hub_download("rhasspy/piper-voices", file) for file in (model, f"{model}.json")]
    return PiperVoice.load(*files)


def speak(voice, text, rate):
    speech = np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text, SYNTHESIS)])
    return soxr.resample(speech, voice.config.sample_rate, rate)


def main():
    voices = {name: load_voice(name) for name in {name for name, _, _ in SPEAKERS.values()}}
    (FLIGHTS / "audio").mkdir(exist_ok=True)
    for row in (FLIGHTS / "truth.tsv").read_text(encoding="utf-8").splitlines()[1:]:
        speaker, clip, text, *_ = row.split("\t")
        name, rate, encoding = SPEAKERS[speaker]
        soundfile.write(FLIGHTS / "audio" / clip, speak(voices[name], text, rate), rate, encoding)


if __name__ == "__main__":
    main()
