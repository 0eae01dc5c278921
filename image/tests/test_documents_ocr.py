import random
import struct
import zlib
from unittest import mock

from document_fixtures import FileTest, drawn_pdf, names, rows, saved, saying
from PIL import Image, ImageDraw, ImageFilter, ImageFont
from reportlab.lib.utils import ImageReader

from deckhand.documents import budget

ENGLISH = ["The harbour was busy in March.", "We shipped 4,250 crates to Lisbon."]
CHINESE = ["本季度销售收入增长了百分之十二。", "上海分公司的订单数量为 4250 件。"]
STOCK = [["Item", "Units", "Price"], ["Rope", 7, 12.75], ["Anchor", 25, 340.25], ["Sail", 3, 98.15]]


def scan(lines, table=(), ruled=False):
    is_english = lines[0].isascii()
    font = ImageFont.truetype(
        "LiberationSerif-Regular.ttf" if is_english else "NotoSansCJK-Regular.ttc",
        32,
        index=0 if is_english else 2,
    )
    page = Image.new("L", (1100, 700), 240)
    pen = ImageDraw.Draw(page)
    for number, line in enumerate(lines):
        pen.text((80, 60 + 52 * number), line, 20, font)
    for down, row in enumerate(table):
        for across, cell in enumerate(row):
            x, y = 80 + 260 * across, 260 + 60 * down
            pen.text((x + 15, y + 10), str(cell), 20, font)
            if ruled:
                pen.rectangle((x, y, x + 260, y + 60), outline=20, width=1)
    return page.rotate(1.2, Image.Resampling.BICUBIC, fillcolor=240)


def showing(picture):
    def draw(canvas):
        size = picture.width * 0.36, picture.height * 0.36
        canvas.setPageSize(size)
        canvas.drawImage(ImageReader(picture), 0, 0, *size)

    return draw


class Ocr(FileTest):
    def test_scanned_english_page_with_a_table(self):
        data = drawn_pdf(saying("Cover"), showing(scan(ENGLISH, STOCK, ruled=True)))
        reading = self.read("a.pdf", data)
        self.assertInOrder(reading.text, "[Page 1]", "Cover", "[Page 2, by OCR]", *ENGLISH)
        self.assertNoted(reading, "page 2 was read by OCR: digits")
        (table,) = reading.tables
        self.assertEqual([names(table), *rows(table)], STOCK)
        self.assertNoted(table, "misread")

    def test_scanned_chinese_page(self):
        cells = [["地区", "数量", "金额"], ["北京", 12, 3400.55], ["上海", 7, 980.25]]
        reading = self.read("a.pdf", drawn_pdf(showing(scan(CHINESE, cells, ruled=True))))
        self.assertEqual([names(reading.tables[0]), *rows(reading.tables[0])], cells)
        text = reading.text
        self.assertInOrder(text, "本季度销售收入增长了百分之十二", "上海分公司的订单数量为", "4250")

    def test_one_chinese_line_among_english(self):
        page = scan(ENGLISH * 3)
        page.paste(scan(CHINESE).crop((0, 0, 1100, 112)), (0, 400))
        self.assertInOrder(self.read("a.png", saved(page, "PNG")).text, *ENGLISH, "销售收入增长")

    def test_photo_turned_by_exif_and_unevenly_lit(self):
        page = scan(ENGLISH)
        shadow = Image.linear_gradient("L").rotate(90).resize(page.size)
        photo = Image.composite(page, page.point(lambda value: value * 0.4), shadow)
        exif = Image.Exif()
        exif[0x0112] = 6
        reading = self.read("a.jpg", saved(photo.rotate(90, expand=True), "JPEG", exif=exif))
        self.assertInOrder(reading.text, *ENGLISH)
        self.assertEqual(reading.extent, "1100×700 pixels")

    def test_sheet_on_a_desk(self):
        grain = Image.frombytes("L", (150, 100), random.Random(2).randbytes(15_000))
        desk = grain.resize((1500, 1000), Image.Resampling.BICUBIC).point(lambda value: value * 0.6)
        desk.paste(scan(ENGLISH, STOCK), (200, 150))
        reading = self.read("a.jpg", saved(desk, "JPEG"))
        self.assertEqual(reading.text.splitlines()[:2], ENGLISH)
        self.assertEqual(rows(reading.tables[0]), STOCK[1:])
        self.assertNoted(reading, "Only the sheet")

    def test_photo_without_text(self):
        noise = Image.frombytes("RGB", (20, 15), random.Random(1).randbytes(900))
        photo = noise.resize((200, 150), Image.Resampling.BICUBIC).filter(ImageFilter.SHARPEN)
        reading = self.read("a.jpg", saved(photo, "JPEG"))
        self.assertEqual(reading.text, "")
        self.assertNoted(reading, "no legible")
        quick = self.read("a.jpg", saved(photo, "JPEG"), quick=True)
        self.assertEqual(quick.text, "")
        self.assertNoted(quick, "load_file")

    def test_quick_reads_a_sideways_scan_and_names_those_it_left(self):
        page = showing(scan(ENGLISH).rotate(90, expand=True))
        data = drawn_pdf(page, page, saying("Typed"), page)
        limits = {"QUICK_SECONDS": 1000, "QUICK_OCR_SECONDS": 1000, "QUICK_OCR_PAGES": 1}
        with mock.patch.multiple(budget, **limits):
            reading = self.read("a.pdf", data, quick=True)
        self.assertInOrder(reading.text, *ENGLISH, "Typed")
        self.assertNoted(reading, "Not read yet: pages 2, 4. load_file")
        self.assertNoted(self.read("a.pdf", data, ocr=False), "ocr=False: pages 1-2, 4")

    def test_pixel_bomb(self):
        for side in (12_000, 60_000):
            data = bytearray(saved(Image.new("L", (8, 8)), "PNG"))
            struct.pack_into(">II", data, 16, side, side)
            struct.pack_into(">I", data, 29, zlib.crc32(data[12:29]))
            self.refused("a.png", bytes(data), "limit of 120 million pixels")
