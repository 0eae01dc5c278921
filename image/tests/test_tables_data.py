"""JSON, JSON Lines, Parquet and SQLite, and other projects' test files."""

import json
import os
import sqlite3
import unittest
from contextlib import closing
from decimal import Decimal
from pathlib import Path
from unittest import mock

import pyarrow as pa
import pyarrow.parquet as pq
from table_fixtures import ORDERS, VALUES, TableTest, names, sample

from deckhand import tables
from deckhand.reader import ReadError, read

HEADER = sample("orders")[0]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ORDERS]


def dumps(value):
    return json.dumps(value, default=str)


class Json(TableTest):
    def test_shapes(self):
        for name, values in VALUES.items():
            header = sample(name)[0]
            records = [dict(zip(header, row, strict=True)) for row in values]
            columns = dict(zip(header, zip(*values, strict=True), strict=True))
            for document in (
                records,
                columns,
                {key: dict(enumerate(column)) for key, column in columns.items()},
                [header, *values],
                {"columns": header, "data": values},
                {"result": {"items": records}},
            ):
                with self.subTest(dumps(document)[:60]):
                    table = self.load(dumps(document), "data.json")
                    self.assertEqual((names(table), self.notes), (header, ""))
                    self.assertRows(table, values)

    def test_nesting_and_what_lies_beside(self):
        document = {"page": 2, "rows": [{"a": {"b": 1.234}, "tags": ["x"]}, {"c": "Total"}]}
        table = self.load(dumps(document), "data.json")
        self.assertEqual(names(table), ["a.b", "tags", "c"])
        self.assertRows(table, [(1.234, '["x"]', None), (None, None, "Total")])
        self.assertNoted('page = "2"')

    def test_other_json_is_text(self):
        reading = read(self.write('{"debug": true}', "settings.json"))
        self.assertEqual((reading.tables, reading.text), ([], '{"debug": true}'))

    def test_streamed_list(self):
        self.enterContext(mock.patch("deckhand.files.decoding.BLOCK_BYTES", 50))
        self.enterContext(mock.patch("deckhand.tables.records._STREAM_FROM_BYTES", 400))
        self.assertRows(self.load(dumps(RECORDS), "data.json"), ORDERS)
        with self.assertRaisesRegex(ReadError, "cut short, after record 6"):
            tables.read(self.write(dumps(RECORDS)[:-20]), "json")

    def test_truncated(self):
        with self.assertRaisesRegex(ReadError, "cut short"):
            tables.read(self.write(dumps(RECORDS)[:-20]), "json")

    def test_lines(self):
        content = "\n".join(map(dumps, RECORDS))
        self.assertRows(self.load(content, "data.jsonl"), ORDERS)
        self.assertRows(self.load(content[:-20], "data.jsonl"), ORDERS[:-1])
        self.assertNoted("line 7", "cut short")


class Parquet(TableTest):
    def test_own_types(self):
        path = self.folder / "data.parquet"
        pq.write_table(pa.Table.from_pylist(RECORDS), path)
        self.assertRows(self.load(path), ORDERS)
        self.assertEqual(next(self.load(path, types={"order_id": "integer"}).rows())[0], 417)
        with self.assertRaisesRegex(ReadError, "cut short"):
            tables.read(self.write(path.read_bytes()[:-30]), "parquet")

    def test_whole_decimals_lose_no_digit(self):
        path, wide = self.folder / "data.parquet", pa.decimal128(38, 0)
        columns = {
            "id": pa.array([1, 2**60 + 1], wide),
            "s": pa.array([{"x": 1}, {"x": 2**70 + 1}], pa.struct({"x": wide})),
        }
        pq.write_table(pa.table(columns), path, row_group_size=1)
        self.assertRows(self.load(path), [(1, "1"), (2**60 + 1, str(2**70 + 1))])
        self.assertNoted('lose no digit: "s.x"')
        self.assertEqual(next(self.load(path, types={"s.x": "number"}).rows()), (1, 1.0))

    def test_richer_types(self):
        path = self.folder / "data.parquet"
        columns = {
            "d": [Decimal("1.10")],
            "s": [{"x": 1}],
            "l": [[1, 2]],
            "f": [float("nan")],
            "c": pa.array(["a"]).dictionary_encode(),
        }
        pq.write_table(pa.table(columns), path)
        self.assertRows(self.load(path), [(1.1, 1, "[1, 2]", None, "a")])


class Sqlite(TableTest):
    def test_every_table_untouched(self):
        path = self.folder / "my shop?.db"
        with closing(sqlite3.connect(path)) as database, database:
            database.execute("PRAGMA journal_mode=WAL")
            database.execute(f'CREATE TABLE "my ""orders""" ({", ".join(HEADER)})')
            rows = [(r[0], str(r[1]), *r[2:]) for r in ORDERS]
            database.executemany('INSERT INTO "my ""orders""" VALUES (?, ?, ?, ?, ?, ?)', rows)
            database.execute("CREATE TABLE virtual_machines (a)")
            database.execute("CREATE VIEW summary AS SELECT 1")
        before = path.read_bytes()
        orders, empty = self.load_all(path)
        self.assertRows(orders, ORDERS)
        self.assertEqual((names(empty), empty.row_count), (["a"], 0))
        self.assertNoted("summary")
        self.assertEqual((list(self.folder.iterdir()), path.read_bytes()), ([path], before))
        with self.assertRaisesRegex(ReadError, "cut short"):
            tables.read(self.write(before[:5000]), "sqlite")


@unittest.skipUnless(os.environ.get("DECKHAND_TEST_DATA"), "DECKHAND_TEST_DATA names no folder")
class PublicFiles(TableTest):
    def check(self, table, header, rows):
        """Sources give some numbers as text, and an empty cell as ""."""
        if header:
            self.assertEqual(names(table), header)
        self.assertEqual(table.row_count, len(rows))
        for found, expected in zip(table.rows(), rows, strict=True):
            for value, wanted in zip(found, expected, strict=True):
                if isinstance(wanted, str) and wanted.endswith("%"):
                    wanted = float(Decimal(wanted[:-1]) / 100)
                elif isinstance(wanted, str):
                    value = "" if value is None else str(value)
                self.assertEqual(value, wanted)

    def files(self, source):
        folder = Path(os.environ["DECKHAND_TEST_DATA"], "tables", source)
        paths = [p for p in sorted(folder.iterdir()) if p.suffix in (".csv", ".xls", ".xlsx")]
        self.assertTrue(paths)
        return paths

    def test_csv_spectrum(self):
        for path in self.files("csv-spectrum"):
            with self.subTest(path.name):
                records = json.loads(path.with_suffix(".expected.json").read_bytes())
                self.check(self.load(path), list(records[0]), [list(r.values()) for r in records])

    def test_frictionless(self):
        for path in self.files("frictionless"):
            with self.subTest(path.name):
                case = json.loads(path.with_name("expected.json").read_bytes())[path.name]
                table = self.load(path, **case.get("options", {}))
                self.check(table, case.get("header"), case["rows"])
