"""The samples, their right values, and a base for tests that read tables."""

import csv
import io
import tempfile
import unittest
from datetime import UTC, date, datetime
from pathlib import Path

import xlsxwriter

from deckhand.reader import read

SAMPLES = Path(__file__).parent / "samples"

ORDERS = [
    ("00417", date(2026, 1, 5), "Harbour Supplies", "GB", 12, 1480.5),
    ("00418", date(2026, 1, 17), "Total SA", "FR", 3, -220.75),
    ("00419", date(2026, 2, 3), "Dune, Reed and Co", "NA", 1200, 18250.0),
    ("00420", date(2026, 2, 14), "Café Müller", "DE", 7, 96.4),
    ("00421", date(2026, 3, 4), "Harbour Supplies", "GB", 45, 3310.25),
    ("00422", date(2026, 3, 29), "Kite Works", "US", 2, -1049.99),
    ("00423", date(2026, 4, 11), "Kite Works", "US", 18, 725.1),
]
READINGS = [
    ("Quay", datetime(2026, 6, 1, 6, tzinfo=UTC), 14.2, 81, True, "fog on the water"),
    ("Quay", datetime(2026, 6, 13, 12, 30, tzinfo=UTC), 21.75, 58, True, None),
    ("Ridge", datetime(2026, 6, 14, 6, tzinfo=UTC), -1.5, 93, False, "the mast's heater failed"),
    (
        "Ridge",
        datetime(2026, 12, 2, 18, 45, 10, tzinfo=UTC),
        -12.25,
        77,
        False,
        "iced - cleared by hand",
    ),
    ("Marsh", datetime(2026, 12, 24, 23, 59, 59, tzinfo=UTC), 3.0, 99, True, "standing water"),
    ("Marsh", datetime(2026, 12, 25, 0, 10, tzinfo=UTC), 2.8, 100, True, "standing water"),
]
MEMBERS = [
    ("Ana Lima", "6011000990139424123", "+351912345678", date(1984, 7, 23), 1250, 14),
    ("Bo Chen", "6011000990139424124", "+8613800138000", date(1999, 12, 1), 980, 3),
    ("Cleo Shah", "6011000990139424125", "+919876543210", date(1971, 2, 28), 125000, 0),
    ("Dev Okafor", "6011000990139424126", "+2348031234567", date(2004, 10, 9), 2400, 41),
    ("Eva Novak", "6011000990139424127", "+420601123456", date(1990, 5, 15), 760, 8),
]
VALUES = {"orders": ORDERS, "readings": READINGS, "members": MEMBERS}


def sample(name):
    """Returns a sample's rows as text, header first."""
    return list(csv.reader((SAMPLES / f"{name}.csv").read_text("utf-8").splitlines()))


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def names(table):
    return [column.name for column in table.columns]


class TableTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, content, name="data.csv"):
        path = self.folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def workbook(self, sheets):
        with xlsxwriter.Workbook(self.folder / "book.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
        return self.folder / "book.xlsx"

    def load(self, content, name="data.csv", **options):
        """Returns the only table, and keeps all the notes in self.notes."""
        (table,) = self.load_all(content, name, **options)
        return table

    def load_all(self, content, name="data.csv", **options):
        path = content if isinstance(content, Path) else self.write(content, name)
        reading = read(path, **options)
        self.notes = "\n".join(reading.all_notes())
        for table in reading.tables:
            batches = list(table.batches())
            self.assertEqual(table.row_count, sum(map(len, batches)))
            nulls = [
                sum(b.column(i).null_count for b in batches) for i in range(len(table.columns))
            ]
            self.assertEqual([column.missing for column in table.columns], nulls)
        return reading.tables

    def column(self, values, name="value", **options):
        """Reads values as a column beside a key, and returns what they became."""
        rows = [("key", name), *((f"k{i}", value) for i, value in enumerate(values))]
        return [row[1] for row in self.load(as_csv(rows), **options).rows()]

    def assertRows(self, table, expected):
        self.assertEqual(list(table.rows()), expected)

    def assertNoted(self, *phrases):
        for phrase in phrases:
            self.assertIn(phrase, self.notes)
