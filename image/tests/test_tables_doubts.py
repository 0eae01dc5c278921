"""Tables that would give a wrong figure without a word, and the options that notes recommend."""

import contextlib
import csv
import io
import random
from datetime import date, datetime, time, timedelta

import openpyxl
from table_fixtures import TableTest, names

from deckhand.reader import ReadError, load_table
from deckhand.tables.dialect import Dialect
from deckhand.tables.regular import regular_columns

PARTS = "region,sales\nNorth,120\nSouth,80\nEast,55\n"


class Totals(TableTest):
    def test_labels_in_any_case_and_language(self):
        labels = (
            "TOTAL Sum Somme Gesamt Ergebnis Razem Ogółem Celkem Összesen Toplam Yhteensä Итого "
            "合计 計 합계 All Overall"
        )
        for label in labels.split():
            with self.subTest(label):
                self.assertEqual(self.load(f"{PARTS}{label},255\n").row_count, 3)
                self.assertNoted("agrees with the sum of 3 rows")

    def test_all_is_data_unless_it_adds_up(self):
        self.assertEqual(self.load(PARTS + "All,70\nWest,9\n").row_count, 5)
        self.assertEqual(self.notes, "")

    def test_a_total_by_another_name(self):
        self.assertEqual(self.load(PARTS + "World,268\nZambia,13\n").row_count, 5)
        self.assertNoted("perhaps a total", "World | 268")
        self.load('[{"v": 12}, {"v": 30}, {"v": 5}, {"k": "Total", "v": 47}]', "data.json")
        self.assertNoted("perhaps a total")
        self.column([1, 2, 3, 6])
        self.assertEqual(self.notes, "")

    def test_statistics_below_a_total(self):
        self.assertEqual(self.load(PARTS + "Total,255\nMean,85\nMax,120\nCount,3\n").row_count, 3)
        self.assertEqual(self.load(PARTS + "Max,120\n").row_count, 4)

    def test_a_row_worked_out_from_a_total(self):
        self.assertEqual(self.load(PARTS + "Total,255\nAfter tax,204\n").row_count, 4)
        self.assertNoted("below the last total", "After tax")

    def test_an_average_in_a_total_row_is_no_disagreement(self):
        self.load("item,count,price\nA,10,2.5\nB,30,3.5\nTotal,40,3.0\n")
        self.assertNoted('average for "price"')
        self.assertNotIn("NOT", self.notes)

    def test_total_hours(self):
        table = self.load("who,hours\nA,8:30\nB,17:45\nTotal,26:15\n")
        self.assertRows(table, [("A", time(8, 30)), ("B", time(17, 45))])


class Layout(TableTest):
    def test_a_first_row_of_unknowns_is_data(self):
        for word in ("TBD", "absent"):
            table = self.load(f"name,maths,art\nAnn,{word},{word}\n" + "Bo,3,4\n" * 9)
            self.assertEqual(table.row_count, 10)

    def test_lists_in_cells_do_not_choose_the_delimiter(self):
        for mark in "|;":
            table = self.load(f"name,tags\na,x{mark}y\nb,z{mark}w\nc,q{mark}r\n")
            self.assertEqual((names(table), table.row_count), (["name", "tags"], 3))

    def test_json_under_a_comment_or_in_a_fence(self):
        bodies = {"a.json": '[{"a": 1, "b": 2},\n{"a": 3, "b": 4}]'}
        bodies["a.jsonl"] = bodies["a.json"][1:-1].replace(",\n", "\n")
        for name, body in bodies.items():
            for content in (f"// exported today\n{body}\n", f"```json\n{body}\n```\n"):
                self.assertRows(self.load(content, name), [(1, 2), (3, 4)])
                self.assertNotIn("cut short", self.notes)

    def test_a_sheet_of_remarks_is_not_the_first_table(self):
        sheets = {"Read me": [["Exported from Shop"], ["Ask Ann"]], "Sales": [["n"], [1]]}
        self.assertEqual(
            [t.name for t in self.load_all(self.workbook(sheets))], ["Sales", "Read me"]
        )

    def test_labels_written_once(self):
        self.load("region,city,sales\nNorth,A,1\n,B,2\n,C,9\nSouth,D,4\n,E,7\n")
        self.assertNoted("ffill")

    def test_a_header_that_lacks_its_first_name(self):
        self.load("s1\ts2\nBRCA1\t51\t35\nTP53\t49\t30\nEGFR\t47\t32\n")
        self.assertNoted("one column to the right")

    def test_bulk_splitting_agrees_with_the_csv_module(self):
        chance, taken = random.Random(1), 0
        for _ in range(1000):
            cells = chance.choices(
                ["a", "é1", "", '"x,y"', '"', "\r", "\n", ","], [9, 9, 4, 1, 1, 1, 1, 1], k=6
            )
            ends = chance.choices(["\n", "\r\n"], k=3)
            text = "".join(f"{cells[2 * i]},{cells[2 * i + 1]}{ends[i]}" for i in range(3))
            if columns := regular_columns(text.encode(), Dialect(",")):
                expected = csv.reader(io.StringIO(text, newline=""), strict=True)
                found = zip(*(column.to_pylist() for column in columns), strict=True)
                self.assertEqual(
                    list(found), [tuple(row or [""] * len(columns)) for row in expected], text
                )
                taken += 1
        self.assertGreater(taken, 300)

    def test_the_first_accent_may_come_late(self):
        for codec in ("utf-8", "cp1252"):
            table = self.load(("who,n\n" + "Miller,1\n" * 30_000 + "Müller,2\n").encode(codec))
            self.assertEqual(list(table.rows())[-2:], [("Miller", 1), ("Müller", 2)])
            self.assertEqual('gives "Müller"' in self.notes, codec == "cp1252")


class Values(TableTest):
    def test_part_numbers_are_not_exponents(self):
        self.assertEqual(self.column(["12E3", "2310009E13"]), ["12E3", "2310009E13"])
        self.assertEqual(self.column(["1E3", "2.5E-1"]), [1000, 0.25])

    def test_doubts_are_said(self):
        for phrase, values in {
            "code for a missing value": ["12.5", "-9999", "13.1"],
            "rounded long numbers": ["1.23457E+17", "1.23458E+17"],
            "long values": ["1234567890123456", "12"],
            "stay as text": ["007", "008", "#N/A"],
            "lengths of time": ["8:30", "25:10"],
            "points were read as thousands marks": ["3.600.000", "1.500"],
            "day first and dates that are month first": ["13/01/2026"] * 9 + ["01/14/2026"],
            "days and months are swapped": ["2026-01-02", "13/02/2026", "14/02/2026"],
            "most later values are numbers": ["pending"] * 900 + ["7"] * 5000,
        }.items():
            with self.subTest(phrase):
                self.column(values)
                self.assertNoted(phrase)

    def test_two_digit_years_first(self):
        days = [date(2024, 1, 1) + timedelta(n) for n in range(40)]
        self.assertEqual(self.column([f"{day:%y-%m-%d}" for day in days]), days)
        self.assertNoted("ambiguous")
        self.assertEqual(self.column([f"{day:%d-%m-%y}" for day in days]), days)

    def test_iso_dates_that_do_not_exist(self):
        for good, faults in {
            "2024-02-29": ["2026-02-29", "2026-04-31", "2026-13-01", "2026-01-00", "2026-01-32"],
            "2024-02-29 23:59:59": ["2026-01-01 25:00:00", "2026-01-01 10:60:00"],
        }.items():
            for fault in faults:
                found = self.column([good] * 9 + [fault])
                self.assertEqual((str(found[0]), found[-1]), (good, None))

    def test_a_day_may_end_at_24(self):
        self.assertEqual(self.column(["2026-01-01 24:00:00"]), [datetime(2026, 1, 2)])

    def test_formats_whose_marks_are_only_text(self):
        book = openpyxl.Workbook()
        book.active.append(["share", "price"])
        book.active.append([52, 5200])
        book.active["A2"].number_format, book.active["B2"].number_format = '0"%"', "#,##0 USD"
        book.save(self.folder / "book.xlsx")
        self.assertRows(self.load(self.folder / "book.xlsx"), [(0.52, 5200)])


class Options(TableTest):
    def test_they_reach_documents_and_json_arrays(self):
        page = "<table><tr><th>d<th>v<tr><td>03/04/2026<td>1,234</table>"
        for name, content in {
            "a.html": page,
            "a.json": '[["d","v"],["03/04/2026","1,234"]]',
        }.items():
            self.assertRows(self.load(content, name), [(date(2026, 4, 3), 1234)])
            table = self.load(content, name, dayfirst=False, decimal=",", sheet=0)
            self.assertRows(table, [(date(2026, 3, 4), 1.234)])
            with self.assertRaisesRegex(ReadError, "names no column"):
                self.load(content, name, types={"x": "text"})

    def test_they_apply_to_the_sheet_that_was_picked(self):
        path = self.workbook({"Sheet": [["a"], [1]], "2026": [["x"], ["y"], ["b"], [2]]})
        self.enterContext(contextlib.redirect_stdout(io.StringIO()))
        for sheet in ("2026", 2026, 1):
            self.assertEqual(load_table(path, sheet, header_rows=[3]).to_dict("list"), {"b": [2]})
        with self.assertRaisesRegex(ReadError, "names no column"):
            load_table(path, "Sheet", types={"b": "text"}, header_rows=[3])
        with self.assertRaisesRegex(ReadError, "no sheet '2026 Q1'.*'Sheet', '2026'"):
            load_table(path, "2026 Q1")
