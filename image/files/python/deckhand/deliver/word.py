"""Markdown to a Word document, in Word's own styles so that it can be edited further."""

import datetime
import io
from pathlib import Path
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml import OxmlElement, parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Pt, RGBColor
from markdown_it.tree import SyntaxTreeNode

from deckhand.deliver import look, markup, paths

_MARGIN = 64
_INDENT = 20
_W = nsdecls("w")
_TABLE_STYLE = f"""<w:style {_W} w:type="table" w:customStyle="1" w:styleId="ReportTable">
<w:name w:val="Report Table"/><w:basedOn w:val="TableNormal"/>
<w:tblPr><w:tblStyleRowBandSize w:val="1"/><w:tblBorders>
<w:bottom w:val="single" w:sz="4" w:color="{look.RULE}"/><w:insideH w:val="single" w:sz="4" w:color="{look.RULE}"/>
</w:tblBorders></w:tblPr>
<w:tblStylePr w:type="firstRow"><w:rPr><w:b/><w:color w:val="FFFFFF"/></w:rPr>
<w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{look.NAVY}"/></w:tcPr></w:tblStylePr>
<w:tblStylePr w:type="band2Horz"><w:tcPr><w:shd w:val="clear" w:color="auto" w:fill="{look.TINT}"/></w:tcPr></w:tblStylePr>
</w:style>"""
# What follows these in a paragraph's properties. Word insists on the order.
_AFTER_BIDI = ("w:spacing", "w:ind", "w:contextualSpacing", "w:jc", "w:outlineLvl", "w:rPr")
_AFTER_SHADING = ("w:tabs", "w:bidi", *_AFTER_BIDI)


def save(document: markup.Document, path: Path, paper: str, landscape: bool) -> None:
    writer = _Writer(*markup.page_size(paper, landscape), look.cjk_language(document.text))
    tops = [block for block in document.blocks if block.type == "heading" and block.tag == "h1"]
    writer.has_title = tops == document.blocks[:1]
    for block in document.blocks:
        writer.block(block)
    properties = writer.file.core_properties
    properties.title, properties.author, properties.comments = document.title[:255], "", ""
    properties.created = properties.modified = datetime.datetime.now(datetime.UTC)
    with paths.replacing(path) as draft:
        writer.file.save(str(draft))


def _element(tag: str, **attributes: object) -> Any:
    return OxmlElement(
        "w:" + tag, {qn("w:" + key): str(value) for key, value in attributes.items()}
    )


def _set_styles(styles: Any, language: str | None) -> None:
    def restyle(name: str, size: float, before: int, after: int, colour: str = "") -> Any:
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        style.font.size = Pt(size)
        style.paragraph_format.space_before, style.paragraph_format.space_after = (
            Pt(before),
            Pt(after),
        )
        if colour:
            style.font.color.rgb = RGBColor.from_string(colour)
        style.element.rPr._remove_rFonts()  # the template's theme fonts would win over a name
        style.font.name = "Consolas" if name == "Code" else "Calibri"
        return style

    restyle("Normal", 11, 0, 8).paragraph_format.line_spacing = 1.1
    restyle("Title", 24, 0, 14, look.NAVY).font.bold = True
    for level, size in enumerate((16, 13, 11.5, 11, 11, 11), 1):
        restyle(f"Heading {level}", size, 16 if level == 1 else 12, 5, look.NAVY)
    restyle("Quote", 11, 4, 10, "555555").paragraph_format.left_indent = Pt(_INDENT)
    restyle("Table Text", 10, 3, 3).paragraph_format.line_spacing = 1
    restyle("Footer", 9, 0, 0, look.GREY)
    code = restyle("Code", 9, 4, 10).element.pPr
    code.insert_element_before(_element("shd", val="clear", fill=look.TINT), *_AFTER_SHADING)
    styles.add_style("Inline Code", WD_STYLE_TYPE.CHARACTER).font.name = "Consolas"
    link = styles.add_style("Hyperlink", WD_STYLE_TYPE.CHARACTER, builtin=True).font
    link.color.rgb, link.underline = RGBColor.from_string(look.LINK), True
    styles.element.append(parse_xml(_TABLE_STYLE))
    if language:
        for default in styles.element.xpath("w:docDefaults//w:lang"):
            default.set(qn("w:eastAsia"), {"zh": "zh-CN", "ja": "ja-JP", "ko": "ko-KR"}[language])


class _Writer:
    def __init__(self, width: float, height: float, language: str | None) -> None:
        self.file: Any = docx.Document()
        self.has_title = False
        self.room = (width - 2 * _MARGIN, (height - 2 * _MARGIN) * 0.8)
        _set_styles(self.file.styles, language)
        for setting in self.file.settings.element.xpath(
            ".//w:compatSetting[@w:name='compatibilityMode']"
        ):
            setting.set(qn("w:val"), "15")  # or Word opens it in Compatibility Mode
        page = self.file.sections[0]
        page.page_width, page.page_height = Pt(width), Pt(height)
        page.orientation = int(width > height)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(_MARGIN)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        number = _element("fldSimple", instr="PAGE")
        number.append(footer.add_run("1")._r)
        footer._p.append(number)

    def block(self, node: SyntaxTreeNode, style: str = "Normal", depth: int = 0) -> Any:
        """Returns the paragraph, if the block is one."""
        match node.type:
            case "heading":
                level = int(node.tag[1]) - self.has_title
                return self.paragraph(markup.spans(node), f"Heading {level}" if level else "Title")
            case "paragraph":
                return self.paragraph(markup.spans(node), style)
            case "fence" | "code_block":
                return self.file.add_paragraph(node.content.rstrip("\n"), "Code")
            case "blockquote":
                for child in node.children:
                    self.block(child, "Quote", depth)
            case "bullet_list" | "ordered_list":
                self.items(node, depth)
            case "table":
                self.table(markup.table(node))
            case "hr":
                border = _element("pBdr")
                border.append(_element("bottom", val="single", sz=6, color=look.RULE))
                self.file.add_paragraph()._p.get_or_add_pPr().append(border)
        return None

    def paragraph(self, spans: list[markup.Span], style: str) -> Any:
        paragraph = self.file.add_paragraph(style=style)
        self.fill(paragraph, spans, self.room[0])
        if spans and all(span.picture for span in spans):
            paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
        return paragraph

    def fill(self, paragraph: Any, spans: list[markup.Span], room: float) -> None:
        if look.is_right_to_left(markup.plain(spans)):
            paragraph._p.get_or_add_pPr().insert_element_before(_element("bidi"), *_AFTER_BIDI)
        for span in spans:
            if span.picture:
                width, _ = span.picture.fitted(room, self.room[1])
                shape = paragraph.add_run().add_picture(io.BytesIO(span.picture.content), Pt(width))
                shape._inline.docPr.set("descr", span.text)
                shape._inline.attrib.update({"distL": "0", "distR": "0"})
                continue
            style = "Hyperlink" if span.link else "Inline Code" if span.code else None
            run = paragraph.add_run(span.text, style)
            run.bold = run.font.cs_bold = span.bold or None
            run.italic, run.font.strike = span.italic or None, span.struck or None
            run.font.rtl = look.is_right_to_left(span.text) or None
            if span.link:
                link = _element("hyperlink")
                link.set(
                    qn("r:id"),
                    paragraph.part.relate_to(span.link, RELATIONSHIP_TYPE.HYPERLINK, True),
                )
                link.append(run._r)
                paragraph._p.append(link)

    def items(self, node: SyntaxTreeNode, depth: int) -> None:
        is_ordered = node.type == "ordered_list"
        numbering, expected = 0, None
        for item in node.children:
            written = int(item.attrs.get("value", 1))
            if written != expected:  # Word counts by itself, so a jump begins a new list
                numbering = self.numbering(is_ordered, written, depth)
            expected = written + is_ordered
            for position, child in enumerate(item.children):
                style = (
                    "List Continue" if position else "List Number" if is_ordered else "List Bullet"
                )
                paragraph = self.block(child, style, depth + 1)
                if paragraph is not None and position:
                    paragraph.paragraph_format.left_indent = Pt(_INDENT * (depth + 1))
                elif paragraph is not None:
                    number = paragraph._p.get_or_add_pPr().get_or_add_numPr()
                    number.get_or_add_ilvl().val, number.get_or_add_numId().val = 0, numbering

    def numbering(self, is_ordered: bool, start: int, depth: int) -> int:
        """Each list gets its own, or the second would count on from the first."""
        definitions = self.file.part.numbering_part.element
        number = 1 + max(map(int, definitions.xpath("w:abstractNum/@w:abstractNumId")))
        kind, mark = ("decimal", "%1.") if is_ordered else ("bullet", "•–"[depth % 2])
        definition = parse_xml(
            f'<w:abstractNum {_W} w:abstractNumId="{number}"><w:lvl w:ilvl="0">'
            f'<w:start w:val="{start}"/><w:numFmt w:val="{kind}"/><w:lvlText w:val="{mark}"/>'
            f'<w:pPr><w:ind w:left="{20 * _INDENT * (depth + 1)}" w:hanging="{20 * _INDENT}"/></w:pPr>'
            "</w:lvl></w:abstractNum>"
        )
        definitions.xpath("w:abstractNum")[-1].addnext(definition)
        return int(definitions.add_num(number).numId)

    def table(self, table: markup.Table) -> None:
        size = table.type_size(self.room[0], largest=10, smallest=6)
        widths = table.widths(self.room[0], size)
        grid = self.file.add_table(0, len(widths), "Report Table")
        grid.autofit = False
        if look.is_right_to_left("".join(map(markup.plain, table.rows[0]))):
            grid.table_direction = 1
        for column, width in zip(grid.columns, widths, strict=True):
            column.width = Pt(width)
        style = self.file.styles["Table Text"].style_id  # looking it up for each cell is slow
        kept_rows = len(table.rows) - 1 if table.is_short else 1
        for position, cells in enumerate(table.rows):
            row = grid.add_row()
            row._tr.get_or_add_trPr().append(_element("cantSplit"))
            if position == 0:
                row._tr.trPr.append(_element("tblHeader"))
            for cell, spans, align, width in zip(
                row.cells, cells, table.aligns, widths, strict=True
            ):
                paragraph = cell.paragraphs[0]
                paragraph._p.style = style
                paragraph.alignment = WD_ALIGN_PARAGRAPH[align.upper()]
                paragraph.paragraph_format.keep_with_next = position < kept_rows or None
                self.fill(paragraph, spans, width - 11)
                for run in paragraph.runs:
                    run.font.size = Pt(size) if size < 10 else None
                    if position == 0:  # some viewers ignore the text of a table's style
                        run.bold, run.font.color.rgb = True, RGBColor(255, 255, 255)
        self.file.add_paragraph().paragraph_format.space_after = Pt(0)
