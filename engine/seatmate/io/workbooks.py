"""Conversion of the sheets of a workbook (.xlsx, .xls, .ods) to CSV text."""

import csv
import io
import zipfile

lazy import python_calamine

from seatmate.io.archives import MB, WORKBOOK_SUFFIXES, Member
from seatmate.util.errors import InputError
from seatmate.util.text import sanitize_text

# A sheet's XML is about this many times larger than the same cells as CSV.
_XML_SIZE_FACTOR = 10
# Converts a limit in bytes to one in cells, since one distant cell makes a sheet huge.
_MIN_BYTES_PER_CELL = 5
# Excel keeps 15 significant digits, so further ones are rounding errors.
_FLOAT_FORMAT = ".15g"


def is_workbook(member: Member) -> bool:
    """Return whether `member` has the suffix of a workbook."""
    return member.name.suffix in WORKBOOK_SUFFIXES


def read_sheets(member: Member, max_bytes: int) -> dict[str, str]:
    """Return each visible, non-empty sheet of `member` as CSV text, by name, in workbook order.

    A row's line number is its number in the sheet, and a date is in ISO 8601. Raises `InputError`
    if the workbook is invalid or empty, or if it or its CSV text exceeds about `max_bytes`.
    """
    stream = io.BytesIO(member.read(max_bytes))
    try:
        _check_unpacked_size(stream, max_bytes * _XML_SIZE_FACTOR, str(member))
        with python_calamine.CalamineWorkbook.from_filelike(stream) as workbook:
            sheets = {
                sanitize_text(metadata.name): _format_csv(
                    workbook.get_sheet_by_name(metadata.name, load_merged_cells=False), max_bytes
                )
                for metadata in workbook.sheets_metadata
                if metadata.visible == python_calamine.SheetVisibleEnum.Visible
                and metadata.typ == python_calamine.SheetTypeEnum.WorkSheet
            }
    except (python_calamine.CalamineError, zipfile.BadZipFile) as error:
        raise InputError(
            f"{member} cannot be read as a workbook ({sanitize_text(str(error))}). "
            "Save its sheet as CSV, and give that file."
        ) from error
    if not any(sheets.values()):
        raise InputError(f"{member} is empty.")
    return {name: text for name, text in sheets.items() if text}


def _check_unpacked_size(stream: io.BytesIO, max_bytes: int, file_name: str) -> None:
    if zipfile.is_zipfile(stream):
        with zipfile.ZipFile(stream) as archive:
            byte_count = sum(info.file_size for info in archive.infolist())
        if byte_count > max_bytes:
            raise InputError(
                f"{file_name} unpacks to {byte_count / MB:,.0f} MB, "
                f"over the limit of {max_bytes / MB:,.0f} MB."
            )
    stream.seek(0)


def _format_csv(sheet: python_calamine.CalamineSheet, max_bytes: int) -> str:
    if sheet.start is None:
        return ""
    if sheet.height * sheet.width > max_bytes // _MIN_BYTES_PER_CELL:
        raise InputError(
            f"The sheet {sanitize_text(sheet.name)} is too large: "
            f"{sheet.height:,} rows of {sheet.width:,} cells."
        )
    buffer = io.StringIO()
    buffer.write("\n" * sheet.start[0])
    rows = (map(_format_cell, row) for row in sheet.to_python())
    csv.writer(buffer, lineterminator="\n").writerows(rows)
    return buffer.getvalue()


def _format_cell(value: object) -> str:
    return format(value, _FLOAT_FORMAT) if isinstance(value, float) else sanitize_text(str(value))
