"""Decks and documents on other people's templates."""

from pathlib import Path

import docx
import pptx
import pypdf
from deliver_fixtures import Writing, parts, rewrite
from docx.shared import Pt, RGBColor
from PIL import Image
from pptx.enum.text import PP_ALIGN
from pptx.opc.constants import RELATIONSHIP_TYPE
from pptx.oxml.ns import nsdecls

from deckhand.deliver import save_docx, save_pdf, save_pptx

MARKDOWN = """# Review
For the board

## Sales
- Up
- Steady

| Region | Sales |
|-|-|
| North | 5 |
"""


class Decks(Writing):
    def template(self, keep=range(11)):
        """In 4:3, on black, with its layouts backwards and in German, and a sample slide."""
        deck = pptx.Presentation()
        deck.slide_master.background.fill.solid()
        deck.slide_master.background.fill.fore_color.rgb = pptx.dml.color.RGBColor(0, 0, 0)
        for number, layout in enumerate(list(deck.slide_layouts)):
            layout.name = f"Folie {number}"
            if number not in keep:
                deck.slide_layouts.remove(layout)
        listing = deck.slide_master.element.sldLayoutIdLst
        listing[:] = reversed(listing)
        sample = deck.slides.add_slide(deck.slide_layouts[0])
        sample.shapes.add_textbox(0, 0, 9, 9).text = "SAMPLE"
        sample.notes_slide.notes_text_frame.text = deck.core_properties.subject = "SAMPLE"
        Path(".templates").mkdir(exist_ok=True)
        deck.save(".templates/slides.pptx")
        rewrite(
            ".templates/slides.pptx",
            (b"presentation.main", b"template.main"),
            (b'"Calibri"', b'"Georgia"'),
        )

    def test_the_teams_template_gives_its_design_and_none_of_its_samples(self):
        self.template()
        deck = pptx.Presentation(save_pptx(MARKDOWN, "a.pptx"))
        self.assertEqual([slide.slide_layout.name for slide in deck.slides], ["Folie 0", "Folie 1"])
        self.assertEqual(deck.slide_width * 3, deck.slide_height * 4)
        content = b"".join(parts("a.pptx").values())
        self.assertIn(b"Georgia", content)
        self.assertNotIn(b"SAMPLE", content)
        # Its own text is black on black.
        runs = deck.slides[1].element.xpath(".//a:r")
        self.assertEqual(
            {run.xpath("string(a:rPr/a:solidFill/*/@val)") for run in runs}, {"FFFFFF"}
        )
        self.assertIn("on the team's template", self.printed.getvalue())

        save_pptx(MARKDOWN, "a.pptx", template=False)
        self.assertNotIn(b"Folie", b"".join(parts("a.pptx").values()))

    def test_text_keeps_clear_of_artwork_and_shows_on_a_picture(self):
        deck = pptx.Presentation()
        master, scratch = deck.slide_master, deck.slides.add_slide(deck.slide_layouts[6])
        bar = scratch.shapes.add_shape(1, 0, Pt(40), Pt(250), Pt(50))
        master.shapes.element.append(bar.element)
        Image.new("RGB", (8, 8), "#101020").save("night.png")
        image = deck.part.package.get_or_add_image_part("night.png")
        key = deck.slide_layouts[0].part.relate_to(image, RELATIONSHIP_TYPE.IMAGE)
        picture = f'<a:blipFill><a:blip r:embed="{key}"/><a:stretch/></a:blipFill>'
        background = f"<p:bg {nsdecls('a', 'p', 'r')}><p:bgPr>{picture}</p:bgPr></p:bg>"
        deck.slide_layouts[0].element.cSld.insert(0, pptx.oxml.parse_xml(background))
        scratch.shapes.clone_placeholder(deck.slide_layouts[0].placeholders[0])
        scratch.shapes.title.text = "Old deck"
        deck.slide_layouts[1].placeholders[3].text = "OLD DECK"  # its footer
        deck.save("t.pptx")
        cover, content = pptx.Presentation(save_pptx(MARKDOWN, "a.pptx", template="t.pptx")).slides
        self.assertEqual(cover.shapes.title.element.xpath(".//a:rPr//@val"), ["FFFFFF"])
        self.assertGreaterEqual(content.shapes.title.left, bar.width)
        self.assertNotIn("OLD DECK", content.element.xml)

    def test_a_cover_is_set_as_its_sample_was_and_clear_of_a_slanting_edge(self):
        deck = pptx.Presentation()
        sample = deck.slides.add_slide(deck.slide_layouts[0])
        wedge = sample.shapes.build_freeform(0, 0, Pt(1))
        wedge = wedge.add_line_segments([(420, 0), (300, 200), (0, 200)]).convert_to_shape()
        wedge.fill.solid()
        wedge.fill.fore_color.rgb = pptx.dml.color.RGBColor(255, 0, 0)
        sample.slide_layout.shapes.element.append(wedge.element)
        title, unused = sample.placeholders
        sample.shapes.element.remove(unused.element)
        title.left, title.top, title.width, title.height = map(Pt, (340, 50, 360, 100))
        title.text_frame.paragraphs[0].alignment = PP_ALIGN.RIGHT
        deck.save("t.pptx")
        cover = pptx.Presentation(save_pptx(MARKDOWN, "a.pptx", template="t.pptx")).slides[0]
        title, subtitle = cover.shapes
        # The wedge reaches to 390 at the title's top.
        self.assertEqual((title.top.pt, title.left.pt + title.width.pt), (50, 700))
        self.assertTrue(390 < title.left.pt < 410)
        self.assertEqual((subtitle.left.pt, round(subtitle.top.pt)), (340, 160))
        self.assertEqual(cover.element.xpath(".//a:pPr/@algn"), ["r", "r"])

    def test_a_template_may_lack_the_usual_layouts(self):
        for keep in ([6], [5], [0], [8, 3]):  # blank, title only, cover, picture and two columns
            self.template(keep)
            deck = pptx.Presentation(save_pptx(MARKDOWN, "a.pptx"))
            self.assertEqual(
                [slide.shapes.title.text for slide in deck.slides], ["Review", "Sales"]
            )
            title, text, table, *_ = deck.slides[1].shapes
            self.assertEqual(text.text, "Up\nSteady")
            self.assertTrue(title.top + title.height <= text.top < table.top, keep)
            self.assertLess(table.top + table.height, deck.slide_height)

    def test_a_file_that_is_no_template_is_named(self):
        docx.Document().save("letter.pptx")
        Path("cut.potx").write_bytes(b"PK")
        for name in ("letter.pptx", "cut.potx", "absent.pptx"):
            with self.assertRaisesRegex((ValueError, FileNotFoundError), name):
                save_pptx(MARKDOWN, "a.pptx", template=name)
        self.assertFalse(Path("a.pptx").exists())


class Documents(Writing):
    def setUp(self):
        """A dotx on Letter paper, with German ids, few styles, no numbering and two sections."""
        super().setUp()
        Image.new("RGB", (40, 20), "red").save("logo.png")
        Image.new("RGB", (40, 20), "blue").save("sample.jpg")
        file = docx.Document()
        header = file.sections[0].header.paragraphs[0]
        header.add_run("Acme Ltd").add_picture("logo.png")
        file.styles["Heading 1"].font.color.rgb = RGBColor(0x80, 0, 0x20)
        file.styles["Normal"].font.name = "Caladea"
        file.add_comment(file.add_paragraph("SAMPLE").runs, "SAMPLE")
        file.add_picture("sample.jpg")
        file.add_section().left_margin = Pt(100)
        for style in list(file.styles):
            if style.name not in ("Normal", "Heading 1", "Header"):
                style.delete()
        (key,) = (k for k, r in file.part.rels.items() if r.reltype.endswith("numbering"))
        del file.part.rels[key]
        file.save("acme.dotx")
        rewrite(
            "acme.dotx", (b"document.main", b"template.main"), (b'"Heading1"', b'"berschrift1"')
        )

    def test_a_document_keeps_the_page_header_and_styles_but_no_sample(self):
        file = docx.Document(save_docx(MARKDOWN, "a.docx", template="acme.dotx"))
        (page,) = file.sections
        self.assertEqual((page.page_width.pt, page.left_margin.pt), (612, 100))
        self.assertEqual(page.header.paragraphs[0].text, "Acme Ltd")
        styles = [paragraph.style.style_id for paragraph in file.paragraphs[:4]]
        self.assertEqual(styles, ["Title", "Normal", "berschrift1", "ListBullet"])
        self.assertIn('w:fill="800020"', file.tables[0].style.element.xml)
        saved = parts("a.docx")
        self.assertEqual([Path(name).suffix for name in saved if "media" in name], [".png"])
        self.assertNotIn(b"SAMPLE", b"".join(saved.values()))

    def test_a_logo_above_the_text_is_kept(self):
        file = docx.Document()
        file.add_picture("logo.png")
        file.add_paragraph("SAMPLE")
        file.add_picture("sample.jpg")
        file.save("letter.docx")
        made = docx.Document(save_docx(MARKDOWN, "a.docx", template="letter.docx"))
        self.assertEqual((len(made.inline_shapes), made.paragraphs[1].text), (1, "Review"))

    def test_a_pdf_takes_the_teams_template_too(self):
        Path(".templates").mkdir()
        Path("acme.dotx").rename(".templates/document.docx")
        (page,) = pypdf.PdfReader(save_pdf(MARKDOWN + "\nยอดขาย बिक्री", "a.pdf")).pages
        self.assertRegex(page.extract_text(), r"(?s)Acme Ltd.*Review.*North")
        self.assertEqual(len(page.images), 1)
        fonts = str(
            [font.get_object()["/BaseFont"] for font in page["/Resources"]["/Font"].values()]
        )
        for font in ("Caladea", "Thai", "Devanagari"):
            self.assertIn(font, fonts)
        self.assertIn("1 page, on the team's template", self.printed.getvalue())
