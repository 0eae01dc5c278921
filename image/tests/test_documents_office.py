import io
from unittest import mock

import docx
import pptx
from document_fixtures import FileTest, names, rows, saved, unzipped, zipped
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from PIL import Image
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE
from pptx.util import Cm

from deckhand.documents import plain_text

W = nsdecls("w")
CELLS = [["Region", "City", "Sales"], ["North", "Oslo", "1,200.50"], ["", "Bergen", "80.00"]]
MERGED = [["North", "Oslo", 1200.5], ["North", "Bergen", 80]]


def fill(table):
    table.cell(1, 0).merge(table.cell(2, 0))
    for down, row in enumerate(CELLS):
        for across, text in enumerate(row):
            if text:
                table.cell(down, across).text = text


def picture():
    return io.BytesIO(saved(Image.new("L", (9, 9)), "PNG"))


class Word(FileTest):
    def test_order_and_structure(self):
        document = docx.Document()
        document.sections[0].header.paragraphs[0].text = "Confidential"
        document.sections[0].footer.paragraphs[0].text = "Harbour Ltd"
        document.add_heading("Results", 2)
        document.add_paragraph("Rope", "List Bullet")
        fill(document.add_table(3, 3))
        document.add_paragraph("Load", "List Number")
        document.add_paragraph("Sail", "List Number")
        document.add_picture(picture())
        reading = self.read("a.zip", saved(document))
        self.assertInOrder(
            reading.text,
            *["header: Confidential", "\n## Results", "\n- Rope", "| North | Bergen | 80.00 |"],
            *["\n1. Load", "\n2. Sail", "[Picture]", "footer: Harbour Ltd"],
        )
        self.assertEqual(rows(reading.tables[0]), MERGED)
        self.assertNoted(reading, "Not read: 1 picture")

    def test_changes_comments_footnotes_and_controls(self):
        document = docx.Document()
        paragraph = document.add_paragraph("The fee is ")
        document.add_comment(paragraph.runs, "Too high?", author="Ada")
        for xml in (
            f"<w:del {W}><w:r><w:delText>100</w:delText></w:r></w:del>",
            f"<w:ins {W}><w:r><w:t>150</w:t></w:r></w:ins>",
            f"<w:sdt {W}><w:sdtContent><w:r><w:t>EUR</w:t></w:r></w:sdtContent></w:sdt>",
            f'<w:r {W}><w:footnoteReference w:id="2"/></w:r>',
        ):
            paragraph._p.append(parse_xml(xml))
        parts = unzipped(saved(document))
        parts["word/footnotes.xml"] = (
            f'<w:footnotes {W}><w:footnote w:id="2"><w:p><w:r><w:t>Before tax.</w:t></w:r></w:p>'
            "</w:footnote></w:footnotes>"
        )
        link = f'<Relationship Id="f" Type="{docx.opc.constants.RELATIONSHIP_TYPE.FOOTNOTES}" Target="footnotes.xml"/>'
        index = "word/_rels/document.xml.rels"
        parts[index] = parts[index].replace(b"</Rel", link.encode() + b"</Rel")
        reading = self.read("a.docx", zipped(parts))
        self.assertInOrder(
            reading.text, "{--100--}{++150++}EUR[^2]", "[^2]: Before tax.", "Ada: Too high?"
        )
        self.assertNoted(reading, "1 insertion and 1 deletion.*1 comment")

    def test_damaged(self):
        parts = unzipped(saved(docx.Document())) | {"word/document.xml": "<w:document"}
        self.refused("a.docx", zipped(parts), "damaged Word document")


class Slides(FileTest):
    def test_all_that_a_deck_holds(self):
        deck = pptx.Presentation()
        first, second = (deck.slides.add_slide(deck.slide_layouts[n]) for n in (1, 6))
        first.shapes.title.text = "Results"
        first.placeholders[1].text = "Sales rose"
        group = first.shapes.add_group_shape().shapes.add_group_shape()
        group.shapes.add_textbox(0, Cm(9), Cm(3), Cm(1)).text = "In a group"
        first.notes_slide.notes_text_frame.text = "Thank the crew"
        chart = CategoryChartData()
        chart.categories = ["North", "South"]
        chart.add_series("Plan", [1.5, None])
        chart.add_series("Actual", [3, 4])
        second.shapes.add_chart(XL_CHART_TYPE.LINE, 0, Cm(9), Cm(9), Cm(5), chart)
        fill(second.shapes.add_table(3, 3, 0, 0, Cm(9), Cm(5)).table)
        second.shapes.add_picture(picture(), 0, Cm(15))
        second.element.set("show", "0")
        reading = self.read("a.pptx", saved(deck))
        self.assertInOrder(
            reading.text,
            *["[Slide 1]", "## Results", "- Sales rose", "In a group", "notes: Thank the crew"],
            *["[Slide 2, hidden]", "| North | Oslo |", "[Chart]", "| South |  | 4 |"],
        )
        self.assertEqual(rows(reading.tables[0]), MERGED)
        self.assertEqual(rows(reading.tables[1]), [["North", 1.5, 3], ["South", None, 4]])
        self.assertNoted(reading, "Pictures on slide 2")
        self.assertNotIn("Results", self.read("a.pptx", saved(deck), pages=2).text)


class WebPages(FileTest):
    def test_text_and_spans(self):
        page = """<html><head><title>Ports</title><style>p {color: red}</style></head><body>
            <script>secret()</script><table><tr><td><h2>Sales</h2><ul><li>Up</ul>
            <table><tr><th>Region<th>City<th>Sales<th>Rent
            <tr><td rowspan=2>North<td>Oslo<td><i style="display:none">7</i>1,200.50<td rowspan=2>9
            <tr><td>Bergen<td>80.00<tr><td colspan=2>Abroad<td>5.00<td>1</table></table>Bye"""
        reading = self.read("a.html", page)
        self.assertInOrder(reading.text, "# Ports", "## Sales", "- Up", "| North | Oslo |", "Bye")
        self.assertNotRegex(reading.text, "secret|color")
        (table,) = reading.tables
        self.assertEqual(
            rows(table),
            [["North", "Oslo", 1200.5, 9], ["North", "Bergen", 80, None], ["Abroad", None, 5, 1]],
        )

    def test_charsets(self):
        for label, encoding, word in [
            ("gb2312", "gbk", "朱镕基"),
            ("Shift_JIS", "cp932", "売上①"),
            ("iso-8859-2", "iso-8859-2", "Śląsk"),
            ("euc-jp", "euc-jp", "東京"),
            ("utf-8", "cp1252", "Café Müller"),
            ("iso-8859-1", "cp1252", "Café €"),
            ("iso-8859-1", "utf-8", "Café €"),
            ("utf-8", "utf-16", "Café €"),
        ]:
            with self.subTest(label=label, encoding=encoding):
                page = f'<meta charset="{label}"><table><tr><th>{word}<th>n<tr><td>a<td>1</table>'
                (table,) = self.read("a.xls", page.encode(encoding)).tables
                self.assertEqual(names(table), [word, "n"])

    def test_tags_that_are_never_closed(self):
        self.assertEqual(self.read("a.html", "<html>" + "<div>word " * 900).text.count("word"), 900)

    def test_the_text_names_the_tables_that_the_options_give(self):
        rows = [
            "Port,Ships",
            "Oslo,4",
            "Riga,7",
            ",",
            "Day,Wind",
            "2026-01-05,calm",
            "2026-01-06,gale",
        ]
        page = (
            "<table>" + "".join("<tr><td>" + row.replace(",", "<td>") for row in rows) + "</table>"
        )
        for keep_rows, label in (False, "Table 1, Table 2"), (True, "Table 1"):
            reading = self.read("a.html", page, keep_rows=keep_rows)
            self.assertEqual(", ".join(table.name for table in reading.tables), label)
            self.assertIn(f"[{label}]", reading.text)

    def test_an_export_cut_short_says_so(self):
        self.assertNoted(self.read("a.xls", "<table><tr><td>a<tr><td>1"), "may be truncated")


class Text(FileTest):
    def test_whole(self):
        reading = self.read("a.txt", "Grüße aus Köln\r\nBis bald\r\n".encode("cp1252"))
        self.assertEqual((reading.text, reading.extent), ("Grüße aus Köln\nBis bald\n", "2 lines"))

    def test_a_huge_log_gives_both_ends_in_whole_lines(self):
        log = "".join(f"事件 {n} done\n" for n in range(1000))
        for encoding in ("utf-8", "utf-16", "utf-16-be"):
            with self.subTest(encoding), mock.patch.object(plain_text, "MAX_BYTES", 1001):
                reading = self.read("a.log", log.encode(encoding))
                self.assertInOrder(reading.text, "事件 0 done", "not read]", "事件 999 done")
                self.assertEqual(len(set(reading.text.splitlines()) - set(log.splitlines())), 1)
                self.assertNoted(reading, "Only the first")
