"""Speech programs that the user has installed. Each stays a separate process, and gets text only as data."""

import asyncio
import hashlib
import os
import shlex
import shutil
import signal
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import PIPE

from mtt_tui.config.folders import cache_folder
from mtt_tui.model.errors import EngineError, InputError
from mtt_tui.text.language import language_code
from mtt_tui.text.secrets import redact, register_url_secrets

_ESPEAK = ("espeak-ng", "espeak")
_INSTALL = dict.fromkeys(_ESPEAK, "`apt install espeak-ng`") | {"piper": "`pipx install piper-tts`"}
_STEADY = ("--noise-scale", "0", "--noise-w-scale", "0")
_SECONDS_FOR_EACH_MORE = 2


@dataclass(frozen=True, slots=True)
class Voice:
    name: str
    command: tuple[str, ...]
    """`{out}` stands for the file to write, and `{text}` for the text, which is also its input."""
    takes_many: bool = False
    """Whether `{out}` is a folder, which gets a file for each line, named in rising order."""

    @property
    def folder(self) -> Path:
        """Its clips' cache, which changes with the command and with each file that it names."""
        files = [Path(word).stat() for word in filter(os.path.isfile, self.command)]
        stamps = [(file.st_size, file.st_mtime_ns) for file in files]
        digest = hashlib.blake2b(repr((self.command, stamps)).encode(), digest_size=8).hexdigest()
        return cache_folder().absolute() / "speech" / digest

    async def speak(self, texts: Sequence[str], scratch: Path, seconds: float) -> list[Path]:
        """A file in the empty folder `scratch` for each text, which is one line. Raises `EngineError`."""
        out = scratch if self.takes_many else scratch / "clip.wav"
        # As an argument, a leading dash would read as an option.
        text = texts[0].lstrip("- ")
        command = [word.replace("{out}", str(out)).replace("{text}", text) for word in self.command]
        sound = await self._run(
            command, "\n".join(texts), seconds + _SECONDS_FOR_EACH_MORE * (len(texts) - 1)
        )
        if sound and not any("{out}" in word for word in self.command):
            out.write_bytes(sound)
        made = sorted(scratch.glob("*.wav"), key=lambda path: (len(path.name), path.name))
        if len(made) != len(texts):
            raise EngineError(f"{self.name} wrote no audio. It must write to {{out}}, or to its output.")
        return made

    async def _run(self, command: list[str], text: str, seconds: float) -> bytes:
        try:
            process = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, stderr=PIPE, start_new_session=True
            )
        except (OSError, ValueError) as error:
            raise EngineError(f"{self.name} cannot be started ({error}). Check --speak.") from None
        try:
            sound, said = await asyncio.wait_for(
                process.communicate(f"{text}\n".encode(errors="replace")), seconds
            )
        except BaseException as error:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            await process.wait()
            if isinstance(error, TimeoutError):
                raise EngineError(
                    f"{self.name} did not end in {seconds:g} s. Check it, or raise --timeout."
                ) from None
            raise
        if process.returncode:
            last = redact(said.decode(errors="replace").strip().rpartition("\n")[2])[:200]
            cause = f"{self.name} ended with status {process.returncode}" + (f" ({last})" if last else "")
            raise EngineError(f"{cause}. Try its command by hand, and check --speak.")
        return sound


def voice_of(choice: str, language: str | None) -> Voice:
    """From what `--speak` takes."""
    register_url_secrets(choice)
    kind, _, target = choice.strip().partition("=")
    if kind in _ESPEAK:
        program = _program(next(filter(shutil.which, (kind, *_ESPEAK)), kind))
        target = target or {"en": "en-us"}.get(language_code(language), language_code(language))
        return Voice(f"{kind} {target}", (program, "-v", target, "-b", "1", "--stdin", "-w", "{out}"))
    if kind == "piper":
        model = Path(target).expanduser().absolute()
        if not (model.is_file() and Path(f"{model}.json").is_file()):
            raise InputError(
                "Piper needs a voice: --speak piper=VOICE.onnx, with VOICE.onnx.json beside it."
                " Voices are in rhasspy/piper-voices on the Hugging Face hub.",
                target or None,
            )
        return Voice(f"Piper {model.stem}", (_program(kind), "-m", str(model), *_STEADY, "-d", "{out}"), True)
    try:
        name, *arguments = shlex.split(choice)
    except ValueError:
        raise InputError("--speak is empty, or has an open quote. Name a speech program.") from None
    return Voice(Path(name).name, (_program(name), *arguments))


def installed_voice() -> str | None:
    """A choice for `--speak` that needs no setting up, if there is one."""
    return next(filter(shutil.which, _ESPEAK), None)


def _program(name: str) -> str:
    if found := shutil.which(os.path.expanduser(name)):  # noqa: PTH111
        return str(Path(found).absolute())
    remedy = f"Install it, for example with {_INSTALL[name]}." if name in _INSTALL else "Check --speak."
    raise InputError(f"The speech program {name} was not found. {remedy}")
