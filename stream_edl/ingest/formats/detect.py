"""Which format an input is in, from its name and its first bytes."""

import codecs
import re
from typing import Literal

from stream_edl.errors import BadInputError
from stream_edl.ingest.formats.origin import Origin
from stream_edl.ingest.options import SourceOptions
from stream_edl.ingest.streams import NOT_UTF8, Chunks, peek, unwrapped

Format = Literal["jsonl", "json", "csv", "text", "lines", "html", "feed", "opml", "wire"]

_HEAD = 1 << 16
_SUFFIXES = {"jsonl": "jsonl", "ndjson": "jsonl", "json": "jsonl", "csv": "csv", "tsv": "csv", "txt": "text"}
_SUFFIXES |= dict.fromkeys(("html", "htm", "xhtml"), "html")
_SUFFIXES |= dict.fromkeys(("xml", "rss", "atom", "rdf", "opml", "nitf"), "xml")
_CONTENT_TYPES = {"text/csv": "csv", "text/tab-separated-values": "csv", "text/html": "html"}
_ROOTS: dict[bytes, Format] = {
    b"rss": "feed",
    b"feed": "feed",
    b"rdf": "feed",
    b"opml": "opml",
    b"html": "html",
}
_ROOTS |= dict.fromkeys((b"newsitem", b"newsmessage", b"packageitem", b"contentset", b"nitf"), "wire")

_ROOT = re.compile(
    rb"(?:\s|<\?.*?\?>|<!--.*?-->|<![^>\[]*[>\[]|\]\s*>)*+<(?:[\w.-]+:)?([A-Za-z][\w.-]*)[\s/>]", re.S
)
_ARRAY = re.compile(rb"\s*\[\s*[{\]]")
_INDENTED = re.compile(rb"\s*+\{(?:[^\r\n]*[,:{\[])?[ \t]*[\r\n]\s*+(?:\"|(?<=[ \t])\S)")
_OBJECT = re.compile(rb"\s*\{")
_RECORD_LINE = re.compile(rb"^\{\s*\"[^\n]*\}\s*?\n", re.M)
_BINARY = re.compile(
    rb"%PDF-|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|\xd0\xcf\x11|\{\\rtf"
)


def opened(chunks: Chunks, origin: Origin, options: SourceOptions) -> tuple[Format, Chunks]:
    """The input's format, and its bytes ready for that format's reader."""
    chunks = unwrapped(chunks, options.encoding)
    if options.format == "lines":
        return "lines", chunks
    head, chunks = peek(chunks, _decisive)
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or head[1:8:2] == b"\0\0\0\0":
        raise BadInputError(NOT_UTF8)
    if _BINARY.match(head):
        raise BadInputError("not a text format: convert it to text, HTML, CSV or JSON first")
    suffix = (origin.file_name or "").lower().removesuffix(".gz").rpartition(".")[2]
    served_as = (origin.content_type or "").partition(";")[0].strip().lower()
    return _format(
        head[:_HEAD], options.format or _CONTENT_TYPES.get(served_as) or _SUFFIXES.get(suffix), options
    ), chunks


def _decisive(head: bytes) -> bool:
    """One whole record is enough, so that a pipe's first line gets its answer at once."""
    return len(head) >= _HEAD or bool(_RECORD_LINE.search(head))


def _format(head: bytes, named: str | None, options: SourceOptions) -> Format:
    # People save JSON Lines as .txt and servers call feeds HTML, so only the option overrules content.
    if named == "csv":
        return "csv"
    if named == "text" and (options.format or not _RECORD_LINE.match(head.lstrip() + b"\n")):
        return "text"
    root = _ROOT.match(head)
    if root and root[1].lower() in _ROOTS and options.format in (None, "xml"):
        return _ROOTS[root[1].lower()]
    if options.format == "html":
        return "html"
    if options.format == "json" or (not options.format and (_ARRAY.match(head) or _INDENTED.match(head))):
        return "json"
    if named == "xml":
        return "wire"
    if named == "jsonl" or _OBJECT.match(head):
        return "jsonl"
    if root or named == "html":
        return "wire" if head.lstrip().startswith(b"<?xml") and not named else "html"
    return "jsonl" if _RECORD_LINE.search(head + b"\n") else "text"
