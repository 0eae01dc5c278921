"""PDF, Word and slides from Markdown."""

import itertools
import tempfile
from pathlib import Path

import docx
import pandas as pd
import pptx
import pypdf
from deliver_fixtures import Writing
from PIL import Image

from deckhand.deliver import markup, save_docx, save_pdf, save_pptx

REPORT = """
# Review

## Findings
**注意：**销售额 <b>raw</b> [source](https://example.com/a) [local](file:///etc/hostname)

ยอดขาย बिक्री விற்பனை

1. First
2. Second

![Chart](chart.png)

![Tracker](http://127.0.0.1:9/pixel.png)

## Orders
| Customer | Amount |
|---|---|
""" + "".join(f"| Name{n} | {n},000.50 |\n" for n in range(70))


class Documents(Writing):
    def setUp(self):
        super().setUp()
        Image.new("RGB", (3000, 1000), "blue").save("chart.png")

    def test_pdf(self):
        pages = pypdf.PdfReader(save_pdf(REPORT, "outputs/a.pdf")).pages
        texts = [page.extract_text() for page in pages]
        self.assertGreater(len(pages), 1)
        for number, text in enumerate(texts, 1):
            self.assertIn("Customer", text)
            self.assertIn(f"{number} / {len(pages)}", text)
        for expected in ("销售额", "<b>raw</b>", "Tracker"):
            self.assertIn(expected, texts[0])
        self.assertIn("Name69", texts[-1])
        self.assertEqual(len(pages[0].images), 1)
        links = [note.get_object()["/A"]["/URI"] for note in pages[0]["/Annots"]]
        self.assertEqual(links, ["https://example.com/a"])
        fonts = pages[0]["/Resources"]["/Font"].values()
        names = str([font.get_object().get("/BaseFont") for font in fonts])
        for script in ("Thai", "Devanagari", "Tamil"):
            self.assertRegex(names, rf"Noto\w*{script}")
        self.assertIn(f"Saved outputs/a.pdf: {len(pages)} pages.\n", self.printed.getvalue())
        self.assertIn("Left out the picture http://127.0.0.1", self.printed.getvalue())
        self.assertEqual(Path("outputs/.sources/a.pdf.md").read_text(), REPORT)

    def test_the_markdown_is_kept_beside_each_file_and_follows_it(self):
        for save, name in ((save_docx, "a.docx"), (save_pptx, "a.pptx")):
            Path("draft.md").write_text("# Sales were 4,321")
            save("# Sales were 1,234", f"outputs/{name}")
            save("draft.md", f"outputs/{name}")
            with self.assertRaises(FileNotFoundError):
                save("# Never written ![](absent.png)", f"outputs/{name}")
            self.assertEqual(Path(f"outputs/.sources/{name}.md").read_text(), "# Sales were 4,321")
        self.assertNotRegex(self.printed.getvalue(), "234|321")

    def test_a_table_that_is_too_wide_is_reported(self):
        wide = pd.DataFrame([["1,234,567.00"] * 10]).to_markdown(index=False, disable_numparse=True)
        save_docx(wide, "a.docx", landscape=True)
        self.assertNotIn("too wide", self.printed.getvalue())
        save_docx(f"| a |\n|-|\n| b |\n\n{wide}", "a.docx")
        self.assertIn("Table 2 is too wide", self.printed.getvalue())

    def test_amounts_are_set_to_the_right_whatever_pandas_wrote(self):
        columns = {
            "left": (["2024", "2025"], ["007", "12"], ["3 days", "North"], ["2024-01-05", "2024-02-05"]),
            "right": (
                ["$1,200.50", "-$3"], ["USD 12", "nan"], ["1 234,50 €", "(12)"], ["12.5%", "n/a"],
                ["3.2万", "12亿元"], ["CHF 1'200", "R$ 5"], ["1.2 million", "₹1,00,000"],
            ),
        }  # fmt: skip
        frame = pd.DataFrame(dict(enumerate(columns["left"] + columns["right"])))
        text = frame.to_markdown(index=False, disable_numparse=True)
        self.assertNotIn("-:|", text)
        (table,) = markup.parse(text, Path("a.pdf")).blocks
        self.assertEqual(
            markup.table(table).aligns, [side for side in columns for _ in columns[side]]
        )

    def test_word(self):
        Path("report.md").write_text(REPORT, encoding="utf-8")
        document = docx.Document(save_docx("report.md", "a.docx"))
        self.assertEqual(
            [paragraph.style.name for paragraph in document.paragraphs[:6]],
            ["Title", "Heading 1", "Normal", "Normal", "List Number", "List Number"],
        )
        prose = document.paragraphs[2]
        self.assertEqual((prose.runs[0].text, prose.runs[0].bold), ("注意：", True))
        self.assertEqual([link.url for link in prose.hyperlinks], ["https://example.com/a"])
        self.assertEqual(document.tables[0].cell(70, 1).text, "69,000.50")
        page = document.sections[0]
        self.assertLess(document.inline_shapes[0].width, page.page_width - page.left_margin)

    def test_slides_hold_everything_within_their_edges(self):
        bullets = "".join(f"- Point{n} " + "word " * 25 + "\n" for n in range(20))
        deck = pptx.Presentation(
            save_pptx(f"{REPORT}\n## Long\n{bullets}\n{'很长' * 900}", "a.pptx")
        )
        self.assertEqual(deck.slides[0].slide_layout.name, "Title Slide")
        names, texts = [], []
        for slide in deck.slides:
            boxes = [(s.left, s.top, s.left + s.width, s.top + s.height) for s in slide.shapes]
            for _, _, right, bottom in boxes:
                self.assertLessEqual(right, deck.slide_width)
                self.assertLessEqual(bottom, deck.slide_height)
            for a, b in itertools.combinations(boxes, 2):
                self.assertTrue(a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1])
            for shape in slide.shapes:
                if shape.has_table:
                    heading, *rows = (row.cells[0].text for row in shape.table.rows)
                    self.assertEqual(heading, "Customer")
                    names += rows
                elif shape.has_text_frame:
                    texts.append(shape.text_frame.text)
        self.assertEqual(names, [f"Name{n}" for n in range(70)])
        self.assertEqual(sum(text.count("Point") for text in texts), 20)
        self.assertEqual(sum(text.count("很") for text in texts), 900)
        self.assertLessEqual(max(text.count("Point") for text in texts), 8)

    def test_bad_input_is_explained(self):
        outside = Path(self.enterContext(tempfile.TemporaryDirectory(dir="/tmp")), "other.png")
        Image.new("RGB", (4, 4)).save(outside)
        Path("link.png").symlink_to(outside)
        Path("text.png").write_text("not a picture")
        for markdown, cause in {
            f"![]({outside})": "outside the workspace",
            "![](link.png)": "outside the workspace",
            "![](absent.png)": "no picture absent.png",
            "![](text.png)": "not a picture",
            " ": "empty",
        }.items():
            with self.assertRaisesRegex((ValueError, FileNotFoundError), cause):
                save_pdf(markdown, "a.pdf")
