"""New and edited workbooks, and CSV."""

import contextlib
import csv
import datetime
import io
import tempfile
import unittest
import warnings
import zipfile
from pathlib import Path

import openpyxl
import pandas as pd
import xlsxwriter
from openpyxl.chart import LineChart, Reference
from PIL import Image

from deckhand.deliver import Formula, edit_workbook, save_csv, save_excel, text_cells
from deckhand.deliver.package import Package

LOOKALIKES = ["=1+1", "+1+1", "-1+1", "@SUM(1)", "{=1+1}", "#N/A", "007", "http://example.com"]


class InFolder(unittest.TestCase):
    def setUp(self):
        self.enterContext(contextlib.chdir(self.enterContext(tempfile.TemporaryDirectory())))
        self.enterContext(warnings.catch_warnings(action="ignore"))  # openpyxl on sparklines
        self.printed = self.enterContext(contextlib.redirect_stdout(io.StringIO()))

    def assert_text(self, cells):
        self.assertEqual([(c.value, c.data_type) for c in cells], [(t, "s") for t in LOOKALIKES])


def sheet_of(path, stored=False):
    return openpyxl.load_workbook(path, data_only=stored).worksheets[0]


class NewWorkbooks(InFolder):
    def test_text_stays_text(self):
        save_excel(pd.DataFrame({"=A1": LOOKALIKES}), "a.xlsx")
        heading, *cells = sheet_of("a.xlsx")["A"]
        self.assert_text(cells)
        self.assertEqual(heading.data_type, "s")

    def test_a_total_is_labelled_in_the_language_of_the_headings(self):
        save_excel(pd.DataFrame({"地区": ["北", "南"], "收入": [1, 2]}), "a.xlsx", totals=["收入"])
        self.assertEqual([cell.value for cell in sheet_of("a.xlsx", stored=True)[4]], ["合计", 3])

    def test_to_excel_keeps_text_and_takes_formulas(self):
        text_cells.guard_pandas()
        frame = pd.DataFrame({"text": LOOKALIKES, "length": Formula("=LEN(A{row})")})
        for engine in ("xlsxwriter", "openpyxl"):
            with self.subTest(engine):
                frame.to_excel("a.xlsx", index=False, engine=engine)
                self.assert_text(sheet_of("a.xlsx")["A"][1:])
                self.assertEqual(sheet_of("a.xlsx")["B3"].value, "=LEN(A3)")
                self.assertEqual(sheet_of("a.xlsx", stored=True)["B3"].value, 4)
        self.assertIn("Formula(", self.printed.getvalue())

    def test_each_kind_of_column_is_shown_as_people_expect(self):
        columns = {
            "Year": (2024, 2024, "0"),
            "OrderID": (123456, 123456, "0"),
            "Units": (123456, 123456, "#,##0"),
            "Price": (1234.5, 1234.5, "#,##0.00"),
            "Rate": (0.0042, 0.0042, "#,##0.0000"),
            "Card": (1234567890123456789, "1234567890123456789", "@"),
            "Day": (pd.Timestamp("2026-03-04"), datetime.datetime(2026, 3, 4), "yyyy-mm-dd"),
            "Seen": (
                pd.Timestamp("2026-03-04 09:30", tz="Asia/Tokyo"),
                datetime.datetime(2026, 3, 4, 9, 30),
                "yyyy-mm-dd hh:mm",
            ),
            "Founded": (datetime.date(1850, 1, 2), "1850-01-02", "@"),
            "Missing": (pd.NA, None, "General"),
        }
        save_excel(pd.DataFrame({name: [case[0]] for name, case in columns.items()}), "a.xlsx")
        sheet = sheet_of("a.xlsx")
        got = [(cell.value, cell.number_format) for cell in sheet[2]]
        self.assertEqual(got, [case[1:] for case in columns.values()])
        self.assertEqual((sheet.freeze_panes, sheet.auto_filter.ref), ("A2", "A1:J2"))
        self.assertGreater(sheet.column_dimensions["F"].width, 19)

    def test_an_index_is_written_only_if_it_holds_labels(self):
        frame = pd.DataFrame({"k": ["b", "a"], "n": [2, 1]})
        grouped = frame.groupby("k").agg({"n": ["sum"]})
        save_excel({"a/b": frame.sort_values("n"), "A:B": grouped, "none": frame[:0]}, "a.xlsx")
        book = openpyxl.load_workbook("a.xlsx")
        self.assertEqual(
            {sheet.title: next(sheet.values) for sheet in book},
            {"a-b": ("k", "n"), "A-B (2)": ("k", "n sum"), "none": ("k", "n")},
        )

    def test_formulas_are_live_and_have_stored_values(self):
        frame = pd.DataFrame({"k": ["a", "b"], "n": [3, 4], "twice": Formula("B{row}*2")})
        frame["most"] = Formula('=maxifs(B2:B3,A2:A3,A{row})&" ifs("')
        save_excel(frame, "a.xlsx", totals=["twice"])
        self.assertEqual(sheet_of("a.xlsx")["D2"].value, '=_xlfn.MAXIFS(B2:B3,A2:A3,A2)&" ifs("')
        self.assertEqual(
            list(sheet_of("a.xlsx", stored=True).values)[1:],
            [("a", 3, 6, "3 ifs("), ("b", 4, 8, "4 ifs("), ("Total", None, 14, None)],
        )
        self.assertTrue(sheet_of("a.xlsx").parent.calculation.fullCalcOnLoad)

    def test_a_doubtful_value_is_left_out(self):
        for formulas, values, note in (
            (["=1+1", "=1/0", '=1/3&""'], [2, None, None], "Sheet1!A3 is #DIV/0!"),
            (["=IFERROR(NOSUCH(1),0)", "=A2+1", "=1+1"], [None, None, 2], "NOSUCH"),
        ):
            save_excel(pd.DataFrame({"f": map(Formula, formulas)}), "a.xlsx")
            self.assertEqual([cell.value for cell in sheet_of("a.xlsx", True)["A"][1:]], values)
            self.assertIn(note, self.printed.getvalue())

    def test_bad_input_is_explained_and_leaves_no_file(self):
        frame = pd.DataFrame({"n": [1]})
        for cause, call in {
            "no column 'm'": lambda: save_excel(frame, "a.xlsx", totals=["m"]),
            "end in .xlsx": lambda: save_excel(frame, "a.xls"),
            "number format": lambda: save_excel(frame, "a.xlsx", formats={"n": "{:,.2f}"}),
            "32,767": lambda: save_excel(pd.DataFrame({"t": ["x" * 40000]}), "a.xlsx"),
            "Use save_csv": lambda: save_excel(pd.DataFrame({"n": range(2**20)}), "a.xlsx"),
            "unclosed": lambda: Formula("=SUM(A1"),
            "commas": lambda: Formula("=SUM(A1;A2)"),
            "several cells": lambda: Formula("=UNIQUE(A:A)"),
        }.items():
            with self.assertRaisesRegex(ValueError, cause):
                call()
        self.assertEqual(list(Path().iterdir()), [])

    def test_csv_defuses_formulas_but_not_numbers(self):
        texts = ["=1+1", "@x", "-1+1", "\t=1", "-5", "-1,234.50", "-", "a\r=1", "北京"]
        save_csv(pd.DataFrame({"=h": texts, "n": -2.5}), "a.csv")
        with open("a.csv", encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file))
        self.assertEqual(rows[0], ["'=h", "n"])
        defused = ["'" + text for text in texts[:4]] + texts[4:]
        self.assertEqual(rows[1:], [[text, "-2.5"] for text in defused])


def write_budget(path, macros=False):
    Image.new("RGB", (40, 40), "red").save("logo.png")
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("Budget")
        sheet.merge_range("A1:C1", "Plan", book.add_format({"bold": True}))
        sheet.write_column("A2", [10, 20], book.add_format({"num_format": "0.0 €"}))
        sheet.write_formula("A4", "=SUM(A2:A3)*Rate", None, 60)
        sheet.write_array_formula("B2:B3", "{=A2:A3*2}", None, 20)
        sheet.set_column("A:A", 30)
        sheet.conditional_format("A2:A3", {"type": "data_bar", "bar_solid": True})
        sheet.data_validation("C2", {"validate": "list", "source": ["yes", "no"]})
        sheet.add_sparkline("C3", {"range": "Budget!A2:A3"})
        sheet.write_comment("A2", "Agreed")
        sheet.insert_image("E1", "logo.png")
        sheet.insert_textbox("E4", "Draft")
        chart = book.add_chart({"type": "column"})
        chart.add_series({"values": "=Budget!$A$2:$A$3"})
        sheet.insert_chart("E12", chart)
        rates = book.add_worksheet("Rates")
        rates.write("A1", 2)
        rates.add_table(
            "C1:C3", {"name": "Fees", "columns": [{"header": "Fee"}], "data": [[1], [2]]}
        )
        rates.write_formula("A2", "=SUM(Fees[Fee])")
        rates.hide()
        overview = book.add_chart({"type": "pie"})
        overview.add_series({"values": "=Budget!$A$2:$A$3"})
        book.add_chartsheet("Overview").set_chart(overview)
        book.define_name("Rate", "=Rates!$A$1")
        if macros:
            Path("vba.bin").write_bytes(b"macros")
            book.add_vba_project("vba.bin")
            sheet.set_background("logo.png")


class EditedWorkbooks(InFolder):
    def test_an_edit_keeps_the_rest(self):
        write_budget("a.xlsx")
        with edit_workbook("a.xlsx") as book:
            sheet = book["Budget"]
            sheet["A3"] = 30
            sheet["A5"] = sheet["A4"].value
            sheet.append([Formula("=ROWS(D1:D{row})")])
            for row, text in enumerate(LOOKALIKES, 1):
                sheet.cell(row, 4, text)
            chart = LineChart()
            chart.add_data(Reference(sheet, 1, 2, 1, 3))
            sheet.add_chart(chart, "N1")

        stored = sheet_of("outputs/a.xlsx", stored=True)
        self.assertEqual([cell.value for cell in stored["A"][3:6]], [80, 80, 6])
        self.assertEqual([stored["B2"].value, stored["B3"].value], [20, 60])
        self.assertEqual(stored.parent["Rates"]["A2"].value, 3)
        self.assertEqual(len(stored.parent["Overview"]._charts), 1)
        sheet = sheet_of("outputs/a.xlsx")
        self.assert_text(sheet["D"])
        self.assertEqual(sheet["A4"].value, "=SUM(A2:A3)*Rate")
        self.assertEqual(sheet["A3"].number_format, "0.0 €")
        self.assertEqual(sheet["A2"].comment.text, "Agreed")
        self.assertEqual(str(sheet.merged_cells), "A1:C1")
        self.assertEqual(int(sheet.column_dimensions["A"].width), 30)
        self.assertEqual((len(sheet.conditional_formatting), len(sheet.data_validations)), (1, 1))
        self.assertEqual((len(sheet._charts), len(sheet._images)), (2, 1))
        self.assertEqual(sheet.parent["Rates"].sheet_state, "hidden")
        before, after = Package(Path("a.xlsx")), Package(Path("outputs/a.xlsx"))
        self.assertIn(before.parts["xl/charts/chart1.xml"], after.parts.values())
        for mark in (b"sparklineGroup", b"Draft", b"x14:dataBar", b"x14:id"):
            self.assertIn(mark, b"".join(after.parts.values()))
        self.assertNotIn("Could not be kept", self.printed.getvalue())

    def test_macros_are_kept_and_losses_are_named(self):
        write_budget("a.xlsm", macros=True)
        with edit_workbook("a.xlsm", "b.xlsm") as book:
            book["Budget"]["A2"] = 1
        with zipfile.ZipFile("b.xlsm") as archive:
            self.assertEqual(archive.read("xl/vbaProject.bin"), b"macros")
        self.assertEqual(len(sheet_of("b.xlsm")._charts), 1)
        self.assertIn("tell the person: sheet backgrounds.", self.printed.getvalue())

    def test_edits_that_would_break_references_are_refused(self):
        write_budget("a.xlsx")
        for cause, change in (
            ("Moving cells", lambda book: book["Budget"].insert_rows(2)),
            ("Moving cells", lambda book: book["Rates"].delete_cols(1)),
            ("keep that name", lambda book: setattr(book["Budget"], "title", "Plan")),
            ("keep that name", lambda book: book.remove(book["Rates"])),
        ):
            with self.assertRaisesRegex(ValueError, cause), edit_workbook("a.xlsx", "b.xlsx") as b:
                change(b)
        self.assertFalse(Path("b.xlsx").exists())

    def test_a_plain_sheet_can_be_renamed_and_shifted(self):
        save_excel(pd.DataFrame({"n": [1]}), "a.xlsx")
        with edit_workbook("a.xlsx", "b.xlsx") as book:
            book.active.title = "Counts"
            book.active.insert_rows(2)
        self.assertEqual(openpyxl.load_workbook("b.xlsx")["Counts"]["A3"].value, 1)

    def test_another_kind_of_file_is_explained(self):
        Path("a.xlsx").write_text("a,b")
        with self.assertRaisesRegex(ValueError, "not a whole"), edit_workbook("a.xlsx"):
            pass
