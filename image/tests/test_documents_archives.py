import contextlib
import gzip
import io
import random
import tarfile
import warnings
from unittest import mock

from document_fixtures import FileTest, with_directory_field, zipped

from deckhand.documents import unpack
from deckhand.files import limits
from deckhand.reader import ReadError, read


def tarred(members, mode="w"):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode=mode) as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, tuple):
                member.type, member.linkname = content
                archive.addfile(member)
            else:
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
    return data.getvalue()


class Archives(FileTest):
    def unpacked(self, name, content, **options):
        with contextlib.redirect_stdout(io.StringIO()) as said:
            paths = unpack(self.file(name, content), **options)
        self.said = said.getvalue()
        return {str(path.relative_to(self.folder)): path.read_bytes() for path in paths}

    def assertLeavesNothing(self, name, content, cause):
        path = self.file(name, content)
        with self.subTest(name), self.assertRaisesRegex(ReadError, cause):
            unpack(path)
        self.assertEqual(list(self.folder.iterdir()), [path])
        path.unlink()

    def test_lists_and_unpacks(self):
        members = {"a.csv": b"x" * 1500, "sub/b 📈.txt": b"hi", "__MACOSX/._a.csv": b"junk"}
        archives = {
            f"{kind}.tar.{kind}": tarred(members, f"w:{kind}") for kind in ("gz", "bz2", "xz")
        }
        for name, data in (archives | {"t.tar": tarred(members), "z.zip": zipped(members)}).items():
            with self.subTest(name):
                path = self.file(name, data)
                before = set(self.folder.iterdir())
                reading = read(path)
                self.assertEqual(reading.text, "- a.csv (1.5 KB)\n- sub/b 📈.txt (2 B)")
                self.assertEqual(reading.extent, "2 files, 1.5 KB once unpacked")
                self.assertEqual(set(self.folder.iterdir()), before)
                stem = name.split(".")[0]
                expected = {f"{stem}/a.csv": b"x" * 1500, f"{stem}/sub/b 📈.txt": b"hi"}
                self.assertEqual(self.unpacked(name, data), expected)
                self.assertEqual(self.said, "")

    def test_one_compressed_file(self):
        data = gzip.compress(b"a,b\n")
        self.assertEqual(self.read("data.csv.gz", data).text, "- data.csv (4 B)")
        self.assertEqual(self.unpacked("data.csv.gz", data), {"data/data.csv": b"a,b\n"})

    def test_a_long_listing_is_bounded(self):
        reading = self.read("a.zip", zipped({f"{n}.txt": "x" for n in range(600)}))
        self.assertEqual(len(reading.text.splitlines()), 500)
        self.assertEqual(reading.extent, "600 files, 600 B once unpacked")
        self.assertNoted(reading, "first 500 of 600")

    def test_never_overwrites(self):
        self.unpacked("a.zip", zipped({"x.txt": "1"}))
        self.assertEqual(self.unpacked("a.zip", zipped({"x.txt": "2"})), {"a (2)/x.txt": b"2"})
        again = self.unpacked("a.zip", zipped({"x.txt": "3"}), into=self.folder / "a")
        self.assertEqual(again, {"a/x (2).txt": b"3"})
        self.assertEqual((self.folder / "a/x.txt").read_text(), "1")

    def test_odd_names_stay_inside_and_lose_nothing(self):
        outside = str(self.folder / "absolute")
        names = ["../up", "..\\back", outside, "same", "same", "same/child", "é" * 300, ".."]
        with warnings.catch_warnings(action="ignore"):
            files = self.unpacked("a.zip", zipped([(name, str(n)) for n, name in enumerate(names)]))
        self.assertEqual([int(content) for content in files.values()], list(range(len(names))))
        self.assertEqual({path.name for path in self.folder.iterdir()}, {"a", "a.zip"})
        self.assertEqual(self.said.count("Unpacked"), len(names) - 1)

    def test_links_and_devices_are_named_and_skipped(self):
        members = {
            "link": (tarfile.SYMTYPE, str(self.folder)),
            "link/file": b"x",
            "hard": (tarfile.LNKTYPE, "link/file"),
            "pipe": (tarfile.FIFOTYPE, ""),
        }
        self.assertEqual(self.unpacked("a.tar", tarred(members)), {"a/link/file": b"x"})
        self.assertEqual(self.said.count("Skipped"), 3)

    def test_does_not_follow_a_link_already_there(self):
        (self.folder / "into").mkdir()
        (self.folder / "into/sub").symlink_to(self.folder)
        files = self.unpacked("a.zip", zipped({"sub/x": "1"}), into=self.folder / "into")
        self.assertEqual(files, {"into/sub (2)/x": b"1"})

    def test_names_in_old_encodings(self):
        for encoding, name in [
            ("gbk", "销售数据.csv"),
            ("gbk", "Q1报表.csv"),
            ("cp932", "売上データ表.csv"),
            ("cp932", "請求書.csv"),
            ("cp437", "Übersicht März.csv"),
            ("cp437", "Données.csv"),
            ("utf-8", "数据.csv"),
        ]:
            with self.subTest(name):
                raw = name.encode(encoding)
                data = zipped({"?" * len(raw): "1"}).replace(b"?" * len(raw), raw)
                self.assertEqual(self.read("a.zip", data).text, f"- {name} (1 B)")

    def test_refuses_from_the_directory(self):
        huge = with_directory_field(zipped({"a": "x"}), 24, "<I", limits.MAX_UNPACKED_BYTES + 1)
        self.assertLeavesNothing("a.zip", huge, "limit of 3 GB")
        self.refused("a.zip", huge, "limit of 3 GB")

    def test_limits_hold_on_what_is_written(self):
        many = {f"{n}": b"" for n in range(6)}
        large = {"a": b"x" * 600, "b": b"x" * 600}
        with mock.patch.multiple(limits, MAX_ENTRIES=5, MAX_UNPACKED_BYTES=1000):
            self.assertLeavesNothing("a.zip", zipped(many), "limit of 5 entries")
            self.assertLeavesNothing("a.tgz", tarred(many, "w:gz"), "limit of 5 entries")
            self.assertLeavesNothing("b.tgz", tarred(large, "w:gz"), "limit of 1 KB")
            self.assertLeavesNothing("a.gz", gzip.compress(b"x" * 1001), "limit of 1 KB")

    def test_damage_leaves_nothing(self):
        members = {"first": b"fine", "second": random.Random(1).randbytes(300_000)}
        understated = with_directory_field(zipped(members), 24, "<I", 10)
        self.assertLeavesNothing("a.zip", understated, "damaged")
        self.assertLeavesNothing("a.tgz", tarred(members, "w:gz")[:-1000], "truncated")
        self.assertLeavesNothing("b.tgz", gzip.compress(tarred(members)[:1024]), "truncated")
        whole = tarred(members)
        self.assertLeavesNothing("a.tar", whole[:1024] + b"?" * 512 + whole[1536:], "damaged")
        self.assertLeavesNothing("a.csv", "a,b\n", "not an archive")
