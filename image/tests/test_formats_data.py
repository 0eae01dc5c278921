import struct
from datetime import date, datetime, time, timedelta
from unittest import mock

import openpyxl
import pandas as pd
import pyreadstat
from document_fixtures import FileTest, names, rows, saved, unzipped, zipped

from deckhand.reader.profile import profile


def columns(table):
    return dict(zip(names(table), map(list, zip(*rows(table), strict=True)), strict=True))


class Datasets(FileTest):
    def made(self, writer, data, **options):
        getattr(pyreadstat, f"write_{writer}")(pd.DataFrame(data), self.folder / "made", **options)
        return (self.folder / "made").read_bytes()

    def test_labels_and_declared_missing_values(self):
        data = self.made(
            "sav",
            {"q1": [1, 3, 99, None], "age": [30, -1, -2, 41], "zip": ["007", "NA", "?", ""]},
            column_labels={"q1": "How good?"},
            variable_value_labels={"q1": {1: "Poor", 99: "Refused"}, "age": {-1: "Unknown"}},
            missing_ranges={"q1": [99], "age": [{"lo": -9, "hi": -1}], "zip": ["?"]},
            row_compress=True,
        )
        with mock.patch("deckhand.tables.datasets._CELLS_AT_ONCE", 9):
            reading = self.read("upload", data)
        self.assertEqual(
            columns(reading.tables[0]),
            {
                "q1": [1, 3, None, None],
                "q1 label": ["Poor", "3", None, None],
                "q1 flag": [None, None, "Refused", None],
                "age": [30, None, None, 41],
                "age flag": [None, "Unknown", "-2", None],
                "zip": ["007", "NA", None, None],
                "zip flag": [None, None, "?", None],
            },
        )
        described = rows(reading.table("variables"))[0]
        self.assertEqual(described, ["q1", "How good?", "1 = Poor; 99 = Refused", "99"])
        self.assertInOrder(
            profile(reading, "a", 4000), "'How good?'", '2 in "age"', "Other tables: 'variables'"
        )

    def test_statas_letters_and_floats(self):
        data = self.made(
            "dta",
            {"n": [1, "a", "b"]},
            missing_user_values={"n": ["a", "b"]},
            variable_value_labels={"n": {"a": "Refused"}},
        )
        found = columns(self.read("a", data).tables[0])
        self.assertEqual(found, {"n": [1, None, None], "n flag": [None, "Refused", ".b"]})
        old = pd.DataFrame({"x": [1.1, 123456792]}, dtype="float32")
        old.to_stata(self.folder / "old", version=114, write_index=False)
        found = columns(self.read("a", (self.folder / "old").read_bytes()).tables[0])
        self.assertEqual(found, {"x": [1.1, 123456792]})

    def test_dates_in_each_program(self):
        moments = {"D": [date(2026, 3, 1)], "T": [datetime(1955, 3, 1, 4, 5)], "H": [time(4, 5)]}
        for writer in ("sav", "por", "dta", "xport"):
            with self.subTest(writer):
                self.assertEqual(
                    columns(self.read("a", self.made(writer, moments)).tables[0]), moments
                )

    def test_rarer_formats_of_dates(self):
        for writer, display, number, right in [
            ("sav", "TIME8", 90_000, timedelta(hours=25)),
            ("sav", "MOYR8", 86_400, date(1582, 10, 15)),
            ("dta", "%tdDD/NN/CCYY", 31, date(1960, 2, 1)),
            ("dta", "%tm", 13, date(1961, 2, 1)),
            ("dta", "%tq", -1, date(1959, 10, 1)),
            ("dta", "%tw", 53, date(1961, 1, 8)),
            ("dta", "%tC", 1_893_456_027_000, datetime(2020, 1, 1)),
            ("dta", "%ty", 2026, 2026),
            ("xport", "MONYY7.", 366, date(1961, 1, 1)),
            ("xport", "DOLLAR8.", 366, 366),
        ]:
            data = self.made(writer, {"v": [float(number)]}, variable_format={"v": display})
            self.assertEqual(rows(self.read("a", data).tables[0]), [[right]], display)

    def test_forcing_one_type_leaves_the_others(self):
        data = self.made("sav", {"id": [7], "lap": [90_000.0]}, variable_format={"lap": "TIME8"})
        [table] = self.read("a", data, types={"id": "text"}).tables
        self.assertEqual(rows(table), [["7", timedelta(hours=25)]])

    def test_cut_short_or_encrypted(self):
        for writer in ("sav", "por", "dta", "xport"):
            data = self.made(writer, {"A": [n / 7 for n in range(999)]})
            self.refused(f"a.{writer}", data[:-1001], "truncated|damaged")
        self.refused("a.sav", b"\x1c" + bytes(7) + b"ENCRYPTEDSAV" + bytes(99), "password")


class XmlRecords(FileTest):
    def test_nested_records_can_be_joined(self):
        reading = self.read(
            "upload",
            """
            <?xml version="1.0" encoding="GBK"?><export xmlns="urn:x"><currency>EUR</currency>
            <order id="007"><to><city>上海</city></to><tag>a</tag><tag>b</tag>
              <line><price unit="kg">1.5</price></line><line><price>2</price></line></order>
            <order id="008"><note>Not <b>now</b>, later</note><line><price>4</price></line></order>
            </export>""".encode("gbk"),
        )
        orders, lines = map(columns, reading.tables)
        self.assertEqual(
            orders,
            {
                "order #": [1, 2],
                "id": ["007", "008"],
                "to.city": ["上海", None],
                "tag": ['["a", "b"]', None],
                "note": [None, "Not now, later"],
            },
        )
        self.assertEqual(
            lines,
            {
                "order #": [1, 1, 2],
                "order.id": ["007", "007", "008"],
                "price": [1.5, 2, 4],
                "price.unit": ["kg", None, None],
            },
        )
        self.assertNoted(reading, 'has: currency = "EUR"\\.')

    def test_fields_that_are_named_by_an_attribute(self):
        row = '<row><field name="city">Oslo</field><field name="n">3</field></row>'
        [table] = self.read("a.xml", f"<data>{row * 2}</data>").tables
        self.assertEqual(columns(table), {"city": ["Oslo"] * 2, "n": [3, 3]})

    def test_prose_is_text(self):
        source = "<book><p>One <b>two</b></p><p><b>three</b> four <i>five</i></p></book>"
        reading = self.read("a.xml", source)
        self.assertEqual((reading.tables, reading.text), ([], source))

    def test_entities_neither_swell_nor_fetch(self):
        def using(definitions):
            return f"<!DOCTYPE r [{definitions}]><r><a><b>&e9;</b></a><a><b>x</b></a></r>"

        self.assertEqual(rows(self.read("a.xml", using('<!ENTITY e9 "ok">')).tables[0])[0], ["ok"])
        swelling = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
        self.assertIsText(using('<!ENTITY e0 "ha">' + swelling))
        private = self.file("private", "secret").as_uri()
        self.assertIsText(using(f'<!ENTITY e9 SYSTEM "{private}">'))

    def test_what_is_not_well_formed_is_text(self):
        self.assertIsText("<r><a n='1'/><a n='2'/>")
        self.assertIsText("<r><a>Tom & Jerry</a></r>")

    def assertIsText(self, source):
        reading = self.read("a.xml", source)
        self.assertEqual((reading.tables, reading.text), ([], source))
        self.assertIn("damaged XML", reading.surprises[0])


def record(kind, data=b""):
    """One short record of a binary workbook."""
    return (
        bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7]) + bytes([len(data)]) + data
    )


def wide(text):
    return struct.pack("<I", len(text)) + text.encode("utf-16-le")


class Workbooks(FileTest):
    def xlsb(self, cells, after=b""):
        def links(**targets):
            kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
            each = (
                f'<R Id="{k}" Target="{v}.bin" Type="{kinds}/{k}"/>' for k, v in targets.items()
            )
            return f"<Relationships>{''.join(each)}</Relationships>"

        styles = record(44, b"\xa4\0" + wide("00000")) + record(44, b"\xa5\0" + wide('0.0" kg"'))
        styles += record(47, bytes(16)) + record(617)
        styles += b"".join(record(47, struct.pack("<2xH12x", n)) for n in (0, 0xA4, 0xA5, 14))
        return {
            "[Content_Types].xml": "<Types/>",
            "_rels/.rels": links(officeDocument="xl/workbook"),
            "xl/_rels/workbook.bin.rels": links(worksheet="sheet", styles="styles"),
            "xl/workbook.bin": record(156, bytes(8) + wide("worksheet") + wide("Sales")),
            "xl/styles.bin": styles,
            "xl/sheet.bin": record(145) + cells + record(146) + after,
        }

    def test_xlsb(self):
        def row(number, *cells, hidden=False):
            return record(0, struct.pack("<I7xB5x", number - 1, 16 * hidden)) + b"".join(
                record(kind, struct.pack("<II", column, style) + data)
                for column, (kind, style, data) in enumerate(cells)
            )

        def whole(style, number, hundredths=False):
            return 2, style, struct.pack("<i", number << 2 | 2 | hundredths)

        cells = row(2, *((6, 0, wide(name)) for name in ("Item", "Zip", "Weight", "Day")))
        weight = 9, 2, struct.pack("<d", 1.234)
        cells += row(3, (6, 0, wide("Bolt")), whole(1, 501), weight, whole(3, 46027))
        cells += row(4, (1, 0, b""), whole(1, 7), whole(2, -250, True), (3, 0, b"\7"), hidden=True)
        merges = record(177, b"\1\0\0\0") + record(176, struct.pack("<4I", 2, 3, 0, 0))
        parts = self.xlsb(cells, merges)
        with mock.patch("deckhand.tables.xlsb._BLOCK_BYTES", 7):
            [table] = self.read("a.xlsx", zipped(parts)).tables
        self.assertEqual(
            rows(table), [["Bolt", "00501", 1.234, date(2026, 1, 5)], ["Bolt", "00007", -2.5, None]]
        )
        self.assertEqual((table.name, table.columns[2].unit), ("Sales", "kg"))
        self.assertNoted(table, "D4 #DIV/0!")
        self.assertNoted(table, "included: row 4")
        for damage in ({"xl/workbook.bin": b"\1"}, {"xl/sheet.bin": cells}):
            self.refused("a.xlsb", zipped(parts | damage), "damaged")

    def test_excel_2003_xml(self):
        def cell(kind, text, more=""):
            return f'<Cell {more}><Data ss:Type="{kind}">{text}</Data></Cell>'

        head = "".join(cell("String", name) for name in ("Item", "Day", "Code", "Amount"))
        first = cell("String", "Bolt", 'ss:MergeDown="1"') + cell(
            "DateTime", "2026-03-01T00:00:00.000"
        )
        first += cell("Number", 7, 'ss:StyleID="z"') + cell("Number", 1.234, 'ss:StyleID="n"')
        second = cell("Error", "#N/A", 'ss:Index="3"') + cell("Number", 5)
        table = (
            f'<Table><Row>{head}</Row><Row>{first}</Row><Row ss:Hidden="1">{second}</Row></Table>'
        )
        space = "urn:schemas-microsoft-com:office:spreadsheet"
        source = f"""<Workbook xmlns="{space}" xmlns:ss="{space}"><Styles>
            <Style ss:ID="z"><NumberFormat ss:Format="000"/></Style>
            <Style ss:ID="n"><NumberFormat ss:Format="Standard"/></Style></Styles>
            <Worksheet ss:Name="Old">{table}
              <WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions></Worksheet>
            <Worksheet ss:Name="New">{table}</Worksheet></Workbook>"""
        self.assertEqual([t.name for t in self.read("a.xls", source).tables], ["New", "Old"])
        [new] = self.read("a.xls", source, sheet="New").tables
        self.assertEqual(
            rows(new), [["Bolt", date(2026, 3, 1), "007", 1.234], ["Bolt", None, None, 5]]
        )
        self.assertNoted(new, "C3 #N/A.*Hidden")

    def test_parts_outside_the_usual_folder(self):
        book = openpyxl.Workbook()
        for row in (["Item", "Amount"], ["Bolt", 100]):
            book.active.append(row)
        parts = unzipped(saved(book)).items()
        moved = zipped({n.removeprefix("xl/"): data.replace(b"xl/", b"") for n, data in parts})
        self.assertEqual(rows(self.read("a.xlsx", moved).tables[0]), [["Bolt", 100]])
