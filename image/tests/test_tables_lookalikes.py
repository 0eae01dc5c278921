"""Ordinary tables that look like those for which the reader has a special rule."""

import zipfile
from datetime import time

from table_fixtures import TableTest, names


class Lookalikes(TableTest):
    def test_letters_on_many_values_are_units(self):
        for values in (["50 p", "1.20", "75 p", "2.50"], ["1.2 b", "3.4 b", "900000000"]):
            self.assertEqual(self.column(values), values)

    def test_a_row_that_adds_up_its_group_is_noted(self):
        north = ["North,355.5,1201", "Oslo,120.5,400", "Umeå,235,801"]
        south = ["Rome,77,310", "Bari,48,115", "South,125,425"]
        table = self.load("\n".join(["area,a,b", *north, *south, "Test mean =,160,540"]))
        self.assertEqual(table.row_count, 7)
        self.assertRegex(self.notes, r'worked out.*: row 2 "North[^"]*", row 7 "South[^"]*", row 8')
        self.load("k,a,b\nw,30,12\nx,10,5\ny,20,7\nz,4,9\n")
        self.assertEqual(self.notes, "")

    def test_only_a_column_of_months_holds_months(self):
        for name in ("Monthly rent", "Day rate", "Per month"):
            self.assertEqual(self.column(["2000.10", "1950.05"], name), [2000.1, 1950.05])
        wide = ["２０２５.０９", "２０２５．１０"]
        self.assertEqual(self.column(wide, "年月"), ["2025.09", "2025.10"])

    def test_a_minute_is_a_time_of_day(self):
        for name in ("minute", "Split shift"):
            self.assertEqual(self.column(["09:30", "14:31"], name), [time(9, 30), time(14, 31)])

    def test_figures_one_space_before_text_are_a_column(self):
        table = self.load(
            "Rank Team    Won\n   1 Leeds    12\n   2 York      9\n  10 Hull      4\n"
        )
        self.assertRows(table, [(1, "Leeds", 12), (2, "York", 9), (10, "Hull", 4)])

    def test_one_column_whose_values_line_up(self):
        table = self.load("Address\n12  High St   Leeds\n14  Low Rd    York\n16  Mid Ave   Hull\n")
        self.assertEqual((names(table), table.row_count), (["Address"], 3))

    def test_a_closing_row_is_noted_by_its_label_or_its_rounded_sums(self):
        start = "State,A,B\nGoa,10.4,20.3\nAssam,30.4,41.3\nBihar,50.4,62.3\n"
        for last, noted in (
            ("ALL INDIA,21.5,24.8", True),
            ("World,91.21,123.91", True),
            ("All other states,21.5,24.8", False),
            ("Kerala,91.21,24.8", False),
        ):
            self.assertEqual(self.load(f"{start}{last}\n").row_count, 4)
            self.assertEqual("perhaps" in self.notes, noted, last)


class Ods(TableTest):
    def test_formulas_with_no_stored_value_are_calculated(self):
        urn = "urn:oasis:names:tc:opendocument:xmlns"
        kind = "application/vnd.oasis.opendocument.spreadsheet"
        word = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        number = '<table:table-cell office:value-type="float" office:value="{}"/>'
        formula = '<table:table-cell table:formula="of:={}"/>'
        rows = (
            word.format("n") + word.format("twice"),
            number.format(4) + formula.format("[.A2]*2"),
            number.format(5) + formula.format("1/0"),
        )
        spaces = " ".join(f'xmlns:{n}="{urn}:{n}:1.0"' for n in ("office", "table", "text"))
        with zipfile.ZipFile(self.folder / "a.ods", "w") as archive:
            archive.writestr("mimetype", kind)
            archive.writestr(
                "META-INF/manifest.xml",
                f'<m:manifest xmlns:m="{urn}:manifest:1.0">'
                f'<m:file-entry m:full-path="/" m:media-type="{kind}"/>'
                '<m:file-entry m:full-path="content.xml" m:media-type="text/xml"/></m:manifest>',
            )
            archive.writestr(
                "content.xml",
                f'<office:document-content {spaces} xmlns:of="{urn}:of:1.2"><office:body>'
                '<office:spreadsheet><table:table table:name="S">'
                + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
                + "</table:table></office:spreadsheet></office:body></office:document-content>",
            )
        self.assertRows(self.load(self.folder / "a.ods"), [(4, 8), (5, None)])
        self.assertNoted("calculated here: B2", "read as null: B3")
