"""Zip files that hold test data: workbooks, and the exports of Mix and other vendors."""

import hashlib
import io
import zipfile
from copy import copy
from dataclasses import replace
from pathlib import Path

from mtt_tui.formats.decoding import TextFile, decode
from mtt_tui.formats.files import check_size, read_bytes
from mtt_tui.formats.packages import Zip, zip_faults
from mtt_tui.formats.registry import LAYOUTS
from mtt_tui.formats.vendors.unread import refuse_unread_package
from mtt_tui.model.dataset import Dataset
from mtt_tui.model.errors import InputError

ZIP_MARK = b"PK\x03\x04"


def read_archive(data: bytes, path: Path) -> Dataset:
    archive = Zip(data, path)
    for layout in LAYOUTS:
        if sign := layout.sign_in(archive):
            if layout.in_folders:
                archive.enter(sign)
            dataset = layout.read(archive)
            digest = hashlib.sha256(data).hexdigest()
            return replace(dataset, digest=digest, problems=(*archive.warnings, *dataset.problems))
    refuse_unread_package(archive)
    raise _unknown(path)


def read_workbook_in(archive: Zip) -> Dataset:
    from mtt_tui.formats.table.xlsx import read_workbook

    return read_workbook(archive.data, archive.path, "")


def read_project_in(archive: Zip) -> Dataset:
    from mtt_tui.formats.mix.trsx import read_trsx

    file = decode(project_in(archive.data, archive.path) or b"", archive.path)
    archive.warnings += file.warnings
    return read_trsx(file)


def text_in(path: Path) -> TextFile | None:
    """The file, or the project in a Mix export. `None` for a workbook."""
    data = read_bytes(path)
    content = project_in(data, path) if data.startswith(ZIP_MARK) else data
    return None if content is None else decode(content, path)


def project_in(data: bytes, path: Path) -> bytes | None:
    """The archive's one TRSX, or `None` if the archive is a workbook."""
    with zip_faults(path), zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(member.file_size for member in archive.infolist()), path)
        names = archive.namelist()
        return None if "xl/workbook.xml" in names else archive.read(_project_name(names, path))


def _unknown(path: Path) -> InputError:
    cause = "this is neither an .xlsx workbook nor a Mix export, and holds no Dialogflow agent or BIO set."
    return InputError(f"{cause} Unzip it and name a file, or save it as .xlsx or .tsv.", path)


def _project_name(names: list[str], path: Path) -> str:
    projects = [
        name for name in names if name.lower().endswith((".trsx", ".trsx.xml")) and "__MACOSX/" not in name
    ]
    if not projects:
        raise _unknown(path)
    if len(projects) > 1:
        raise InputError(f"holds several projects ({', '.join(projects)}). Unzip it and name one.", path)
    return projects[0]


def with_member(data: bytes, name: str, content: bytes) -> bytes:
    """The archive with one member changed, and the others as they are, in their order."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        new.comment = old.comment
        for member in old.infolist():
            new.writestr(copy(member), content if member.filename == name else old.read(member))
    return buffer.getvalue()


def with_project(data: bytes, path: Path, project: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return with_member(data, _project_name(archive.namelist(), path), project)
