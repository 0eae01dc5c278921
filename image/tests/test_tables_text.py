"""Delimited text: encodings, separators, faults and layout."""

import csv
import subprocess
import sys
from datetime import date
from unittest import mock

from table_fixtures import ORDERS, SAMPLES, VALUES, TableTest, as_csv, names, sample

from deckhand.reader import ReadError
from deckhand.tables.assemble import from_rows
from deckhand.tables.gaps import MISSING
from deckhand.tables.options import Options


class Encodings(TableTest):
    def test_unicode_forms(self):
        for codec in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"):
            for name, values in VALUES.items():
                with self.subTest(codec=codec, sample=name):
                    table = self.load(as_csv(sample(name)).encode(codec))
                    self.assertEqual(names(table), sample(name)[0])
                    self.assertRows(table, values)
                    self.assertEqual(f"read as {codec}" in self.notes, codec != "utf-8-sig")

    def test_code_pages_from_a_word_or_two(self):
        words = {
            "cp1252": ["Café Müller", "São João", "Größe", "l’été"],
            "cp1250": ["Łódź", "Dvořák", "Győr", "Kraków Śródmieście", "Příbram"],
            "cp1251": ["Москва", "Иван Петров", "ООО Ромашка"],
            "cp1253": ["Αθήνα Θεσσαλονίκη"],
            "cp1254": ["Şişli İstanbul Iğdır"],
            "gbk": ["北京", "张三", "上海市浦东新区", "销售额", "苹果"],
            "shift_jis": ["東京", "山田太郎", "さくら", "カメラ", "株式会社"],
            "cp949": ["서울 김민수"],
            "big5": ["台北市中正區"],
        }
        for codec, texts in words.items():
            for text in texts:
                with self.subTest(codec=codec, text=text):
                    self.assertRows(self.load(f"id,name\n1,{text}\n".encode(codec)), [(1, text)])
                    self.assertNoted("was read as", 'encoding="')

    def test_where_one_word_misleads_the_note_shows_it_and_the_option_corrects_it(self):
        words = {"£5": "cp1252", "España": "cp1252", "Århus": "cp1252", "Київ": "cp1251"}
        for word, codec in words.items():
            with self.subTest(word):
                content = f"id,name\n1,{word} x\n".encode(codec)
                ((_, as_read),) = self.load(content).rows()
                self.assertNoted(f'gives "{as_read.rstrip("5 x")}"', 'encoding="')
                self.assertRows(self.load(content, encoding=codec), [(1, f"{word} x")])
                self.assertEqual(self.notes, "")

    def test_first_odd_byte_deep_in_the_file(self):
        table = self.load(("n,city\n" + "1,Oslo\n" * 400_000 + "2,Москва\n").encode("cp1251"))
        self.assertEqual(list(table.batches())[-1]["city"][-1].as_py(), "Москва")
        self.assertNoted('read as cp1251, which gives "Москва"')

    def test_first_odd_byte_deep_in_one_long_line(self):
        content = "[" + '{"city": "Oslo"},' * 20_000 + '{"city": "Москва"},' * 20 + "{}]"
        table = self.load(content.encode("cp1251"), "a.json")
        self.assertEqual(list(table.rows())[20_000], ("Москва",))
        self.assertNoted("cp1251")

    def test_bytes_that_do_not_decode_are_an_error(self):
        utf8 = ("name\n" + "Zoë\n" * 50_000).encode()
        for content, cause in {
            utf8 + "Renée\n".encode("cp1252"): f"not valid utf-8 text at byte {len(utf8) + 4:,}",
            utf8[:-2]: "middle of a character",
            "José\nZoë".encode()[:-1]: "middle of a character",
            "name\nZoë\n".encode("utf-16")[:-1]: "middle of a character",
        }.items():
            for name in ("a.csv", "a.md"):
                with self.subTest(cause, name=name), self.assertRaisesRegex(ReadError, cause):
                    self.load(content, name)

    def test_utf8_does_not_wait_for_chardet(self):
        with mock.patch.dict(sys.modules, chardet=None):
            self.assertEqual(self.load("name\n" + "名字\n" * 50_000).row_count, 50_000)
        self.assertEqual(self.notes, "")

    def test_wrong_or_unknown_encoding(self):
        for encoding, cause in (("utf-8", "not valid utf-8"), ("klingon", "not a known")):
            with self.assertRaisesRegex(ReadError, cause):
                self.load("a,b\né,1\n".encode("cp1252"), encoding=encoding)


class Separators(TableTest):
    def test_clean_samples_get_no_notes(self):
        for name, values in VALUES.items():
            self.assertRows(self.load(SAMPLES / f"{name}.csv"), values)
            self.assertEqual(self.notes, "")

    def test_dialects(self):
        dialects = [{"delimiter": d} for d in ";\t|"] + [{"quoting": csv.QUOTE_ALL}]
        dialects += [{"lineterminator": end} for end in ("\n", "\r")]
        for dialect in dialects:
            for name, values in VALUES.items():
                with self.subTest(dialect=dialect, sample=name):
                    self.assertRows(self.load(as_csv(sample(name), **dialect)), values)
                    self.assertEqual(self.notes, "")

    def test_sep_line_counts_as_a_row(self):
        table = self.load("sep=^\na^b\nx^1\n\ny^2\n")
        self.assertRows(table, [("x", 1), ("y", 2)])
        self.assertNoted("row 4")

    def test_one_column_with_commas_in_it(self):
        self.assertRows(self.load("amount\n1,5\n2,25\n3\n"), [(1.5,), (2.25,), (3,)])
        self.assertRows(self.load("name\nLee, Ann\nDo, Cy\n"), [("Lee, Ann",), ("Do, Cy",)])

    def test_an_empty_line_in_one_column_is_a_missing_value(self):
        for text, values in {
            'n\n1\n""\n3\n': [1, None, 3],
            "n\n\n1\n\n\n3\n\n \n": [None, 1, None, None, 3],
            'n\r\n1\r\n2\r\n\r\n""\r\n\r\n': [1, 2, None, None],
            'n\n""\n""': [None, None],
            "name\nAl\n\nBo\n": ["Al", None, "Bo"],
        }.items():
            table = self.load(text)
            self.assertRows(table, [(value,) for value in values])
            counts = table.row_count, table.columns[0].missing, self.notes
            self.assertEqual(counts, (len(values), values.count(None), MISSING), text)

    def test_one_column_that_is_double_spaced(self):
        self.assertRows(self.load('n\r\r\n1\r\r\n""\r\r\n3\r\r\n'), [(1,), (None,), (3,)])
        self.assertNoted("Every other row is blank")

    def test_ragged_rows_lose_nothing(self):
        table = self.load("a,b\nx,1\ny,2,extra\nz,3\nw")
        self.assertRows(
            table, [("x", 1, None), ("y", 2, "extra"), ("z", 3, None), ("w", None, None)]
        )
        self.assertNoted("more than 2 fields in row 3", "last row (5)", "cut short")

    def test_overlong_first_row_is_no_header(self):
        table = self.load("name,n\nLee, Ann,1\nBo,2\nCy,3\nDi,4\n")
        self.assertEqual((names(table)[:2], table.row_count), (["name", "n"], 4))

    def test_unclosed_quote_swallows_nothing(self):
        table = self.load('a,b,c\n1,"open,3\n2,y,4\n')
        self.assertRows(table, [(1, '"open', 3), (2, "y", 4)])
        self.assertNoted("never closes in row 2", "cut short")

    def test_stray_quotes(self):
        table = self.load('a,b\n5" pipe,1\n"say "hi", twice",2\n"open,3\n"shut",4\n')
        self.assertEqual([row[1] for row in table.rows()][::3], [1, 4])
        self.assertEqual(table.row_count, 4)
        self.assertNoted("out of place in rows 3, 4")

    def test_block_size_changes_nothing(self):
        rows = [
            ["id", "text", "amount"],
            *([i, f"line\n{i}" if i % 50 else "x", f"{i},5"] for i in range(1, 400)),
        ]
        content = (
            "Report\n\n" + as_csv([*rows, ["Total", "", "79999,5"]], delimiter=";") + "Source: me\n"
        )
        expected = [(i, f"line\n{i}" if i % 50 else "x", i + 0.5) for i in range(1, 400)]
        self.assertRows(self.load(content), expected)
        notes = self.notes
        self.assertNoted("agrees with the sum of 399 rows")
        with mock.patch("deckhand.files.decoding.BLOCK_BYTES", 333):
            self.assertRows(self.load(content), expected)
        self.assertEqual(self.notes, notes)

    def test_types_cover_the_last_row_of_a_long_file(self):
        table = self.load("a,b,c\n" + "1,2,01/02/2026\n" * 300_000 + "1.5,oops,01/13/2026\n")
        self.assertEqual([c.type for c in table.columns], ["number", "integer", "date"])
        self.assertEqual(next(table.rows()), (1.0, 2, date(2026, 1, 2)))
        self.assertNoted('"oops" in row 300002')

    def test_a_profile_does_not_wait_for_pandas(self):
        code = "import sys; from deckhand.reader import read; list(read(sys.argv[1]).tables[0].rows()); sys.exit('pandas' in sys.modules)"
        subprocess.run([sys.executable, "-c", code, SAMPLES / "orders.csv"], check=True)


class Layout(TableTest):
    def test_report_around_each_sample(self):
        for name, values in VALUES.items():
            header, *rows = sample(name)
            report = [
                ["Quarterly report"],
                ["Printed:", "2026-05-01"],
                [],
                header,
                *rows[:2],
                [],
                header,
            ]
            report += [*rows[2:], [], ["Source: our books"]]
            for indent in ([], ["", ""]):
                with self.subTest(sample=name, indent=indent):
                    table = self.load(as_csv([indent + row for row in report]))
                    self.assertEqual(names(table), header)
                    self.assertRows(table, values)
                    self.assertNoted(
                        'row 1 "Quarterly report"',
                        "repeated",
                        "row 8",
                        "blank: row 7",
                        "Source: our books",
                    )

    def test_total_is_checked(self):
        for label in ("Total", "Grand total:", "Summe", "合计", ""):
            with self.subTest(label):
                table = self.load(
                    as_csv([*sample("orders"), [label, "", "", "", "1287", "22591.51"]])
                )
                self.assertRows(table, ORDERS)
                self.assertNoted("total in row 9", "agrees with the sum of 7 rows", "22591.51")

    def test_wrong_total(self):
        self.assertRows(self.load("k,v\na,1\nb,2\nTotal,4\n"), [("a", 1), ("b", 2)])
        self.assertNoted('NOT agree for "v" 4 (the rows add up to 3)')

    def test_subtotals(self):
        content = "region,rep,sales\nEast,a,10\nEast,b,20\nEast Total,,30\nWest,c,5\nSubtotal,,5\nTotal,,35\n"
        self.assertRows(
            self.load(content), [("East", "a", 10), ("East", "b", 20), ("West", "c", 5)]
        )
        self.assertNoted("total in row 7", "row 4", "row 6")
        self.assertEqual(self.load(content, keep_rows=True).row_count, 6)

    def test_totals_above_their_parts(self):
        table = self.load(
            "land,sex,n\nFR,Total,67\nFR,M,32\nFR,F,35\nDE,Total,83\nDE,M,41\nDE,F,42\n"
        )
        self.assertEqual([row[2] for row in table.rows()], [32, 35, 41, 42])

    def test_real_rows_that_look_like_totals(self):
        for last in ("Total SA,30", "Total Recall,25", "Totally Tea,30", "Sum Ting,9"):
            self.assertEqual(self.load(f"name,v\nShell,10\nBP,20\n{last}\n").row_count, 3)
        self.assertEqual(
            self.load("name,land,v\nShell,UK,10\nBP,UK,20\nTotal,FR,25\n").row_count, 3
        )
        self.assertNoted("Kept as data", "row 4")

    def test_sparse_last_row_is_data(self):
        self.assertEqual(self.load("name,score,city\nann,1,x\nbob,2,y\ncy,,\n").row_count, 3)

    def test_no_header(self):
        self.assertRows(self.load(as_csv(sample("orders")[1:])), ORDERS)
        self.assertNoted("header=True")
        self.assertEqual(names(self.load("1,2\n3,4\n", header=True)), ["1", "2"])
        self.assertEqual(self.load("a,b\nc,d\n", header=False).row_count, 2)

    def test_years_as_names(self):
        table = self.load("land,2023,2024\nA,1500,1600\nB,2000,2100\n")
        self.assertEqual(names(table), ["land", "2023", "2024"])

    def test_repeated_and_blank_names(self):
        self.assertEqual(names(self.load("a,a,,a_2\n1,2,3,4\n")), ["a", "a_3", "column_3", "a_2"])
        self.assertNoted("a_3", "column_3")

    def test_two_row_header(self):
        table = self.load(",2025,,2026,\nRegion,Q1,Q2,Q1,Q2\nN,1,2,3,4\nS,5,6,7,8\n")
        self.assertEqual(names(table), ["Region", "2025 Q1", "2025 Q2", "2026 Q1", "2026 Q2"])
        self.assertEqual(table.row_count, 2)

    def test_units_and_question_rows(self):
        table = self.load("item,weight\n,kg\na,1.5\nb,2\n")
        self.assertEqual((table.row_count, table.columns[1].unit), (2, "kg"))
        table = self.load(
            "Start,Q1,Q2\nStart date,How old?,Why?\n2026-01-01,34,x\n2026-01-02,35,y\n"
        )
        self.assertEqual([row[1] for row in table.rows()], [34, 35])
        self.assertNoted("How old?")

    def test_printed_report(self):
        rule = "-" * 20
        table = self.load(
            f"Report\n{rule}\n|Doc |Amount   |\n{rule}\n|0001|1.234,50-|\n|0002|   10,00 |\n{rule}\n"
        )
        self.assertRows(table, [("0001", -1234.5), ("0002", 10)])

    def test_two_tables(self):
        first, second = self.load_all("a,b\nx,1\ny,2\n\nPeople\n" + as_csv(sample("orders")))
        self.assertRows(first, [("x", 1), ("y", 2)])
        self.assertRows(second, ORDERS)

    def test_units_under_one_name_or_none_under_several(self):
        self.assertRows(self.load("amount\n$\n12.5\n80\n"), [(12.5,), (80,)])
        table = self.load("day,n\n,-\n2026-01-05,3\n")
        self.assertRows(table, [(date(2026, 1, 5), 3)])
        self.assertNoted("describing the columns: row 2")

    def test_years_with_nothing_below_are_a_header(self):
        table = self.load("Country,2021,2022,2023\n")
        self.assertEqual((names(table), table.row_count), (["Country", "2021", "2022", "2023"], 0))

    def test_notes_are_bounded(self):
        self.load("k,v\n" + "a,1\nb,2\nTotal,3\n\nk,v\nc,4,5\nTotal,4\n" * 500)
        self.assertLess(len(self.notes), 1500)

    def test_grid_from_a_document(self):
        (table,) = from_rows(
            "t", [["Item", "Cost"], ["a", "$1,200.50"], ["b", None], ["c", 3]], Options()
        )
        self.assertRows(table, [("a", 1200.5), ("b", None), ("c", 3)])
        self.assertEqual(from_rows("t", [[], [""]], Options()), [])

    def test_bad_options(self):
        cases = [
            ({"skiprows": 1}, "no option 'skiprows'.*header_rows"),
            ({"header": 2}, "header_rows"),
            ({"decimal": "x"}, "decimal takes"),
            ({"types": {"b": "float"}}, "integer, number"),
            ({"types": {"z": "text"}}, 'no column: "z"'),
            ({"header_rows": [9]}, "no row"),
            ({"sheet": "x"}, "no sheet"),
        ]
        for options, cause in cases:
            with self.subTest(options), self.assertRaisesRegex(ReadError, cause):
                self.load("a,b\n1,2\n", **options)
