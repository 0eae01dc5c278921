"""The zip of related parts that an xlsx or xlsb workbook is, read a part at a time."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from typing import IO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from deckhand.files.model import ReadError

# Excel writes this above a threaded comment's copy for its older versions.
THREAD_PREFACE = re.compile(r"^\[[^]]+\]\s.*?linkid=870924\s+\S+:", re.DOTALL)
LAST_COLUMN = 16_384


class Parts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        # Some writers differ from their own index in case or in slashes.
        self._members = {n.lower().replace("\\", "/"): n for n in archive.namelist()}

    def __contains__(self, part: str) -> bool:
        return part.lower() in self._members

    def open(self, part: str) -> IO[bytes]:
        if part not in self:
            raise ReadError("The workbook is damaged: its part {part} is missing.", part=part)
        return self._archive.open(self._members[part.lower()])

    def parse(self, part: str) -> Element:
        with self.open(part) as file:
            return ElementTree.fromstring(file.read())

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """Returns the kind and the path of each part that this one refers to."""
        folder, name = posixpath.split(part)
        index = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            node.get("Id", ""): (
                posixpath.basename(node.get("Type", "")),
                posixpath.normpath(posixpath.join(folder, node.get("Target", ""))).lstrip("/"),
            )
            for node in (self.parse(index) if index in self else ())
        }

    def linked(self, part: str, wanted: str) -> list[str]:
        """Returns those of one kind that are present."""
        return [path for kind, path in self.links(part).values() if kind == wanted and path in self]

    def elements(self, part: str, *tags: str) -> Iterator[Element]:
        with self.open(part) as file:
            for _, node in ElementTree.iterparse(file):
                if node.tag.endswith(tags):
                    yield node
                    node.clear()

    def text_boxes(self, sheet_part: str) -> Iterator[str]:
        for drawing in self.linked(sheet_part, "drawing"):
            for node in self.elements(drawing, "}txBody"):
                pieces = (one for one in node.iter() if one.tag.endswith(("}t", "}p", "}br")))
                yield "".join(one.text or " " for one in pieces)
