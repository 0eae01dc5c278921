from pathlib import Path

from document_fixtures import FileTest, ole, rows
from PIL import Image

from deckhand import preview

SAMPLES = Path(__file__).parent / "samples"
# Stored on its side, as a phone does. Upright, it has a red corner at the top left.
PHOTO = SAMPLES / "sideways.heic"


class Converted(FileTest):
    def test_an_old_word_document_under_no_name(self):
        data = (SAMPLES / "letter.doc").read_bytes()
        reading = self.read("upload", data)
        self.assertEqual((reading.format, rows(reading.tables[0])), ("doc", [["Bolt", 12.5]]))
        self.assertIn("# Résumé 三月", reading.text)
        self.refused("cut.doc", data[: len(data) // 2], "truncated")

    def test_a_deck(self):
        text = self.read("a.odp", (SAMPLES / "deck.odp").read_bytes(), pages=2).text
        self.assertEqual(("First" in text, "Second" in text), (False, True))

    def test_damage_is_told_under_the_files_own_name(self):
        self.refused("mine.doc", ole("WordDocument", b""), "mine.doc cannot be opened")
        self.refused("cut.rtf", r"{\rtf1{\b Half}", "truncated")


class Heic(FileTest):
    def test_it_is_read_and_shown_upright(self):
        reading = self.read("upload", PHOTO.read_bytes())
        self.assertEqual(reading.extent, "480×160 pixels")
        self.assertIn("total 725", reading.text)
        preview.draw(PHOTO, self.folder, 2000, 1, 1)
        with Image.open(self.folder / "1.jpg") as shown:
            red, green, _ = shown.getpixel((10, 10))
            self.assertEqual((shown.size, red > green + 100), ((480, 160), True))

    def test_cut_short(self):
        self.refused("a.heic", PHOTO.read_bytes()[:-300], "truncated|damaged")
