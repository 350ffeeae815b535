"""Readers for Kodi's video library and for Criticker's ratings, as XML."""

from xml.etree.ElementTree import Element

from seatmate.transfer.options import ImportOptions
from seatmate.transfer.readers.base import Document, Reader, Syntax
from seatmate.transfer.readers.cells import find_imdb_id
from seatmate.transfer.readers.list_names import LIBRARY_LIST_NAME
from seatmate.transfer.readers.sites import CRITICKER
from seatmate.transfer.readers.table import build_table
from seatmate.transfer.readers.table_format import TableFormat
from seatmate.transfer.records import History

_KODI = TableFormat(
    "Kodi", lambda _: True, {"userrating": 10}, "Kodi", default_list=LIBRARY_LIST_NAME
)
_KODI_ITEM_TAGS = ("movie", "tvshow", "musicvideo")
_KODI_FIELDS = ("title", "originaltitle", "year", "premiered", "userrating", "playcount", "runtime")


def _list_kodi_items(root: Element | None) -> list[Element]:
    """Return the items of a videodb.xml, or the one of an .nfo file."""
    elements = [] if root is None else list(root) if root.tag == "videodb" else [root]
    return [element for element in elements if element.tag in _KODI_ITEM_TAGS]


def _parse_kodi_item(item: Element) -> dict[str, str | None]:
    ids = {element.get("type"): element.text or "" for element in item.findall("uniqueid")}
    return {tag: item.findtext(tag) for tag in _KODI_FIELDS} | {
        "type": item.tag,
        # Before version 17, the IMDb id is in <id> or has the type "unknown".
        "imdb_id": find_imdb_id(" ".join([*ids.values(), item.findtext("id", "")])),
        "tmdb_id": ids.get("tmdb"),
        "director": ", ".join(element.text or "" for element in item.findall("director")),
    }


def _is_kodi_library(document: Document, _options: ImportOptions) -> bool:
    return any(item.find("title") is not None for item in _list_kodi_items(document.xml_root))


def _read_kodi_library(document: Document, options: ImportOptions) -> History:
    items = map(_parse_kodi_item, _list_kodi_items(document.xml_root))
    return _KODI.read_rows(build_table(document.name, items), document, options)


def _is_criticker_export(document: Document, _options: ImportOptions) -> bool:
    return document.xml_root is not None and document.xml_root.find("film/filmname") is not None


def _read_criticker_export(document: Document, options: ImportOptions) -> History:
    assert document.xml_root is not None
    movies = document.xml_root.findall("film")
    items = ({field.tag: field.text for field in movie} for movie in movies)
    return CRITICKER.read_rows(build_table(document.name, items), document, options)


READERS = (
    Reader(
        _KODI.name,
        Syntax.XML,
        (".xml", ".nfo"),
        _is_kodi_library,
        _read_kodi_library,
        files="`videodb.xml`, or one `.nfo` file",
        content=f"Your ratings, watched films, and the list `{LIBRARY_LIST_NAME}`",
    ),
    Reader(CRITICKER.name, Syntax.XML, (".xml",), _is_criticker_export, _read_criticker_export),
)
