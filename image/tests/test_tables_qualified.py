"""Values that say more than their digits, each beside ordinary ones that look much the same."""

from datetime import date, time, timedelta

from table_fixtures import TableTest, as_csv, names


class Flags(TableTest):
    def flagged(self, values, name="value"):
        table = self.load(as_csv([("key", name), *((f"k{i}", v) for i, v in enumerate(values))]))
        return [row[1:] for row in table.rows()]

    def test_flags_and_footnote_marks_get_a_column(self):
        for flag in (" p", " ep", "¹", "²³", " ᵃ", "**", "†", "[2]", " (r)"):
            with self.subTest(flag):
                self.assertEqual(
                    self.flagged([f"1,210.5{flag}", "7"]), [(1210.5, flag.strip()), (7, None)]
                )
                self.assertNoted("flag column")
        self.assertEqual(self.flagged(["52%¹", "25%²"]), [(0.52, "¹"), (0.25, "²")])

    def test_a_column_that_is_all_flagged_goes_by_its_neighbours(self):
        table = self.load("land;2024;2025\nAT;4,5 b;5,5 p\nBE;3,5;6,5 p\nCY;2,5;: c\n")
        self.assertEqual([r[3:] for r in table.rows()], [(5.5, "p"), (6.5, "p"), (None, ": c")])

    def test_units_powers_and_codes_are_no_flags(self):
        for name, values in (
            ("term", ["30 d", "45 d", "60 d"]),
            ("value", ["1.2 b", "300 m", "40 m"]),
            ("value", ["10³", "10⁶", "2⁸"]),
            ("area", ["5 km²", "7 km²"]),
            ("house", ["12", "14 b", "3 a", "9", "7 c", "8"]),
            ("house no", ["12", "14 b", "9"]),
            ("stars", ["4*", "5*"]),
            ("age", ["<18", "18-64", ">64"]),
        ):
            with self.subTest(values):
                self.assertEqual(self.flagged(values, name), [(value,) for value in values])
        self.assertEqual(self.flagged(["5 m²", "7 m²"]), [(5,), (7,)])
        self.assertEqual(self.flagged(["25³", "10³", "4"]), [(25, "³"), (None, "10³"), (4, None)])
        self.assertEqual(
            names(self.load("dose,1 d,7 d\nlow,3,4\nhigh,5,6\n")), ["dose", "1 d", "7 d"]
        )

    def test_bounds_are_kept(self):
        table = self.load("ward,men,women\nA,<5,≤ 10\nB,12,14\nC,30,fewer than 3\nD,8,9\n")
        self.assertEqual(next(table.rows()), ("A", None, "<5", None, "≤ 10"))
        self.assertNoted("leave those rows out")
        self.assertEqual(self.column(["<0.01", "<0.01", "0.5"]), [None, None, 0.5])

    def test_a_date_as_of_another(self):
        self.assertEqual(
            self.flagged(["02/20/2026 as of 02/19/2026", "02/23/2026"]),
            [(date(2026, 2, 20), "as of 02/19/2026"), (date(2026, 2, 23), None)],
        )

    def test_credits_have_the_other_sign(self):
        for written, values in (
            (["20.50", "1,300.00CR", "4.00"], [20.5, -1300, 4]),
            (["-20.50", "300.00 CR"], [-20.5, 300]),
            (["20.50 DR", "300.00 CR", "4.00"], [-20.5, 300, 4]),
            (["20.50 CR", "0.00", "300.00 CR"], [20.5, 0, 300]),
        ):
            self.assertEqual(self.column(written), values)

    def test_cr_may_be_crore(self):
        for written in (["120 Cr", "8,50,000"], ["-20.50", "300.00 Cr"], ["₹1.2 CR", "₹90,000"]):
            self.assertEqual(self.column(written), written)
            self.assertNoted("a credit or crore", 'types={"value": "number"}')
        self.assertEqual(self.column(["120 Cr", "85"], types={"value": "number"}), [-120, 85])
        table = self.load("amount,balance\n85,85 Dr\n120 Cr,35 Cr\n")
        self.assertRows(table, [(85, -85), (-120, 35)])
        table = self.load("firm,sales\na,₹120 Cr\nb,₹85 Cr\n")
        self.assertEqual((next(table.rows()), table.columns[1].unit), (("a", 120), "₹ Cr"))
        self.assertNoted("units of 10,000,000")

    def test_words_for_nothing_are_counted_among_text(self):
        self.assertEqual(
            self.column(["None", "red", "N/A", "None"]), ["None", "red", "N/A", "None"]
        )
        self.assertNoted('2 "None" and 1 "N/A" in "value"')
        self.column(["red", "blue"] * 2000 + ["NULL", "Nan", "NA"])
        self.assertNoted('1 "NULL" and 1 "NA" in')
        self.column(["DE", "NA", "FR"])
        self.assertEqual(self.notes, "")


class Periods(TableTest):
    def test_months_keep_their_zero(self):
        self.assertEqual(self.column(["2024.9", "2024.10"], "Month"), ["2024.9", "2024.10"])
        months = ["-", *(f"2024.{month:02}" for month in range(7, 13))]
        self.assertEqual(self.column(months), months)
        book = self.workbook({"S": [["period", "n"], [2024.09, 1], [2024.1, 2]]})
        self.assertRows(self.load(book), [("2024.09", 1), ("2024.10", 2)])

    def test_months_that_a_spreadsheet_wrote_as_numbers(self):
        for written in (
            ["2024.09", "2024.1"],
            ["2,024.09", "2,024.10"],
            ["2.024,09", "2.024,10"],
            ["2.02409E+03", "2.02410E+03"],
        ):
            self.assertEqual(self.column(written, "period"), ["2024.09", "2024.10"])
        with_strays = ["2024.09", "2024.10", "#REF!", "2024.11", "soon"]
        self.assertEqual(self.column(with_strays, "period"), with_strays)
        self.assertEqual(self.column(["2024.1", "2024.11"], "period"), ["2024.1", "2024.11"])

    def test_nobody_is_born_in_the_future(self):
        written = ["23/07/48", "01/12/05"]
        self.assertEqual(self.column(written, "DOB"), [date(1948, 7, 23), date(2005, 12, 1)])
        self.assertEqual(self.column(written, "matures")[0], date(2048, 7, 23))

    def test_prices_and_decimal_years_stay_numbers(self):
        self.assertEqual(self.column(["2024.10", "2019.05"], "gold"), [2024.1, 2019.05])
        self.assertEqual(self.column(["2024.10", "2024.25"], "period"), [2024.1, 2024.25])
        self.assertEqual(self.column(["2024.1", "2024.2"], "period"), [2024.1, 2024.2])

    def test_the_run_of_dates_suggests_their_order(self):
        for pattern in ("%m/%d/%Y", "%d/%m/%Y"):
            for days in (
                [(7, 2), (7, 3), (7, 3), (7, 9)],
                [(9, 4), (8, 11), (8, 2), (6, 7)],
                [(month, 1) for month in range(1, 13)],
            ):
                with self.subTest(pattern, days=days):
                    dates = [date(2026, *day) for day in days]
                    self.assertEqual(self.column([d.strftime(pattern) for d in dates]), dates)
                    self.assertNoted("ambiguous")

    def test_a_monthly_payment_is_no_run_of_days(self):
        self.assertEqual(
            self.column(["07/01/2026", "07/02/2026", "07/03/2026"]),
            [date(2026, month, 7) for month in (1, 2, 3)],
        )


class LengthsOfTime(TableTest):
    def seconds(self, values, name="value", **options):
        return [value / timedelta(seconds=1) for value in self.column(values, name, **options)]

    def test_lap_times_are_minutes(self):
        self.assertEqual(self.seconds(["11:46", "9:05"], "Lap time"), [706, 545])
        self.assertNoted("minutes and seconds", "minutesfirst=False")
        self.assertRows(self.load("Lap,Time\n1,11:46\n"), [(1, timedelta(seconds=706))])
        self.assertEqual(self.seconds(["58:12", "1:02:33"], "Result"), [3492, 3753])
        self.assertEqual(self.seconds(["1:23.456", "1:24.5"]), [83.456, 84.5])
        self.assertEqual(self.notes, "")

    def test_hours(self):
        self.assertEqual(self.seconds(["37:30", "-1:15"], "Hours"), [135_000, -4500])
        self.assertEqual(self.seconds(["120:00:05", "0:00:30"]), [432_005, 30])

    def test_where_it_could_be_either_that_is_said(self):
        self.assertEqual(self.column(["11:46"], "Time"), [time(11, 46)])
        self.assertNoted("could be lengths of time", "minutesfirst=True")
        self.assertEqual(self.column(["11:46"], "Duration"), ["11:46"])
        self.assertNoted("minutesfirst=True")
        self.assertEqual(self.seconds(["11:46"], "Time", minutesfirst=True), [706])
        self.assertEqual(self.seconds(["11:46"], "Duration", minutesfirst=False), [42_360])
        self.assertEqual(self.notes, "")

    def test_times_of_day_get_no_note(self):
        for name, value in (("Lap start", "11:46"), ("Time", "11:46 AM"), ("Time", "11:46:00")):
            self.assertEqual((self.column([value], name), self.notes), ([time(11, 46)], ""))
        self.load("Date,Time,n\n2026-01-05,09:15,1\n")
        self.assertEqual(self.notes, "")
