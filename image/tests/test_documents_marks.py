"""Text that is raised, stacked, struck out or drawn out of order, in each format."""

import io
from unittest import mock

import docx
import pptx
import pypdf
from document_fixtures import FileTest, drawn_pdf, flowed_pdf, rows, saved, saying
from docx.enum.style import WD_STYLE_TYPE
from lxml import etree
from pypdf.annotations import Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.platypus import Paragraph, Table

from deckhand.documents import pdf

MATH = "http://schemas.openxmlformats.org/officeDocument/2006/math"
SHOWN = "Pay ~~500 at once~~ 400 for 210¹ m² of H₂O on the 1st"
PIECES = [
    ("Pay ", ""),
    ("500 ", "struck"),
    ("at once", "struck"),
    (" 400 for 210", ""),
    ("1", "raised"),
    (" m", ""),
    ("2", "raised"),
    (" of H", ""),
    ("2", "lowered"),
    ("O on the 1", ""),
    ("st", "raised"),
]


def tagged(**tags):
    return "".join(f"<{tags[how]}>{text}</{tags[how]}>" if how else text for text, how in PIECES)


def equation(markup):
    markup = markup.replace("[", "<r><t>").replace("]", "</t></r>")
    return etree.fromstring(f'<oMath xmlns="{MATH}">{markup}</oMath>')


class Marks(FileTest):
    def assertShown(self, name, content):
        reading = self.read(name, content)
        self.assertIn(SHOWN, reading.text)
        self.assertNoted(reading, "struck out")

    def test_pdf(self):
        self.assertShown("a.pdf", flowed_pdf(tagged(struck="strike", raised="sup", lowered="sub")))

    def test_the_bare_text_of_a_long_pdf(self):
        def write(canvas):
            powers = " 5×10<sup>-6</sup> <sup>3</sup>1,250.50"
            words = Paragraph(tagged(struck="strike", raised="sup", lowered="sub") + powers)
            words.wrapOn(canvas, 500, 100)
            words.drawOn(canvas, 10, 100)

        def in_a_form(canvas):
            canvas.beginForm("all")
            write(canvas)
            canvas.endForm()
            canvas.translate(100, 20)
            canvas.doForm("all")

        def turned(canvas):
            canvas.transform(0, 0.8, -0.8, 0, 500, 0)
            write(canvas)

        self.enterContext(mock.patch.multiple(pdf, WHOLE_PAGES=1, QUICK_PAGES=1))
        reading = self.read("a.pdf", drawn_pdf(saying("Cover"), write, in_a_form, turned))
        self.assertEqual(reading.text.count(f"{SHOWN} 5×10⁻⁶ ³1,250.50"), 3, reading.text)
        self.assertNoted(reading, "pages 2-4 only the bare text.*struck out")

    def test_html(self):
        self.assertShown("a.html", "<html><p>" + tagged(struck="s", raised="sup", lowered="sub"))

    def test_word(self):
        document = docx.Document()
        paragraph = document.add_paragraph()
        for text, how in PIECES:
            font = paragraph.add_run(text).font
            font.strike = how == "struck"
            font.superscript, font.subscript = how == "raised", how == "lowered"
        self.assertShown("a.docx", saved(document))

    def test_slides(self):
        deck = pptx.Presentation()
        box = deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_textbox(0, 0, 9, 9)
        looks = {"struck": {"strike": "sngStrike"}, "raised": {"baseline": "30000"}}
        looks |= {"lowered": {"baseline": "-25000"}, "": {"baseline": "0", "strike": "noStrike"}}
        for text, how in PIECES:
            run = box.text_frame.paragraphs[0].add_run()
            run.text = text
            run.font._rPr.attrib.update(looks[how])
        self.assertShown("a.pptx", saved(deck))

    def test_styles_strike_too(self):
        document = docx.Document()
        document.styles.add_style("Old", WD_STYLE_TYPE.CHARACTER).font.double_strike = True
        document.styles.add_style("Void", WD_STYLE_TYPE.PARAGRAPH).font.strike = True
        document.add_paragraph("Fee ").add_run("500", "Old")
        document.add_paragraph("No pets", "Void").add_run(" but cats").font.strike = False
        text = self.read("a.docx", saved(document)).text
        self.assertEqual(text, "Fee ~~500~~\n\n~~No pets~~ but cats")
        page = """<html><style>p {margin: 0} .was, b.old {text-decoration: line-through}</style>
        <p><span class="price was">9</span>8 <i style="text-decoration:line-through">7</i>6"""
        self.assertEqual(self.read("a.html", page).text, "~~9~~8 *~~7~~*6")

    def test_a_table_takes_what_replaces_a_struck_value(self):
        cells = [["Item", "Cost"], ["Tar", "<strike>20</strike>15"], ["<strike>Oar</strike>", "7"]]
        page = "<html><table>" + "".join(f"<tr><td>{a}<td>{b}" for a, b in cells) + "</table>"
        boxes = [[Paragraph(cell, ParagraphStyle("plain")) for cell in row] for row in cells]
        ruled = flowed_pdf(Table(boxes, style=[("GRID", (0, 0), (-1, -1), 0.5, "black")]))
        for name, content in (("a.html", page), ("a.pdf", ruled)):
            with self.subTest(name):
                reading = self.read(name, content)
                self.assertIn("| Tar | ~~20~~15 |", reading.text)
                self.assertEqual(rows(reading.tables[0]), [["Tar", 15], ["Oar", 7]])
                self.assertNoted(reading.tables[0], 'but kept.*"Oar".*left out of "~~20~~15"')

    def test_a_reviewers_strike_counts_and_other_lines_do_not(self):
        def page(canvas):
            saying("Fee 500")(canvas)
            canvas.drawString(72, 600, "Underlined 12")
            canvas.line(72, 598, 150, 598)
            canvas.drawString(200, 500, "Gridline 30")
            canvas.line(72, 503, 500, 503)

        writer = pypdf.PdfWriter(io.BytesIO(drawn_pdf(page, page)))
        for number in (0, 1):
            corners = ArrayObject(map(FloatObject, (95, 710, 117, 710, 95, 697, 117, 697)))
            mark = Highlight(rect=(95, 697, 117, 710), quad_points=corners)
            mark[NameObject("/Subtype")] = NameObject("/StrikeOut")
            writer.add_annotation(number, mark)
        writer.write(self.folder / "marked.pdf")
        with mock.patch.multiple(pdf, WHOLE_PAGES=1, QUICK_PAGES=1):
            text = self.read("a.pdf", (self.folder / "marked.pdf").read_bytes()).text
        self.assertInOrder(text, *["Fee ~~500~~", "Underlined 12", "Gridline 30"] * 2)
        self.assertEqual(text.count("~~"), 4)

    def test_equations(self):
        cases = {
            "[2]<f><num>[1]</num><den>[3]</den></f>": "2 1/3",
            "<f><fPr/><num>[a+1]</num><den>[b]</den></f>": "(a+1)/b",
            "<sSup><e>[10]</e><sup>[6]</sup></sSup>": "10⁶",
            "<sSup><e><d><e>[1+r]</e></d></e><sup>[n-1]</sup></sSup>": "(1+r)^(n-1)",
            "<rad><deg>[3]</deg><e>[27]</e></rad>": "³√27",
            "<m><mr><e>[1]</e><e>[2]</e></mr><mr><e>[3]</e><e>[4]</e></mr></m>": "1, 2; 3, 4",
        }
        document = docx.Document()
        for markup in cases:
            document.add_paragraph()._p.append(equation(markup))
        self.assertEqual(self.read("a.docx", saved(document)).text.split("\n\n"), [*cases.values()])

    def test_fractions(self):
        page = "<html>2<sup>1</sup>/<sub>3</sub>, <math><mfrac><mn>3</mn><mn>4</mn></mfrac></math>"
        self.assertEqual(self.read("a.html", page).text, "2 1/3, 3/4")

        def stacked(canvas):
            canvas.drawString(72, 700, "Take")
            canvas.drawString(103, 706, "1")
            canvas.line(102, 703.5, 111, 703.5)
            canvas.drawString(103, 692, "3")
            canvas.drawString(115, 700, "of it")

        self.assertIn("Take 1/3 of it", self.read("a.pdf", drawn_pdf(stacked)).text)

    def test_characters_out_of_order(self):
        pdfmetrics.registerFont(TTFont("Wide", "/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf"))

        def page(canvas):
            canvas.drawString(70, 700, " " * 40)
            canvas.drawString(72, 700, "12/31/2025")
            for at in (3, 0, 2, 1):
                canvas.drawString(72 + 6.672 * at, 650, "4821"[at])
            canvas.setFont("Wide", 12)
            canvas.drawString(
                72, 600, "1,250.50" + "מחיר ב"[::-1] + " Open Office " + "של זה"[::-1]
            )

        text = self.read("a.pdf", drawn_pdf(page)).text
        self.assertInOrder(text, "\n12/31/2025\n", "\n4821\n", "של זה Open Office מחיר ב1,250.50")
