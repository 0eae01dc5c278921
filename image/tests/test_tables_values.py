"""How numbers, dates and codes are written."""

from datetime import UTC, date, datetime, time

import xlsxwriter
from table_fixtures import MEMBERS, ORDERS, TableTest, as_csv, sample


class Numbers(TableTest):
    def test_spellings_of_the_orders(self):
        def marks(thousands, decimal):
            return lambda n: f"{n:,.2f}".translate({44: thousands, 46: decimal})

        spellings = [
            *(marks(t, d) for t, d in (",.", ".,", " ,", "\u00a0,", "\u202f,", "'.", "’.")),
            lambda n: f"${n:,.2f}",
            lambda n: marks(".", ",")(n) + " €",
            lambda n: f"CHF {n}",
            lambda n: f"(£{-n:,.2f})" if n < 0 else f"£{n:,.2f}",
            lambda n: f"{-n}-" if n < 0 else str(n),
            lambda n: f"{abs(n)} {'DR' if n < 0 else 'CR'}",
            lambda n: str(n).replace("-", "−"),
            lambda n: f"{n:+012.2f}",
            lambda n: f"{n:.6E}",
            lambda n: str(n).translate({48 + d: 0xFF10 + d for d in range(10)}),
        ]
        header, *rows = sample("orders")
        for spell in spellings:
            for delimiter in ",;":
                with self.subTest(spell(-1049.99), delimiter=delimiter):
                    written = [[*row[:5], spell(float(row[5]))] for row in rows]
                    self.assertRows(
                        self.load(as_csv([header, *written], delimiter=delimiter)), ORDERS
                    )

    def test_indian_groups_and_percentages(self):
        self.assertEqual(self.column(["₹12,34,567", "₹1,250"]), [1234567, 1250])
        self.assertEqual(self.column(["52.00%", "1.1%", "-3 %"]), [0.52, 0.011, -0.03])

    def test_zeros_at_the_end_suggest_thousands(self):
        table = self.load("k;pay\na;52.000\nb;61.500\nc;43.250\nd;75.000\n")
        self.assertEqual(next(table.rows()), ("a", 52000))
        self.assertRows(self.load("k\tn\na\t1.530\nb\t980\n"), [("a", 1530), ("b", 980)])
        self.assertNoted("ambiguous", 'decimal="."')

    def test_a_version_is_no_decimal(self):
        self.assertEqual(self.column(["1,10", "1,9"], "version"), ["1,10", "1,9"])

    def test_ambiguous_separator(self):
        self.assertEqual(self.column(["1,234", "2,500"]), [1234, 2500])
        self.assertNoted("ambiguous", "thousands", 'decimal=","')
        self.assertEqual(self.column(["1,234", "2,500"], decimal=","), [1.234, 2.5])
        self.assertEqual(self.notes, "")

    def test_evidence_settles_a_separator(self):
        self.assertEqual(self.column(["1,234", "2,5"]), [1.234, 2.5])
        self.assertEqual(self.column(["1,234", "-0,125"]), [1.234, -0.125])
        self.assertEqual(self.column(["1.234", "1.234.567"]), [1234, 1234567])
        self.assertRows(self.load("a;b\n1.234;0,5\n2.500;1,25\n"), [(1234, 0.5), (2500, 1.25)])
        self.assertNoted("as in other columns", 'decimal="."')

    def test_round_sums_in_a_file_with_semicolons(self):
        self.assertRows(self.load("k;v\na;8.000\nb;2.500\n"), [("a", 8000), ("b", 2500)])
        self.assertRows(self.load("k;v\na;8.125\nb;2.500\n"), [("a", 8.125), ("b", 2.5)])
        self.assertNoted("ambiguous")

    def test_mixed_marks_units_and_currencies(self):
        self.assertEqual(self.column(["1.5", "2.25", "3,5"]), [1.5, 2.25, 3.5])
        self.assertNoted('"3,5" in row 4')
        self.assertEqual(self.column(["1 kg", "20 g"]), ["1 kg", "20 g"])
        self.assertNoted("mixes units")
        self.assertRows(
            self.load("k,v\na,$5\nb,€6\nc,7\n"), [("a", 5, "$"), ("b", 6, "€"), ("c", 7, None)]
        )
        self.assertNoted("mixes currencies")

    def test_codes_stay_text(self):
        for name, values in (
            ("value", ["007", "123"]),
            ("value", ["12345678901234567", "12345678901234568"]),
            ("value", ["+4915112345678", "+4915112345679"]),
            ("Phone", ["555 123 456", "555 123 457"]),
            ("version", ["1.10", "1.2"]),
            ("value", ["NA", "NA", "DE"]),
            ("value", ["40-47-84", "20-00-00"]),
            ("value", ["0x1F", "0x20"]),
            ("invoice", [*map(str, range(500, 530)), "C531"]),
        ):
            with self.subTest(values):
                self.assertEqual(self.column(values, name), values)
        self.assertEqual(self.column(['="007"', '="010"']), ["007", "010"])

    def test_markers_among_numbers(self):
        self.assertEqual(self.column(["1", "NA", "-", "#DIV/0!", ""]), [1, None, None, None, None])
        self.assertNoted('"NA"', "missing")

    def test_stray_words_are_never_silent(self):
        values = [*"123456789", "about 5"]
        self.assertEqual(self.column(values), [*range(1, 10), None])
        self.assertNoted('"about 5" in row 11', 'types={"value": "text"}')
        self.assertEqual(self.column(values, types={"value": "text"}), values)
        self.assertEqual(self.column(["1", "2", "few"]), ["1", "2", "few"])
        self.assertNoted("kept as text", 'types={"value": "number"}')
        self.assertEqual(self.column(["1", "2", "few"], types={"value": "number"}), [1, 2, None])

    def test_labels(self):
        self.assertEqual(self.column([" Café ", "Cafe\u0301", "a\u00a0b"]), ["Café", "Café", "a b"])
        self.assertEqual(self.column(["North", "north"]), ["North", "north"])
        self.assertNoted('"North" / "north"')


class Dates(TableTest):
    def test_spellings_of_the_members(self):
        header, *rows = sample("members")
        for pattern in (
            *("%d/%m/%Y", "%m/%d/%Y", "%-m/%-d/%y", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d", "%d-%b-%y"),
            *("%-d %B %Y", "%b %-d, %Y", "%A, %B %d, %Y", "%Y年%-m月%-d日", "%d%b%Y"),
        ):
            with self.subTest(pattern):
                written = [
                    [*r[:3], date.fromisoformat(r[3]).strftime(pattern), *r[4:]] for r in rows
                ]
                self.assertRows(self.load(as_csv([header, *written])), MEMBERS)

    def test_month_names_in_other_languages(self):
        written = ["4. März 2026", "4 de marzo de 2026", "4 mars 2026", "4 марта 2026"]
        self.assertEqual(self.column(written), [date(2026, 3, 4)] * 4)

    def test_ambiguous_order(self):
        self.assertEqual(self.column(["03/04/2026"]), [date(2026, 4, 3)])
        self.assertNoted("ambiguous", "day first", "dayfirst=False")
        self.assertEqual(self.column(["03/04/2026"], dayfirst=False), [date(2026, 3, 4)])
        self.assertEqual(self.column(["26/03/04"], yearfirst=True), [date(2026, 3, 4)])
        table = self.load("a,b\n03/04/2026,03/14/2026\n")
        self.assertRows(table, [(date(2026, 3, 4), date(2026, 3, 14))])
        self.assertNoted("as in other columns")

    def test_impossible_and_conflicting_dates(self):
        self.assertEqual(self.column(["2026-02-28"] * 5 + ["2026-02-30"])[-1], None)
        self.assertNoted('"2026-02-30" in row 7')
        mixed = ["13/01/2026", "01/13/2026"]
        self.assertEqual(self.column(mixed), mixed)
        self.assertNoted("kept as text")

    def test_times_and_zones(self):
        written = [
            "2026-01-05T10:00:00+05:30",
            "2026-01-04 23:30 EST",
            "Mon, 05 Jan 2026 04:30:00 GMT",
        ]
        self.assertEqual(self.column(written), [datetime(2026, 1, 5, 4, 30, tzinfo=UTC)] * 3)
        self.assertNoted("UTC")
        self.assertEqual(
            self.column(["1/13/2026 12:05:01.25 AM"]), [datetime(2026, 1, 13, 0, 5, 1, 250000)]
        )
        self.assertEqual(self.column(["1:30 PM", "09:15:07"]), [time(13, 30), time(9, 15, 7)])
        self.assertEqual(self.column(["37:30", "8:00"]), ["37:30", "8:00"])

    def test_dates_as_numbers(self):
        self.assertEqual(self.column(["20260105"], "date"), [date(2026, 1, 5)])
        self.assertEqual(self.column(["20260105"], "sales"), [20260105])

    def test_a_spreadsheets_day_numbers(self):
        day = date(2026, 1, 5)
        self.assertEqual(self.column(["46027"], "Due Date"), [day])
        self.assertNoted("day numbers", 'types={"Due Date": "number"}')
        self.assertEqual(self.column(["46027,5"], "created_at"), [datetime(2026, 1, 5, 12)])
        self.assertEqual(self.column(["2026-01-05", "46027"]), [day, day])
        # 24111 is the same day in SAS.
        for name, days in (("hired", 46027), ("Sales to date", 46027), ("date", 24111)):
            self.assertEqual(self.column([days], name), [days])
            self.assertNoted("look like Excel's day numbers")
        self.assertEqual((self.column(["46027"], "salary"), self.notes), ([46027], ""))
        with xlsxwriter.Workbook(self.folder / "mac.xlsx", {"date_1904": True}) as book:
            book.add_worksheet().write_column(0, 0, ["date", 46027 - 1462])
        self.assertRows(self.load(self.folder / "mac.xlsx"), [(day,)])
        self.assertEqual(self.column(["46027"], types={"value": "date"}), [day])
