"""Reading a file within a size limit, and writing one so that nothing is lost."""

import os
from collections.abc import Container, Iterable, Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from stat import S_IMODE

from mtt_tui.model.errors import InputError

MAX_FILE_BYTES = 128 * 2**20
MAX_ROW_CHARACTERS = 100_000


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            check_size(os.fstat(file.fileno()).st_size, path)
            # A pipe reports no size, so the read is bounded too.
            data = file.read(MAX_FILE_BYTES + 1)
    except FileNotFoundError:
        raise InputError("no such file. Check the name and the folder.", path) from None
    except IsADirectoryError:
        raise InputError("this is a folder. Name a file in it.", path) from None
    except OSError as error:
        raise InputError(
            f"cannot be read: {error.strerror}. Check the path and its permissions.", path
        ) from None
    check_size(len(data), path)
    return data


def check_size(size: int, path: Path) -> None:
    if size > MAX_FILE_BYTES:
        raise InputError(f"holds more than the limit of {MAX_FILE_BYTES >> 20} MB. Split it.", path)


def check_row_length(texts: Iterable[str], remedy: str = "Shorten it.") -> None:
    """For every reader. Raises without a place."""
    if sum(map(len, texts)) > MAX_ROW_CHARACTERS:
        raise InputError(f"the row is longer than {MAX_ROW_CHARACTERS:,} characters. {remedy}")


def write_atomically(path: Path, data: str | bytes | Iterable[str], like: Path | None = None) -> None:
    """Text, whole or in chunks, is written as UTF-8.

    Missing folders are made; permissions, group and symbolic links are kept. A new file gets those of `like`.
    """
    chunks = [data] if isinstance(data, str | bytes) else data
    content = map(as_bytes, chunks)
    try:
        if path.exists() and not path.is_file():
            # A pipe or device must be written to, never replaced.
            with path.open("wb") as file:
                file.writelines(content)
        else:
            _replace(path.resolve(), content, path if path.exists() else like)
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}. Choose another place.", path) from None


def require_writable(path: Path) -> None:
    """For a file of the user's. Replacing one takes no permission on the file itself, so its owner's wish is
    checked here."""
    folder = path.resolve().parent
    if any(each.exists() and not os.access(each, os.W_OK) for each in (path, folder)):
        raise InputError("this file or its folder is read-only, so nothing was saved. Allow writing.", path)


def as_bytes(content: str | bytes) -> bytes:
    return content if isinstance(content, bytes) else content.encode("utf-8", "backslashreplace")


def _replace(path: Path, content: Iterable[bytes], like: Path | None) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".mtt-{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb", buffering=1 << 20) as file:
            file.writelines(content)
            file.flush()
            os.fsync(file.fileno())
        if like:
            _share_like(like, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _share_like(model: Path, path: Path) -> None:
    """Whoever may write `model` may write `path`. Only root can give a file away, so the owner may differ."""
    stat = model.stat()
    for owner in (stat.st_uid, -1):
        with suppress(OSError):
            os.chown(path, owner, stat.st_gid)
            break
    path.chmod(S_IMODE(stat.st_mode) & (0o666 if model.is_dir() and not path.is_dir() else 0o7777))


def make_shared_folder(folder: Path) -> None:
    """With its parent's group and permissions, so that one person's folder does not shut out the next."""
    if not folder.is_dir():
        make_shared_folder(folder.parent)
        with suppress(FileExistsError):
            folder.mkdir()
            _share_like(folder.parent, folder)


def keep_backup(path: Path, content: bytes) -> Path:
    """Writes `.mtt/backups/NAME.1.bak` beside `path`, or the next free number. Git ignores that folder."""
    try:
        try:
            return _backup_in(path.parent / ".mtt" / "backups", path, content)
        except PermissionError:
            # Somebody else made that folder, for themselves alone.
            return _backup_in(path.parent / f".mtt-backups-{os.getuid()}", path, content)
    except OSError as error:
        message = f"no backup can be written, so the file is left as it was: {error.strerror}."
        raise InputError(f"{message} Make room, or check the folder's permissions.", path) from None


def _backup_in(folder: Path, path: Path, content: bytes) -> Path:
    make_shared_folder(folder)
    create_file(folder / ".gitignore", b"*\n")
    backups = (folder / f"{path.name}.{number}.bak" for number in count(1))
    backup = next(backup for backup in backups if create_file(backup, content, 0o600))
    _share_like(path, backup)
    return backup


def create_file(path: Path, content: bytes, mode: int = 0o666) -> bool:
    """Write a new file, whole or not at all. False if the name is taken."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    except FileExistsError:
        return False
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(descriptor)
    except OSError:
        with suppress(OSError):
            path.unlink()
        raise
    return True


def files_below(folder: Path, suffixes: Container[str]) -> Iterator[Path]:
    """At any depth and in order, leaving out hidden ones."""
    for path in sorted(folder.rglob("*")):
        hidden = any(part.startswith(".") for part in path.relative_to(folder).parts)
        if path.suffix.lower() in suffixes and not hidden and path.is_file():
            yield path
