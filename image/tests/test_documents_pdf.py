import io
from unittest import mock

import pypdf
from document_fixtures import FileTest, drawn_pdf, flowed_pdf, names, rows, saying
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.platypus import PageBreak, Spacer, Table

from deckhand.documents import budget, pdf

HEADER = ["Item", "Units", "Price"]
STYLES = {
    "ruled": [("GRID", (0, 0), (-1, -1), 0.5, "black")],
    "unruled": [("ALIGN", (1, 0), (-1, -1), "RIGHT")],
    "striped": [("ROWBACKGROUNDS", (0, 0), (-1, -1), ["white", "lightgrey"])],
    "inner lines": [("INNERGRID", (0, 0), (-1, -1), 0.5, "black")],
    "column lines": [
        ("BOX", (0, 0), (-1, -1), 0.5, "black"),
        ("LINEBELOW", (0, 0), (-1, 0), 0.5, "black"),
        ("LINEAFTER", (0, 0), (-1, -1), 0.5, "black"),
    ],
}


def stock(count):
    return [[f"Rope no {n}", n + 1, 1000.5 + n] for n in range(count)]


def table(body, style, header=HEADER, **options):
    cells = [[item, str(units), f"{price:,.2f}"] for item, units, price in body]
    return Table([header, *cells], style=STYLES[style], **options)


class Pdf(FileTest):
    def setUp(self):
        super().setUp()
        self.enterContext(mock.patch.object(budget, "QUICK_SECONDS", 1000))

    def test_tables_keep_their_place(self):
        for style in STYLES:
            with self.subTest(style):
                data = flowed_pdf("Stock at the end of May.", table(stock(4), style), "Bo counted.")
                reading = self.read("a.pdf", data)
                self.assertEqual([names(found) for found in reading.tables], [HEADER])
                self.assertEqual(rows(reading.tables[0]), stock(4))
                row = "| Rope no 3 | 4 | 1,003.50 |"
                self.assertInOrder(reading.text, "[Page 1]", "end of May", row, "Bo counted")

    def test_a_table_over_pages_is_one_table(self):
        # 38 rows fill a page, so some of these leave a single row for the last.
        for style in ("ruled", "unruled", "column lines"):
            for count, repeat in [(80, 1), (80, 0), (38, 0), (38, 1), (37, 0), (37, 1)]:
                with self.subTest(style=style, count=count, repeat=repeat):
                    data = flowed_pdf(table(stock(count), style, repeatRows=repeat))
                    (found,) = self.read("a.pdf", data).tables
                    self.assertEqual(rows(found), stock(count))

    def test_an_amount_over_two_rows_is_counted_once_and_noted(self):
        cells = [["Port", "Crates"], ["Oslo", "17"], ["Bergen", ""], ["Bari", "5"]]
        page = "<html><table><tr><td>Port<td>Crates<tr><td>Oslo<td rowspan=2>17<tr><td>Bergen"
        ruled = flowed_pdf(Table(cells, style=[*STYLES["ruled"], ("SPAN", (1, 1), (1, 2))]))
        for name, content in (("a.pdf", ruled), ("a.html", page + "<tr><td>Bari<td>5</table>")):
            (found,) = self.read(name, content).tables
            self.assertEqual(rows(found), [["Oslo", 17], ["Bergen", None], ["Bari", 5]])
            self.assertNoted(found, 'span several rows.*: "17"')

    def test_different_tables_stay_apart(self):
        first, other = table(stock(3), "ruled"), table(stock(3), "ruled", ["Part", "Lost", "Cost"])
        data = flowed_pdf(first, PageBreak(), other, PageBreak(), "South yard", Spacer(1, 9), other)
        self.assertEqual([found.row_count for found in self.read("a.pdf", data).tables], [3, 3, 3])

    def test_a_statement_with_gaps_and_wrapped_cells(self):
        cells = [
            ["Ref", "Details", "Out", "In"],
            ["A1", "Rent for the shed\nand the slipway", "900.00", ""],
            ["A2", "Invoice paid", "", "1,250.00"],
            ["A3", "Fuel", "61.20", ""],
        ]
        data = flowed_pdf(Table(cells, style=[("VALIGN", (0, 0), (-1, -1), "TOP")]))
        self.assertEqual(
            rows(self.read("a.pdf", data).tables[0]),
            [
                ["A1", "Rent for the shed and the slipway", 900, None],
                ["A2", "Invoice paid", None, 1250],
                ["A3", "Fuel", 61.2, None],
            ],
        )

    def test_accounts_with_a_bare_corner_a_section_and_leaders(self):
        body = [[f"{name} {'.' * 40}", "1", "2"] for name in ("Boats", "Rope")]
        data = flowed_pdf(Table([["", "Plan", "Actual"], ["Sales", "", ""], *body]))
        self.assertInOrder(
            self.read("a.pdf", data).text, "|  | Plan | Actual |", "| Sales |", "| Rope | 1 | 2 |"
        )

    def test_cells_that_nearly_touch(self):
        tight = [("LEFTPADDING", (0, 0), (-1, -1), 2), ("RIGHTPADDING", (0, 0), (-1, -1), 2)]
        cells = [
            ["Item", "Details", "Cost"],
            *[["Rope", "paid in full", 1000 + n] for n in range(4)],
        ]
        (found,) = self.read("a.pdf", flowed_pdf(Table(cells, style=tight))).tables
        self.assertEqual([names(found), *rows(found)], cells)

    def test_a_nested_list_is_no_table(self):
        items = [["1.", "Load", ""], ["2.", "Sail", ""], ["", "a.", "North"], ["", "b.", "West"]]
        reading = self.read("a.pdf", flowed_pdf(Table(items)))
        self.assertEqual(reading.tables, [])
        self.assertInOrder(reading.text, "2.", "Sail", "a.", "North")

    def test_columns_of_prose_are_read_in_turn(self):
        def page(canvas):
            canvas.drawCentredString(300, 760, "A title that runs across both of the columns")
            for n in range(8):
                canvas.drawString(320, 700 - 14 * n, f"right line {n} goes on with more words")
                canvas.drawString(72, 700 - 14 * n, f"left line {n} goes on with more words")

        reading = self.read("a.pdf", drawn_pdf(page))
        self.assertInOrder(reading.text, "A title", "left line 0", "left line 7", "right line 0")
        self.assertEqual(reading.tables, [])

    def test_rotated_pages(self):
        for angle in (90, 180, 270):
            with self.subTest(angle):
                writer = pypdf.PdfWriter(io.BytesIO(flowed_pdf(table(stock(3), "ruled"))))
                writer.pages[0].rotate(angle)
                writer.write(self.folder / "turned.pdf")
                reading = self.read("a.pdf", (self.folder / "turned.pdf").read_bytes())
                self.assertEqual(rows(reading.tables[0]), stock(3))

    def test_overprinting_watermarks_forms_and_comments(self):
        def page(canvas):
            canvas.drawString(72, 700, "Due in full: 1155")
            canvas.drawString(72.3, 700, "Due in full: 1155")
            canvas.acroForm.textfield(name="Payer", value="Ada", x=72, y=600)
            canvas.textAnnotation("Check this", Rect=(0, 0, 9, 9))
            canvas.rotate(45)
            canvas.drawString(500, 400, "DRAFT")

        text = self.read("a.pdf", drawn_pdf(page)).text
        self.assertInOrder(text, "\nDue in full: 1155\n", "DRAFT", "Payer: Ada", "Check this")

    def test_an_owners_password_does_not_stop_reading(self):
        lock = StandardEncryption("", ownerPassword="owner", canCopy=0, strength=128)
        self.assertIn("Hello", self.read("a.pdf", drawn_pdf(saying("Hello"), encrypt=lock)).text)

    def test_pages_and_quick_say_what_they_leave(self):
        data = drawn_pdf(*[saying(f"Leaf {n}.") for n in range(1, 34)])
        quick = self.read("a.pdf", data, quick=True)
        self.assertEqual(quick.notes, ["Not read yet: pages 31-33. load_file reads them all."])
        self.assertEqual(quick.extent, "33 pages")
        self.assertIn("Leaf 33.", self.read("a.pdf", data).text)
        some = self.read("a.pdf", data, pages="2,32-")
        self.assertEqual(some.text.count("Leaf"), 3)
        self.assertNoted(some, "only pages 2, 32-33 of 33")
        self.refused("a.pdf", data, "33 pages", pages=34)
        self.refused("a.pdf", data, "33 pages", pages=0)
        self.refused("a.pdf", data, "no option 'page'.*pages", page=1)

    def test_a_long_pdf_has_tables_only_where_they_are_asked_for(self):
        self.enterContext(mock.patch.object(pdf, "WHOLE_PAGES", 32))
        leaves = [part for n in range(2, 33) for part in (PageBreak(), f"Leaf {n}.")]
        stocks = table(stock(3), "ruled"), table(stock(4), "ruled")
        data = flowed_pdf(stocks[0], *leaves, PageBreak(), stocks[1])
        self.assertNoted(self.read("a.pdf", data, quick=True), "pages 31-33.*tables there only if")
        whole = self.read("a.pdf", data)
        self.assertEqual([rows(found) for found in whole.tables], [stock(3)])
        self.assertInOrder(whole.text, "Leaf 30.", "[Page 31]", "Leaf 31.", "Rope no 3 4 1,003.50")
        self.assertNoted(whole, "pages 31-33 only the bare text.*no tables.*pages=")
        self.assertEqual(rows(self.read("a.pdf", data, pages=33).tables[0]), stock(4))
        self.assertEqual(len(self.read("a.pdf", data, pages="1-").tables), 2)

    def test_a_table_at_the_edge_of_what_was_read_says_so(self):
        reading = self.read("a.pdf", flowed_pdf(table(stock(50), "ruled")), pages=1)
        self.assertNoted(reading.tables[0], "may go on to page 2")

    def test_blank_and_damaged(self):
        self.assertNoted(self.read("a.pdf", drawn_pdf(lambda canvas: None)), "no text")
        self.refused("a.pdf", b"%PDF-1.4\nnonsense\n%%EOF", "damaged PDF")
