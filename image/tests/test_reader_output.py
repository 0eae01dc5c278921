"""What a model gets from load_table, and what it reads when it prints that."""

import contextlib
import io
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from table_fixtures import TableTest, as_csv
from test_kernel import Kernel

from deckhand.reader import load_file, load_table, read
from deckhand.reader.profile import profile

WITH_TOTAL = "k,v\na,1\nb,2\nTotal,3\n"


class Gaps(TableTest):
    def test_whole_numbers_with_gaps_act_as_in_pandas_and_ids_stay_exact(self):
        columns = {"score": [5, None, 2], "id": [2**60 + 1, None, 7], "n": [1, 2, 3]}
        pq.write_table(pa.table(columns), self.folder / "a.parquet")
        text = self.write(f"score,id,n\n5,{2**53 + 1},1\n,,2\n2,7,3\n")
        for frame, long in (
            (load_table(self.folder / "a.parquet"), 2**60 + 1),
            (load_table(text, types={"id": "integer"}), 2**53 + 1),
        ):
            self.assertEqual(frame[frame.score != 5].n.tolist(), [2, 3])
            self.assertEqual(frame.score.fillna(frame.score.mean()).tolist(), [5, 3.5, 2])
            self.assertEqual(frame[frame.id != 7].id.tolist(), [long, None])
            self.assertEqual(frame.merge(frame.dropna().astype(int), on="id").n_x.tolist(), [1, 3])

    def test_a_gap_among_booleans_is_not_true(self):
        frame = load_table(self.write("name,paid\na,true\nb,\nc,false\n"))
        self.assertEqual(frame[frame.paid.ne(True)].name.tolist(), ["b", "c"])


class Profiles(TableTest):
    def test_a_short_table_is_whole_and_a_longer_one_names_its_lines(self):
        def statement(count):
            text = "line,amount\n" + "".join(f"Cost {chr(65 + n)},{n * n}\n" for n in range(count))
            return profile(read(self.write(text)), "a.csv", 2000)

        self.assertRegex(statement(6), r"(?s)All the rows:.*Cost F \| 25")
        self.assertRegex(statement(20), r"(?s)'Cost T'.*First rows:")

    def test_fixed_width_records_are_sampled_like_rows(self):
        records = "".join(f"00410020260101{n:09}+\n" for n in range(350))
        path = self.write(f"LAYOUT: ACCOUNT 1-6, DATE 7-14\n{records}END 350\n", "a.dat")
        shown = profile(read(path), "a.dat", 5000)
        self.assertRegex(shown, r"(?s)24 characters.*000000003\+.*1: LAYOUT.*352: END 350")
        self.assertLess(len(shown), 400)
        prose = self.write("Each line of this is as long as the next\n" * 50, "a.txt")
        self.assertIn("Its text:", profile(read(prose), "a.txt", 5000))

    def test_categories_are_listed_only_if_all_are_known(self):
        states = ["Paid"] * 1500 + ["Cancelled"]
        columns = {"to": [f"Firm {n}" for n in range(1501)], "state": states}
        pq.write_table(pa.table(columns), self.folder / "a.parquet")
        text = self.write(as_csv([columns, *zip(*columns.values(), strict=True)]))
        for path in (text, self.folder / "a.parquet"):
            listed = re.findall("All the values.*", profile(read(path), "a", 2000))
            self.assertEqual(listed, ["All the values of 'state': 'Cancelled', 'Paid'"])
            self.assertLessEqual(len(profile(read(path), "a", 170)), 170)
        late = self.write("n,state\n" + "1,n/a\n" * 1000 + "2,Paid\n" * 3000)
        self.assertNotIn("All the values", profile(read(late), "a", 2000))


class Sources(TableTest):
    def test_a_script_still_gets_the_text_of_a_report_or_of_xml(self):
        report = "Part      Count\nBolt          1\nNut           5\nPin          12\n"
        records = "<r>" + f"<a><b>{'x' * 999}</b></a>" * 1001 + "</r>"
        for name, source in (("a.txt", report), ("a.xml", records)):
            with contextlib.redirect_stdout(io.StringIO()):
                reading = load_file(self.write(source, name))
            self.assertEqual((len(reading.tables), reading.text == source), (1, True))


class Notes(TableTest):
    def test_one_that_holds_for_several_tables_is_said_once(self):
        path = self.workbook({name: [["a", 1], ["b", 2]] for name in ("May", "June")})
        with contextlib.redirect_stdout(io.StringIO()) as out:
            (note,) = load_file(path).all_notes()
        self.assertRegex(note, "^May, June: Row 1 looks like data")
        self.assertEqual(out.getvalue(), f"[book.xlsx] {note}\n")


class Printed(TableTest):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.kernel = cls.enterClassContext(Kernel(cls.folder))

    def setUp(self):
        """The tests share the kernel's folder."""

    def test_no_note_is_printed_twice(self):
        path = self.write(WITH_TOTAL, "thread/a.csv")
        load = "df = load_table('a.csv'); df = load_table('a.csv', 0); _ = load_file('a.csv')"
        first = self.kernel.run(load)
        self.assertEqual(first.output.count("Set aside the total"), 1)
        self.assertEqual(self.kernel.run(load, notes=first.notes).output, "")
        command = [sys.executable, "-m", "deckhand.reader", "profile", path]
        profile = json.loads(subprocess.check_output(command))
        self.assertEqual(profile["notes"], first.notes)
        clipped = json.loads(subprocess.check_output([*command, "--budget", "150"]))
        self.assertEqual(clipped["notes"], [])

        # It is news to an agent that has not seen it, with other options, and after a change.
        self.assertEqual(self.kernel.run(load).output, first.output)
        changed = "df = load_table('a.csv', decimal='.')"
        self.assertEqual(self.kernel.run(changed, notes=first.notes).output, first.output)
        path.write_text(WITH_TOTAL.replace("a,", "aa,"))
        self.assertEqual(self.kernel.run(load, notes=first.notes).output, first.output)

    def test_numbers_are_printed_in_full(self):
        self.kernel.run(
            "s = pd.Series([3823702150.55, 0.00000012, 0.1 + 0.2, 51.5073509, 100 / 3])"
        )
        for code in ("s", "s.to_frame()", "s.values", "print(s.to_markdown())", "s.astype(object)"):
            with self.subTest(code):
                words = self.kernel.run(code).output.translate(dict.fromkeys(b"[],|", " ")).split()
                for figure in ("3823702150.55", "0.3", "51.5073509", "33.333333"):
                    self.assertIn(figure, words)
                self.assertIn("0.00000012", words)
        frame = "pd.DataFrame({'id': [2**60 + 1], 'x': [2.5e15], 'month': ['2025.10']})"
        cells = self.kernel.run(f"print({frame}.to_markdown(index=False))").output.split()
        self.assertEqual(cells[-6::2], [str(2**60 + 1), "2500000000000000", "2025.10"])
        self.assertNotIn("e+", self.kernel.run("s.describe()").output)
        for code in (
            "{'a': s[0]}",
            "print({'a': s[0]})",
            "import asyncio; await asyncio.sleep(0); {'a': s[0]}",
        ):
            self.assertEqual(self.kernel.run(code).output, "{'a': 3823702150.55}\n")
