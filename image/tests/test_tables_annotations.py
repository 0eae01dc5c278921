"""What a workbook says by its fonts, formats, comments and formulas, in each of its formats."""

import struct
import zipfile
from contextlib import contextmanager
from datetime import time, timedelta
from unittest import mock

import openpyxl
import xlsxwriter
from table_fixtures import TableTest

from deckhand import tables


class Marked(TableTest):
    """Each format's test writes the same sheet."""

    def check(self, table):
        self.assertRows(
            table,
            [
                ("Bolt", 200, "¹", 100, "kg", timedelta(hours=-1.5)),
                ("Nut", 150, None, 2, "t", timedelta(hours=30)),
                ("Pin", 70, None, 5, "kg", timedelta(hours=6)),
            ],
        )
        self.assertNoted(
            'Text boxes on the sheet say: "In thousands".',
            'Comments on cells say: B2 "Disputed".',
            'perhaps cancelled: row 4 "Pin | 70 | 5',
            'other text: B3 "180".',
        )

    def test_xlsx(self):
        with xlsxwriter.Workbook(self.folder / "a.xlsx") as book:
            sheet, style = book.add_worksheet(), book.add_format
            sheet.write_row(0, 0, ["Item", "Price", "Weight", "Saved"])
            rows = (("Bolt", 100, "kg", -1.5), ("Nut", 2, "t", 30), ("Pin", 5, "kg", 6))
            for row, (item, weight, unit, hours) in enumerate(rows, 1):
                font = {"font_strikeout": item == "Pin"}
                sheet.write_row(row, 0, [item, 70], style(font))
                sheet.write(row, 2, weight, style({"num_format": f'0" {unit}"', **font}))
                sheet.write(row, 3, hours / 24, style({"num_format": "[h]:mm", **font}))
            sheet.write_rich_string("B2", "200", style({"font_script": 1}), "1")
            # Excel gives a cell the font of its first run.
            struck = style({"font_strikeout": True})
            sheet.write_rich_string("B3", "180", style({"bold": True}), "150", struck)
            sheet.write_comment("B2", "Disputed")
            sheet.insert_textbox("G2", "In thousands")
        self.check(self.load(self.folder / "a.xlsx"))

    def test_ods(self):
        def row(style, item, price, weight, hours):
            cell = f'<t:table-cell t:style-name="{style}"'
            return (
                f"<t:table-row>{cell}><x:p>{item}</x:p></t:table-cell>{cell}>{price}</t:table-cell>"
                f'{cell} o:value-type="float" o:value="{weight.split()[0]}"><x:p>{weight}</x:p></t:table-cell>'
                f'{cell} o:value-type="time" o:time-value="{hours}"><x:p>6:00</x:p></t:table-cell></t:table-row>'
            )

        header = "".join(
            f"<t:table-cell><x:p>{name}</x:p></t:table-cell>"
            for name in ("Item", "Price", "Weight", "Saved")
        )
        spaces = " ".join(
            f'xmlns:{name[0] if name != "text" else "x"}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for name in ("office", "table", "text", "style", "drawing")
        )
        comment = "<o:annotation><x:p>Disputed</x:p></o:annotation>"
        content = (
            f'<o:document-content {spaces} xmlns:n="urn:oasis:names:tc:opendocument:xmlns:datastyle:1.0">'
            '<n:time-style s:name="hours" n:truncate-on-overflow="false"/>'
            '<s:style s:name="in"><s:text-properties s:text-line-through-type="none"/></s:style>'
            '<s:style s:name="up"><s:text-properties s:text-position="super 58%"/></s:style>'
            '<s:style s:name="out" s:data-style-name="hours"><s:text-properties s:text-line-through-style="solid"/></s:style>'
            '<t:table t:name="S"><t:shapes><d:frame><d:text-box><x:p>In thousands</x:p></d:text-box></d:frame></t:shapes>'
            f"<t:table-row>{header}</t:table-row>"
            + row("", "Bolt", f'{comment}<x:p>200<x:span x:style-name="up">1</x:span></x:p>', "100 kg", "-PT01H30M00S")
            + row("", "Nut", '<x:p><x:span x:style-name="out">180<x:span x:style-name="in">150</x:span></x:span></x:p>', "2 t", "PT30H00M00S")
            + row("out", "Pin", "<x:p>70</x:p>", "5 kg", "PT06H00M00S")
            + "</t:table></o:document-content>"
        )  # fmt: skip
        with zipfile.ZipFile(self.folder / "a.ods", "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr("content.xml", content)
        self.check(self.load(self.folder / "a.ods"))

    def test_xls(self):
        """Writes the records of an Excel 97 workbook, without the container around them."""

        def record(code, layout="", *fields, tail=b""):
            data = struct.pack(f"<{layout}", *fields) + tail
            return struct.pack("<HH", code, len(data)) + data

        def text(value):
            return struct.pack("<HB", len(value), 0) + value.encode()

        def rich(value, start, font):
            return (
                struct.pack("<HBH", len(value), 8, 1)
                + value.encode()
                + struct.pack("<HH", start, font)
            )

        def shape(kind, number, words):
            return (
                record(0x5D, "HHHHH12x4x", 0x15, 18, kind, number, 0)
                + record(0x1B6, "10xHH4x", len(words), 16)
                + record(0x3C, "B", 0, tail=words.encode())
                + record(0x3C, "HH4xHH4x", 0, 0, len(words), 0)
            )

        book = record(0x809, "HHHH8x", 0x600, 5, 0, 1997)
        for flags, escapement in ((0, 0), (8, 0), (0, 1)):  # plain, struck and raised
            book += record(0x31, "HHHHH4xBB", 200, flags, 0, 400, escapement, 1, 0, tail=b"A")
        book += record(0x41E, "H", 164, tail=text('0" kg"')) + record(
            0x41E, "H", 165, tail=text('0" t"')
        )
        for font in (0, 1):
            book += b"".join(record(0xE0, "HH16x", font, code) for code in (0, 164, 165, 46))
        book += record(0xFC, "II", 2, 2, tail=rich("2001", 3, 2) + rich("180150", 3, 0))
        book += record(0x85, "IHBB", len(book) + 17, 0, 1, 0, tail=b"S") + record(0xA)
        book += record(0x809, "HHHH8x", 0x600, 0x10, 0, 1997)
        for column, name in enumerate(("Item", "Price", "Weight", "Saved")):
            book += record(0x204, "HHH", 0, column, 0, tail=text(name))
        for row, item, style in ((1, "Bolt", 0), (2, "Nut", 0), (3, "Pin", 4)):
            book += record(0x204, "HHH", row, 0, style, tail=text(item))
        book += record(0xFD, "HHHI", 1, 1, 0, 0) + record(0xFD, "HHHI", 2, 1, 4, 1)
        numbers = [(1, 2, 1, 100), (2, 2, 2, 2), (3, 2, 5, 5), (3, 1, 4, 70)]
        for fields in (*numbers, (1, 3, 3, -1.5 / 24), (2, 3, 3, 1.25), (3, 3, 7, 0.25)):
            book += record(0x203, "HHHd", *fields)
        book += shape(6, 1, "In thousands") + shape(0x19, 2, "Disputed")
        book += record(0x1C, "HHHH", 1, 1, 0, 2, tail=text("Ann") + b"\0") + record(0xA)
        (table,) = tables.read(self.write(book, "a.xls"), "xls").tables
        self.notes = "\n".join(table.notes)
        self.check(table)


class Xlsx(TableTest):
    @contextmanager
    def sheet(self):
        with xlsxwriter.Workbook(self.folder / "a.xlsx") as book:
            sheet = book.add_worksheet("S")
            sheet.write_row(0, 0, ["key", "value"])
            yield sheet, book.add_format

    def formatted(self, cells, name="value"):
        with self.sheet() as (sheet, style):
            sheet.write(0, 1, name)
            for row, (value, code) in enumerate(cells, 1):
                sheet.write(row, 0, f"k{row}")
                sheet.write(row, 1, value, style({"num_format": code}))
        table = self.load(self.folder / "a.xlsx")
        return [row[1] for row in table.rows()], table.columns[1].unit

    def test_units_and_signs_in_formats(self):
        self.assertEqual(self.formatted([(3, '#,##0 "boxes";-#,##0 "boxes"')]), ([3], "boxes"))
        self.assertEqual(self.formatted([(3, '""0.00" Dr"'), (4, '""0.00" Cr"')]), ([-3, 4], ""))
        self.assertEqual(self.formatted([(3, "0"), (4, '0" Cr"')]), (["3", "4 Cr"], ""))
        for code in ('0.0,"K"', '0 "Dr";0 "Cr"', "0.00E+00", '"No. "0', "#,##0_);(#,##0)"):
            self.assertEqual(self.formatted([(3000, code), (-4, code)]), ([3000, -4], ""), code)

    def test_times_in_formats(self):
        typed = (11 * 60 + 46) / 1440
        self.assertEqual(self.formatted([(typed, "h:mm")], "Start")[0], [time(11, 46)])
        self.assertEqual(self.formatted([(typed, "h:mm")], "Lap")[0], [timedelta(seconds=706)])
        self.assertEqual(self.formatted([(typed / 60, "mm:ss")])[0], [timedelta(seconds=706)])
        self.assertEqual(self.formatted([(-0.125, "h:mm")])[0], [timedelta(hours=-3)])

    def test_raised_letters_and_lowered_digits_in_words(self):
        with self.sheet() as (sheet, style):
            for row, (base, script, rest) in enumerate(
                (("1", 1, "st"), ("m", 1, "2"), ("CO", 2, "2")), 1
            ):
                sheet.write_rich_string(row, 0, base, style({"font_script": script}), rest)
                sheet.write(row, 1, 7)
        self.assertEqual(
            [r[0] for r in self.load(self.folder / "a.xlsx").rows()], ["1st", "m²", "CO2"]
        )

    def test_many_comments_become_a_table(self):
        with self.sheet() as (sheet, _):
            for row in range(1, 9):
                sheet.write_row(row, 0, [f"k{row}", 7])
                sheet.write_comment(row, 1, f"Ask {row}")
        self.load_all(self.folder / "a.xlsx")
        self.assertNoted("and 3 more", "sheet='S annotations'")
        listing = self.load(self.folder / "a.xlsx", sheet="S annotations")
        self.assertRows(listing, [("comment", f"B{n + 1}", f"Ask {n}") for n in range(1, 9)])

    def test_formulas_with_no_stored_value_are_calculated(self):
        rows = [["key", "n", "twice"], ['="a"&"b"', 4, "=B2*2"], ["c", 0, "=B3*2"]]
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(self.folder / "a.xlsx")
        # XlsxWriter stores 0 in place of each result.
        for path in (self.folder / "a.xlsx", self.workbook({"S": rows})):
            before = path.read_bytes()
            self.assertRows(self.load(path), [("ab", 4, 8), ("c", 0, 0)])
            self.assertNoted("were calculated here: A2, C2")
            self.assertEqual(path.read_bytes(), before)
            with mock.patch("deckhand.reader.formulas._MOST_BYTES", 0):
                self.assertRows(self.load(path), [(None, 4, None), ("c", 0, None)])
            self.assertNoted("read as null: A2, C2, C3")
