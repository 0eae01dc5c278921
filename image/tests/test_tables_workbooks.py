"""xlsx, xls and ods."""

import struct
import zipfile
from datetime import date, datetime, time

import openpyxl
import xlsxwriter
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.worksheet.table import Table
from table_fixtures import MEMBERS, ORDERS, TableTest, names, sample

from deckhand import tables
from deckhand.reader import ReadError

HEADER = sample("orders")[0]


class Xlsx(TableTest):
    def book(self, rows, edit=lambda sheet: None):
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        edit(book.active)
        book.save(self.folder / "book.xlsx")
        return self.folder / "book.xlsx"

    def test_both_epochs(self):
        for epoch_1904 in (False, True):
            path = self.folder / "epoch.xlsx"
            with xlsxwriter.Workbook(
                path, {"date_1904": epoch_1904, "default_date_format": "d/m/yy"}
            ) as book:
                for name, values in (("orders", ORDERS), ("members", MEMBERS)):
                    sheet = book.add_worksheet(name)
                    for number, row in enumerate([sample(name)[0], *values]):
                        sheet.write_row(number, 0, row)
            orders, members = self.load_all(path)
            self.assertRows(orders, ORDERS)
            self.assertRows(members, MEMBERS)
            self.assertEqual(self.notes, "")
            self.assertRows(self.load(path, sheet="members"), MEMBERS)

    def test_number_formats(self):
        def edit(sheet):
            for cell, code in zip(sheet[2], ("00000", "0.00%", '#,##0.00 "€"'), strict=False):
                cell.number_format = code

        moments = [datetime(2026, 1, 5, 9, 30), time(9, 30)]
        path = self.book([list("abcdef"), [501, 0.52, 1.234, 1.234, *moments]], edit)
        table = self.load(path)
        self.assertRows(table, [("00501", 0.52, 1.234, 1.234, *moments)])
        self.assertEqual(([c.unit for c in table.columns[1:3]], self.notes), (["%", "€"], ""))
        self.assertEqual(next(self.load(path, preserve_formatting=True).rows())[1:3], (0.52, 1.23))

    def test_what_cannot_be_seen_is_noted(self):
        def edit(sheet):
            sheet.row_dimensions[3].hidden = True
            sheet.column_dimensions["B"].hidden = True
            secret = sheet.parent.create_sheet("Secret", 0)
            secret.append(["k", "v"])
            secret.append(["x", 1])
            secret.sheet_state = "hidden"

        visible, hidden = self.load_all(
            self.book(
                [["k", "v"], ["a", 1], ["b", 2], ["c", "#DIV/0!"], ["d", "=NOSUCH(B2)"]], edit
            )
        )
        self.assertRows(visible, [("a", 1), ("b", 2), ("c", None), ("d", None)])
        self.assertEqual(hidden.name, "Secret")
        self.assertNoted(
            "included: row 3", "included: B", "B4 #DIV/0!", "null: B5", "sheet is hidden"
        )

    def test_an_unknown_function_leaves_null_only_what_rests_on_it(self):
        results = {
            "SUM(S!A:A)": 3,
            'S!B3+LEN("S!B2")': 8,
            "SUM(T[a],good)": 4,
            "S!C3": 4,
            "SUMIF(S!A2:A3,2,S!A2:A3)": 2,
            "S!C2": None,
            "COUNT(S!B:B)": None,
            "B8+1": None,
            "COUNT('S'!2:2)": None,
            "COUNT(T[b])": None,
            "IFERROR(bad,0)": None,
            "IFERROR(calls,0)": None,
            "COUNT(OFFSET(S!A2,0,1))": None,
            "COUNT(S!A2:INDEX(S!C3:C3,1))": None,
            "IFERROR(SUMIF(S!A1:A3,1,S!B1),0)": None,
            "S!E3": None,
        }

        def edit(sheet):
            source = sheet.parent.create_sheet("S")
            this_row = "=IFERROR(T[[#This Row],[b]],0)"
            for row in ("abc", [1, "=NOSUCH(A2)", this_row], [2, "=A3*2", this_row]):
                source.append(list(row))
            source.add_table(Table(displayName="T", ref="A1:C3"))
            source["E2"], source["E3"] = ArrayFormula("E2:E3", "=IFERROR(B2*A2:A3,0)"), 0
            for name, text in {"good": "S!$A$2", "bad": "S!$B$2*2", "calls": "NOSUCH(1)"}.items():
                sheet.parent.defined_names[name] = DefinedName(name, attr_text=text)

        path = self.book([["formula", "result"], *([f, f"={f}"] for f in results)], edit)
        self.assertRows(self.load(path, sheet="Sheet", keep_rows=True), list(results.items()))

    def test_gaps_in_a_lone_column_of_figures(self):
        self.assertRows(self.load(self.book([["n"], [1], [], [3]])), [(1,), (None,), (3,)])

    def test_merged_cells(self):
        def edit(sheet):
            for cells in ("A1:D1", "A2:A3", "B2:C2", "D2:D3", "A4:A5", "D4:D5"):
                sheet.merge_cells(cells)

        rows = [
            ["Title"],
            ["Region", "Sales", None, "Cost"],
            [None, "Q1", "Q2"],
            ["N", 1, 2, 9],
            [None, 3, 4],
        ]
        table = self.load(self.book(rows, edit))
        self.assertEqual(names(table), ["Region", "Sales Q1", "Sales Q2", "Cost"])
        self.assertRows(table, [("N", 1, 2, 9), ("N", 3, 4, None)])
        self.assertNoted("Title", "A4:A5")

    def test_several_tables_on_a_sheet(self):
        rows = [
            ["a", "b", None, "c", "d"],
            ["x", 1, None, "p", 5],
            ["y", 2, None, "q", 6],
            ["z", 3],
            [],
            ["day", "n"],
            [date(2026, 1, 1), 4],
            [date(2026, 1, 2), 5],
        ]
        found = self.load_all(self.book(rows))
        self.assertEqual(
            [(names(t), t.row_count) for t in found],
            [(["a", "b"], 3), (["day", "n"], 2), (["c", "d"], 2)],
        )

    def test_spacer_column_splits_nothing(self):
        table = self.load(
            self.book([["k", "a", None, "b", "c"], ["x", 1, None, 2, 3], ["y", 4, None, 5, 6]])
        )
        self.assertRows(table, [("x", 1, 2, 3), ("y", 4, 5, 6)])

    def test_vast_used_range(self):
        table = self.load(self.book([HEADER, *ORDERS], lambda s: s.cell(1_048_576, 16_384, "oops")))
        self.assertRows(table, ORDERS)
        self.assertNoted("row 1048576")

    def test_damage(self):
        whole = self.book([HEADER, *ORDERS])
        broken = self.folder / "broken.xlsx"
        with zipfile.ZipFile(whole) as source, zipfile.ZipFile(broken, "w") as target:
            for name in source.namelist():
                target.writestr(name, source.read(name)[: 900 if "sheet1" in name else None])
        for path in (broken, self.write(whole.read_bytes()[:2000], "cut.xlsx")):
            with self.assertRaisesRegex(ReadError, "damaged or was cut short"):
                tables.read(path, "xlsx")
        with self.assertRaisesRegex(ReadError, "empty"):
            self.load(self.book([]))
        with self.assertRaisesRegex(ReadError, "formulas have no stored value"):
            self.load(self.book([["=NOSUCH(1)"]]))


class Xls(TableTest):
    def workbook(self, rows):
        """Writes the records of an Excel 95 workbook, without the container around them."""

        def record(code, data=b""):
            return struct.pack("<HH", code, len(data)) + data

        styles = b"".join(record(0xE0, struct.pack("<HHH10x", 0, code, 0)) for code in (0, 14))
        start = (
            record(0x809, struct.pack("<HHHH", 0x500, 5, 0, 1995))
            + record(0x42, b"\xe4\x04")
            + styles
        )
        stream = (
            start + record(0x85, struct.pack("<IH", len(start) + 16, 0) + b"\x01S") + record(0xA)
        )
        stream += record(0x809, struct.pack("<HHHH", 0x500, 0x10, 0, 1995))
        for r, row in enumerate(rows):
            for c, value in enumerate(row):
                if isinstance(value, str):
                    stream += record(
                        0x204, struct.pack("<HHHH", r, c, 0, len(value)) + value.encode("cp1252")
                    )
                elif isinstance(value, date):
                    stream += record(
                        0x203, struct.pack("<HHHd", r, c, 1, (value - date(1899, 12, 30)).days)
                    )
                else:
                    stream += record(0x203, struct.pack("<HHHd", r, c, 0, value))
        return stream + record(0xA)

    def test_orders(self):
        content = self.workbook([["Orders"], [], HEADER, *ORDERS])
        (table,) = tables.read(self.write(content, "old.xls"), "xls").tables
        self.assertRows(table, ORDERS)
        with self.assertRaisesRegex(ReadError, "cut short"):
            tables.read(self.write(content[:301], "cut.xls"), "xls")


class Ods(TableTest):
    def test_orders_among_vast_empty_runs(self):
        def cell(value):
            if isinstance(value, str):
                return f'<t:table-cell o:value-type="string"><x:p>{value}</x:p></t:table-cell>'
            if isinstance(value, date):
                return f'<t:table-cell o:value-type="date" o:date-value="{value}"/>'
            return f'<t:table-cell o:value-type="float" o:value="{value}"/>'

        rest = '<t:table-cell t:number-columns-repeated="16000"/>'
        rows = [
            f"<t:table-row>{''.join(map(cell, row))}{rest}</t:table-row>"
            for row in [HEADER, *ORDERS]
        ]
        rows[2] = rows[2].replace(
            "<t:table-row>", '<t:table-row t:visibility="collapse" t:number-rows-repeated="2">'
        )
        rows.append(f'<t:table-row t:number-rows-repeated="1048000">{rest}</t:table-row>')
        spaces = " ".join(
            f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
            for prefix, name in (("o", "office"), ("t", "table"), ("x", "text"))
        )
        path = self.folder / "book.ods"
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
            archive.writestr(
                "content.xml",
                f'<o:document-content {spaces}><t:table t:name="S">{"".join(rows)}</t:table></o:document-content>',
            )
        self.assertRows(self.load(path), [*ORDERS[:2], *ORDERS[1:]])
        self.assertNoted("rows 3, 4")
