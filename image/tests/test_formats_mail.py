import gc
import io
import struct
from email.message import EmailMessage

import docx
from document_fixtures import FileTest, drawn_pdf, rows, saved, saying

from deckhand.documents import unpack
from deckhand.reader.profile import profile

CSV = b"item,amount\nBolt,12\nNut,30\n"
TABLE = "<table><tr><th>Day</th><th>Sold</th></tr><tr><td>Mon</td><td>5</td></tr></table>"


def mail(*attachments, html=None):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <z@example.com>", "三月 figures"
    message.set_content("Plain: 5 €")
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in attachments:
        kind = ("application", "octet-stream") if isinstance(content, bytes) else ()
        message.add_attachment(content, *kind, filename=name)
    return message


def compound_file(tree):
    """An OLE container of nested dicts, with every stream in its mini stream."""
    end, free = 0xFFFFFFFE, 0xFFFFFFFF
    entries, small, small_chain = [], io.BytesIO(), []

    def add(name, content, kind):
        index, start, size = len(entries), end, 0
        entries.append(entry := {"name": name, "kind": kind, "right": free, "child": free})
        if isinstance(content, dict):
            before, link = entry, "child"
            for inner, item in content.items():
                before[link] = add(inner, item, 1 if isinstance(item, dict) else 2)
                before, link = entries[before[link]], "right"
        elif content:
            start, size, count = len(small_chain), len(content), -(-len(content) // 64)
            small_chain.extend([*range(start + 1, start + count), end])
            small.write(content.ljust(count * 64, b"\0"))
        entry.update(start=start, size=size)
        return index

    def sectors(data, filler):
        start, count = len(chain), -(-len(data) // 512)
        chain.extend([*range(start + 1, start + count), end])
        body.write(data.ljust(count * 512, filler))
        return start, count

    add("Root Entry", tree, 5)
    chain, body = [0xFFFFFFFD], io.BytesIO()
    entries[0].update(start=sectors(small.getvalue(), b"\0")[0], size=small.tell())
    small_table = sectors(struct.pack(f"<{len(small_chain)}I", *small_chain), b"\xff")
    listing = b""
    for e in entries:
        name = (e["name"] + "\0").encode("utf-16-le")
        fields = e["kind"], 1, free, e["right"], e["child"], e["start"], e["size"]
        listing += struct.pack("<64sHBB3I36xIQ", name, len(name), *fields)
    directory, _ = sectors(listing, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 0x3E, 3, 0xFFFE, 9, 6, 0, 1, directory, 0, 4096, *small_table, end, 0, 0
    )
    table = struct.pack(f"<{len(chain)}I", *chain)
    return header.ljust(512, b"\xff") + table.ljust(512, b"\xff") + body.getvalue()


def properties(header_bytes, values, **storages):
    """One of the folders in an Outlook message."""
    listing, streams = bytes(header_bytes), {}
    for number, value in values.items():
        kind = {int: 0x3, str: 0x1F, bytearray: 0x1E, bytes: 0x102}[type(value)]
        listing += struct.pack("<HH4xQ", kind, number, value if kind == 3 else 0)
        if kind != 3:
            data = value.encode("utf-16-le") if kind == 0x1F else bytes(value)
            streams[f"__substg1.0_{number:04X}{kind:04X}"] = data
    return {"__properties_version1.0": listing, **streams, **storages}


class Mail(FileTest):
    def test_headers_body_and_attachments_under_any_name(self):
        letter = docx.Document()
        letter.add_paragraph("Signed by Bo")
        attached = ("a.csv", CSV), ("b.pdf", drawn_pdf(saying("Pay 42"))), ("c", saved(letter))
        reading = self.read("upload", mail(*attached, html=TABLE).as_bytes())
        listed = "- a.csv (csv", "- b.pdf (pdf, 1 page", "- c (docx"
        self.assertInOrder(reading.text, "Zoë", "三月", *listed, "| Mon | 5 |", "Pay 42", "by Bo")
        self.assertNotIn("Plain", reading.text)
        gc.collect()
        self.assertEqual([table.name for table in reading.tables], ["a.csv", "Table 1"])
        self.assertEqual(rows(reading.tables[0]), [["Bolt", 12], ["Nut", 30]])
        self.assertIn('load_table("m", sheet="a.csv")', profile(reading, "m", 4000))

    def test_options_reach_the_attachment_that_is_named(self):
        data = mail(("a.csv", CSV), ("b.csv", b"n;v\nx;1.500\ny;2.250\n")).as_bytes()
        for decimal, first in ((".", 1.5), (",", 1500)):
            [table] = self.read("m.eml", data, sheet="b.csv", decimal=decimal).tables
            self.assertEqual(rows(table)[0], ["x", first])
        self.refused("m.eml", data, "need sheet=", decimal=",")

    def test_hostile_names_stay_in_the_folder(self):
        names = "../../up.csv", "/etc/abs.csv", "C:\\x\\win.csv", "..", "same.csv", "same.csv"
        path = self.file("m.eml", mail(*[(name, CSV) for name in names]).as_bytes())
        files = unpack(path)
        self.assertEqual({file.parent for file in files}, {self.folder / "m"})
        self.assertEqual([file.read_bytes() for file in set(files)], [CSV] * len(names))

    def test_a_forwarded_mail_and_a_bad_attachment(self):
        outer = mail(("bad.xlsx", b"PK\x03\x04cut"), ("fwd.eml", mail(("a.csv", CSV))))
        reading = self.read("m.eml", outer.as_bytes())
        self.assertNoted(reading, "bad.xlsx was not read.*truncated")
        self.assertEqual(rows(reading.table("fwd.eml/a.csv"))[1], ["Nut", 30])

    def test_any_line_ends(self):
        for ending in (b"\r\n", b"\r"):
            reading = self.read("m", mail(("a.csv", CSV)).as_bytes().replace(b"\n", ending))
            self.assertEqual(rows(reading.tables[0])[1], ["Nut", 30])

    def test_a_logo_is_not_an_attachment(self):
        message = mail(html='<p>Hi <img src="cid:logo"></p>')
        message.get_body().add_related(b"GIF89a", "image", "gif", cid="<logo>")
        reading = self.read("m.eml", message.as_bytes())
        self.assertIn("1 picture in the body", reading.text)
        self.assertEqual(reading.notes, [])

    def test_a_charset_that_is_too_narrow(self):
        head = b"From: a@example.com\nContent-Type: text/plain; charset=%s\n\n"
        self.assertIn("5 €", self.read("m.eml", head % b"iso-8859-1" + b"5 \x80").text)
        words = "朱镕基先生的三月份销售报告已经发给财务部门"
        self.assertIn(words, self.read("m.eml", head % b"gb2312" + words.encode("gbk")).text)

    def test_cut_short_or_encrypted(self):
        self.refused("m.eml", mail(("a.csv", CSV * 99)).as_bytes()[:-500], "truncated")
        sealed = "From: a@example.com\nContent-Type: application/pkcs7-mime\n\nAAAA"
        self.refused("m.eml", sealed, "encrypted e-mail")

    def test_outlook(self):
        first, second = "__attach_version1.0_#00000000", "__attach_version1.0_#00000001"
        file = properties(8, {0x3707: "..\\a.csv", 0x3701: CSV})
        inner = properties(24, {0x37: "Earlier", 0x1000: "Was 7"}, **{first: file})
        storages = {
            "__recip_version1.0_#00000000": properties(8, {0xC15: 2, 0x3001: "Bo", 0x39FE: "b@x"}),
            first: file,
            second: properties(8, {0x3001: "Earlier"}, **{"__substg1.0_3701000D": inner}),
        }
        data = compound_file(properties(32, {0x37: "三月", 0x1000: "Now 9 €"}, **storages))
        reading = self.read("upload", data)
        self.assertInOrder(reading.text, "Cc: Bo <b@x>", "Subject: 三月", "Now 9 €", "Was 7")
        self.assertEqual([t.name for t in reading.tables], ["a.csv", "Earlier.eml/a.csv"])
        self.assertEqual(rows(reading.tables[1]), [["Bolt", 12], ["Nut", 30]])
        self.refused("m.msg", data[: len(data) // 2], "truncated")

    def test_outlook_from_before_unicode(self):
        for words, encoding, pages in (
            ("格式測試", "cp950", {0x3FDE: 950}),
            ("Отчёт о продажах за март", "cp1251", {0x3FDE: 20866}),
        ):
            text = bytearray(words.encode(encoding))
            file = {"__attach_version1.0_#00000000": properties(8, {0x3707: text, 0x3701: CSV})}
            data = compound_file(properties(32, {0x37: text, 0x1000: text, **pages}, **file))
            found = self.read("m.msg", data).text
            self.assertInOrder(found, f"Subject: {words}", f"- {words} (csv", f"\n\n{words}")

    def test_saved_from_a_mailbox(self):
        data = b"From a@example.com Fri Apr  6 16:46:09 2001\n" + mail(("a.csv", CSV)).as_bytes()
        self.assertEqual(rows(self.read("m.eml", data).tables[0]), [["Bolt", 12], ["Nut", 30]])

    def test_each_sheet_of_an_mhtml_workbook(self):
        pages = (
            "<frameset><noframes>No frames</noframes></frameset>",
            TABLE,
            TABLE.replace("5", "6"),
        )
        parts = "".join(
            f"--b\nContent-Location: file:///{n}.htm\nContent-Type: text/html\n\n<html>{page}</html>\n"
            for n, page in enumerate(pages)
        )
        head = "MIME-Version: 1.0\nContent-Type: multipart/related; boundary=b\n\n"
        for preface in ("", "This document is a Single File Web Page.\n\n"):
            reading = self.read("export.xls", f"{head}{preface}{parts}--b--\n")
            self.assertEqual([rows(t) for t in reading.tables], [[["Mon", 5]], [["Mon", 6]]])
            self.assertNotIn("frames", reading.text)
