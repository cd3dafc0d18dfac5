"""Changing cells in one sheet's XML. Saving with openpyxl would drop whatever it does not know."""

import io
import posixpath
import zipfile
from pathlib import Path

from lxml import etree
from lxml.etree import _Element
from openpyxl.utils import get_column_letter
from openpyxl.utils.cell import coordinate_to_tuple
from openpyxl.worksheet.cell_range import CellRange

from mtt_tui.formats.archives import with_member
from mtt_tui.formats.changes import Changes
from mtt_tui.formats.table.header import columns_of
from mtt_tui.formats.table.rewrite import changed_cells, with_acceptable
from mtt_tui.formats.table.xlsx import truth_table
from mtt_tui.model.errors import InputError

_Cells = dict[tuple[int, int], str]
"""By row and column, both from 1."""
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def rewrite_workbook(data: bytes, path: Path, changes: Changes) -> tuple[bytes, list[str]]:
    """The new file, and what it loses. A deleted row is emptied, since formulas may count on the next."""
    title, header, rows = truth_table(data, path)
    columns = columns_of(header.cells, [row.cells for row in rows[header.line :]])
    columns, new_names = with_acceptable(header, columns, changes.values())
    cells: _Cells = {(header.line, index + 1): name for index, name in new_names.items()}
    for old, new in changes.values():
        row = rows[old.line - 1]
        emptied = dict.fromkeys(range(len(row.cells)), "")
        texts = emptied if new.deleted else changed_cells(row, columns, old, new, path)
        cells |= {(row.line, index + 1): text for index, text in texts.items()}
    name, sheet = _sheet_named(title, data)
    lost = []
    for merged in list(sheet.iterfind("{*}mergeCells/{*}mergeCell")):
        span = CellRange(merged.get("ref", "A1"))
        lines = range(span.min_row, min(span.max_row, len(rows)) + 1)
        if span.max_row > span.min_row and any((line, span.min_col) in cells for line in lines):
            cells = {(n, span.min_col): rows[n - 1].cells[span.min_col - 1] for n in lines} | cells
            lost.append(f"the merging of {span.coord}: each of its rows gets a cell of its own")
            _unmerge(merged)
    by_number = {int(row.get("r", 0)): row for row in sheet.iterfind("{*}sheetData/{*}row")}
    for (line, column), text in cells.items():
        if text or line in by_number:
            _write(_cell(by_number.get(line), line, column, path), text, path, line)
    content = etree.tostring(sheet, xml_declaration=True, encoding="UTF-8", standalone=True)
    return with_member(data, name, content), lost


def _sheet_named(title: str, data: bytes) -> tuple[str, _Element]:
    """Its name in the archive, and its XML."""
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        book, links = (
            etree.XML(archive.read(f"xl/{n}"), parser) for n in ("workbook.xml", "_rels/workbook.xml.rels")
        )
        sheet = next(each for each in book.iterfind("{*}sheets/{*}sheet") if each.get("name") == title)
        link = next(value for key, value in sheet.items() if str(key).endswith("}id"))
        target = next(each.get("Target", "") for each in links if each.get("Id") == link)
        name = posixpath.normpath(posixpath.join("/xl", target)).lstrip("/")
        return name, etree.XML(archive.read(name), parser)


def _unmerge(merged: _Element) -> None:
    group, sheet = merged.iterancestors()
    group.remove(merged)
    group.set("count", str(len(group)))
    if not len(group):
        sheet.remove(group)


def _cell(row: _Element | None, line: int, column: int, path: Path) -> _Element:
    cells = [] if row is None else row.findall("{*}c")
    if row is None or not all(cell.get("r") for cell in cells):
        raise InputError("the program that wrote this workbook does not number its cells.", path, line)
    before = [cell for cell in cells if coordinate_to_tuple(cell.get("r", ""))[1] <= column]
    place = f"{get_column_letter(column)}{line}"
    if before and before[-1].get("r") == place:
        return before[-1]
    row.insert(len(before), cell := row.makeelement(row.tag.removesuffix("row") + "c", {"r": place}))
    row.attrib.pop("spans", "")
    return cell


def _write(cell: _Element, text: str, path: Path, line: int) -> None:
    """As a string in the cell itself, which leaves the shared strings and the cell's style alone."""
    if cell.find("{*}f") is not None:
        raise InputError(f"the formula in {cell.get('r')} would be lost.", path, line)
    cell[:] = []
    cell.attrib.pop("t", "")
    if text:
        cell.set("t", "inlineStr")
        space = cell.tag.removesuffix("c")
        try:
            etree.SubElement(
                etree.SubElement(cell, f"{space}is"), f"{space}t", {_SPACE: "preserve"}
            ).text = text
        except ValueError:
            raise InputError("a workbook cannot hold a control character.", path, line) from None
