"""The files in DECKHAND_TEST_DATA/misread, each of which stands for a way to misread a file."""

import os
import unittest
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from table_fixtures import names

from deckhand.reader import read


class Right(NamedTuple):
    # Some of the first table's columns, by name, with all their values.
    columns: Mapping[str, Sequence[object]] = {}
    # The row count of each table that has rows.
    rows: Sequence[int] | None = None
    # Phrases that must be in the notes, must be in the text, and must be in neither.
    noted: Sequence[str] = ()
    text: Sequence[str] = ()
    absent: Sequence[str] = ()


def days(month, *numbers):
    return [date(2026, month, number) for number in numbers]


QUARTERS = {"Q1": [110, 210, 310, 410, 510], "Q2": [120, 220, 320, 420, 520]}
RIGHT = {
    "banded-rows.pdf": Right(QUARTERS),
    "boxed-body.pdf": Right(QUARTERS),
    "upright-headers.pdf": Right({"Revenue": QUARTERS["Q1"], "Cost": QUARTERS["Q2"]}),
    "superscript.pdf": Right(QUARTERS | {"Q1 flag": [None, "¹", None, None, None]}),
    "rtl-latin.pdf": Right(text=["Excel", "1250"]),
    "padded-dates.pdf": Right({"Effective": [*days(3, 25), *days(8, 29), *days(11, 16)]}),
    "fraction.docx": Right(text=["gets 1/3 of"]),
    "struck.docx": Right({"Amount": [100, 150, 300]}, text=["$~~500~~400", "~~200~~150"]),
    "struck-clause.docx": Right(text=["~~$500~~ $400", "~~The tenant pays for repairs.~~"]),
    "as-of-date.csv": Right({"Date": days(4, 27, 26, 17, 14, 13)}),
    "column-numbers.csv": Right({"Deaths": [120, 130, 110]}),
    "comment-textbox.xlsx": Right(
        {"Amount": [100, 200, 300]},
        noted=['B3 "Disputed: do not pay"', "All amounts are in thousands of euros"],
    ),
    "credit-debit.csv": Right({"Amount": [45, 60, -100, 5]}, noted=["CR were made negative"]),
    "date-order.csv": Right({"column_1": days(5, 1, 1, 2, 3)}),
    "eurostat.tsv": Right(
        {
            "2023": [5.1, 5.5, 3.1, 12.2, 7.2],
            "2024": [5.2, 5.7, None, 11.4, 8.4],
            "2024 flag": ["p", None, None, "d", None],
        }
    ),
    "first-table-lost.csv": Right({"Guest": ["Acme", "Birch", "Cedar", "Delta"]}, rows=[4, 2]),
    "fixed.csv": Right(
        {
            "ACCOUNT": [10001, 10002, 10003],
            "NAME": ["Acme Tools", "Birch Cafe", "Cedar Labs"],
            "BALANCE": [1200.5, 80, 310.25],
        }
    ),
    "format-units.xlsx": Right({"Weight": [100, 2, 300], "Weight unit": ["kg", "t", "kg"]}),
    "ga4-empty-sections.csv": Right({"Event count": [170, 140, 11]}, rows=[3]),
    "mail.eml": Right(
        {"item": ["Bolt"], "amount": [12]},
        text=["März figures", "Total is 1 200 €, see attached.", "figures.csv"],
    ),
    "one-row-no-header.csv": Right({"column_5": [20.59]}),
    "parts-at-root.xlsx": Right({"Item": ["Bolt", "Nut", "Washer"], "Amount": [100, 200, 300]}),
    "photo.heic": Right(text=["Q2 total 450"]),
    "pl-subtotal.csv": Right(
        {"Amount": [None, 8000, 2000, None, 3000, 7000, None, 1500, 2500, 3000]},
        noted=["Total Expenses | 4000", "Gross Profit | 7000", "Net Income | 3000"],
    ),
    "quote-then-tab.csv": Right({"Amount": [-1200, -80, 9500]}),
    "sap-list.txt": Right({"Amount": [1234.56, -1000, 20]}, noted=['"Amount" 254.56']),
    "sap-mhtml.xls": Right({"Material": ["Bolt", "Nut"], "Amount": [12.5, 7.25]}),
    "series-metadata.xlsx": Right({"Hours worked": list(range(2900, 2940))}),
    "stats-footnotes.csv": Right({"January 2026": [163.9, 157.6, 93.4]}),
    "struck-row.xlsx": Right({"Amount": [100, 200, 300]}, noted=["struck out", "Nut | 200"]),
    "superscript.xlsx": Right({"Amount": [100, 200, 300], "Amount flag": [None, "¹", None]}),
    "suppressed.csv": Right(
        {
            "Cases": [12, None, 40, 18, 9, 22, 31, 7, 15, 60],
            "Cases flag": [None, "<5", *[None] * 8],
        }
    ),
    "survey.sav": Right({"id": [1, 2, 3], "score": [4, 5, 3]}),
    "xml2003.xls": Right({"Item": ["Bolt", "Nut"], "Amount": [12.5, 7.25]}),
    "year-month.csv": Right({"period": ["2025.09", "2025.10", "2025.11", "2025.12", "2026.01"]}),
}


@unittest.skipUnless(os.environ.get("DECKHAND_TEST_DATA"), "DECKHAND_TEST_DATA names no folder")
class MisreadFiles(unittest.TestCase):
    def test_each_gives_its_right_values(self):
        folder = Path(os.environ["DECKHAND_TEST_DATA"], "misread")
        self.assertEqual({path.name for path in folder.iterdir()} - {"README.md"}, set(RIGHT))
        for name, right in RIGHT.items():
            with self.subTest(name):
                self.check(read(folder / name), right)

    def check(self, reading, right):
        for name, values in right.columns.items():
            table = reading.tables[0]
            position = names(table).index(name)
            self.assertEqual([row[position] for row in table.rows()], values)
        if right.rows is not None:
            self.assertEqual([t.row_count for t in reading.tables if t.row_count], right.rows)
        notes = "\n".join(reading.all_notes())
        for phrase in right.noted:
            self.assertIn(phrase, notes)
        for phrase in right.text:
            self.assertIn(phrase, reading.text)
        for phrase in right.absent:
            self.assertNotIn(phrase, f"{notes}\n{reading.text}")
