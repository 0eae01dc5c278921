"""Copies from a workbook into its edited copy the parts that openpyxl drops or coarsens."""

import copy
from typing import Any

from lxml import etree

from deckhand.deliver.package import MAIN, REFERENCE, Package

_DRAWING = REFERENCE[1:-1] + "/drawing"
# What follows <drawing> in a sheet. Excel insists on the order.
_AFTER_DRAWING = {
    MAIN + tag
    for tag in (
        "legacyDrawing", "legacyDrawingHF", "drawingHF", "picture", "oleObjects", "controls",
        "webPublishItems", "tableParts", "extLst",
    )
}  # fmt: skip
# Features that live in parts of their own, by a piece of the part's name.
_PARTS = {
    "slicerCaches/": "slicers",
    "timelineCaches/": "timelines",
    "threadedComments/": "comment threads (they become plain notes)",
    "connections.xml": "data connections and Power Query",
    "xl/model/": "the Power Pivot data model",
    "richData/": "pictures in cells and linked data types",
    "xl/metadata.xml": "spilling of dynamic arrays (they keep their present size)",
    "pivotTables/": "pivot tables",
    "vbaProject": "macros",
    "_xmlsignatures/": "the digital signature",
    "customXml/": "custom XML data",
    "xmlMaps.xml": "XML maps",
    "webextensions/": "add-ins",
}
_ELEMENTS = {
    "controls": "form controls",
    "oleObjects": "embedded objects",
    "legacyDrawingHF": "pictures in headers and footers",
    "picture": "sheet backgrounds",
    "protectedRanges": "ranges that are editable under protection",
    "customSheetViews": "custom views",
}


def restore(original: Package, edited: Package, names: dict[str, str]) -> list[str]:
    """Takes each surviving sheet's new name by its old one. Returns what is still lost."""
    lost = [
        feature
        for mark, feature in _PARTS.items()
        if any(mark in part for part in original.parts)
        and not any(mark in part for part in edited.parts)
    ]
    copies: dict[str, str] = {}
    old_parts, new_parts = original.sheets(), edited.sheets()
    for old_name, new_name in names.items():
        old, new = old_parts[old_name], new_parts[new_name]
        for drawing in original.related(old, "drawing"):
            _attach(edited, new, _copy_part(original, drawing, edited, copies))
        _copy_extensions(original.xml(old), edited.xml(new))
        _keep_spaces(edited.xml(new))
        for tag, feature in _ELEMENTS.items():
            if feature not in lost and original.xml(old).find(".//" + MAIN + tag) is not None:
                lost.append(feature)
    return lost


def _keep_spaces(sheet: Any) -> None:
    """openpyxl does not mark a styled run that is only a space, and the space is lost."""
    for text in sheet.iter(MAIN + "t"):
        if text.text and text.text.isspace():
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def _copy_part(original: Package, part: str, edited: Package, copies: dict[str, str]) -> str:
    """Copies a part byte for byte, with all that it refers to."""
    if part not in copies:
        copies[part] = edited.add(part, original.parts[part], original.content_type(part))
        for relation in original.relations(part):
            attributes = dict(relation.attrib)
            inner = original.target(part, relation)
            if relation.get("TargetMode") != "External" and inner in original.parts:
                attributes["Target"] = "/" + _copy_part(original, inner, edited, copies)
            edited.relate(copies[part], attributes)
    return copies[part]


def _attach(edited: Package, sheet: str, drawing: str) -> None:
    root = edited.xml(sheet)
    for relation in edited.relations(sheet):
        if relation.get("Type") == _DRAWING:
            # A sheet has one drawing, so the charts and pictures just added join the old one.
            added = edited.target(sheet, relation)
            _move_shapes(edited, added, drawing)
            edited.remove(added)
            relation.set("Target", "/" + drawing)
            break
    else:
        element = etree.Element(MAIN + "drawing")
        element.set(
            REFERENCE + "id", edited.relate(sheet, {"Type": _DRAWING, "Target": "/" + drawing})
        )
        later = [n for n, child in enumerate(root) if child.tag in _AFTER_DRAWING]
        root.insert(later[0] if later else len(root), element)


def _move_shapes(edited: Package, source: str, drawing: str) -> None:
    ids = {
        relation.get("Id"): edited.relate(
            drawing, {key: value for key, value in relation.attrib.items() if key != "Id"}
        )
        for relation in edited.relations(source)
    }
    root = edited.xml(drawing)
    last_shape = max((int(shape.get("id")) for shape in root.iter("{*}cNvPr")), default=0)
    for anchor in list(edited.xml(source)):
        for element in anchor.iter():
            for key, value in element.attrib.items():
                if key.startswith(REFERENCE):
                    element.set(key, ids[value])
        for shape in anchor.iter("{*}cNvPr"):
            last_shape += 1
            shape.set("id", str(last_shape))
        root.append(anchor)


def _copy_extensions(old: Any, new: Any) -> None:
    """Sparklines, and the rules and validations that are newer than Excel 2007."""
    extensions = old.find(MAIN + "extLst")
    if extensions is None:
        return
    kept = etree.Element(MAIN + "extLst", nsmap=old.nsmap)
    for extension in extensions:
        keys = (key for element in extension.iter() for key in element.attrib)
        if not any(key.startswith(REFERENCE) for key in keys):  # a slicer's parts are gone
            kept.append(copy.deepcopy(extension))
    # Revision ids belong to a namespace that the new sheet does not declare as ignorable.
    etree.strip_attributes(kept, "{*}uid")
    if len(kept):
        new.append(kept)
    # A data bar is half a rule and half an extension, joined by an id.
    links = {rule.get("priority"): rule.find(MAIN + "extLst") for rule in old.iter(MAIN + "cfRule")}
    for rule in new.iter(MAIN + "cfRule"):
        link = links.get(rule.get("priority"))
        if link is not None and rule.get("type") == "dataBar":
            rule.append(copy.deepcopy(link))
