"""Pictures, as they are redrawn for a model."""

import tempfile
import unittest
from pathlib import Path

from PIL import Image

from deckhand import preview


class Preview(unittest.TestCase):
    def draw(self, picture: Image.Image, first: int = 1) -> tuple[dict, list[Image.Image]]:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        picture.save(folder / "source.png")
        report = preview.draw(folder / "source.png", folder, 500, first, 6)
        pieces = [self.enterContext(Image.open(name)) for name in sorted(folder.glob("*.jpg"))]
        return report, pieces

    def test_a_long_picture_is_cut_and_no_part_is_left_out(self) -> None:
        tall = Image.linear_gradient("L").resize((270, 1800))
        for picture, turn in ((tall, None), (tall.transpose(Image.TRANSPOSE), Image.TRANSPOSE)):
            report, pieces = self.draw(picture)
            self.assertEqual((report["percent"], report["pieces"], len(pieces)), (100, 5, 5))
            reached = 0
            for piece in (piece.transpose(turn) if turn else piece for piece in pieces):
                self.assertTrue(piece.width == 270 and piece.height <= 500)
                self.assertLessEqual(piece.getpixel((0, 0))[0], reached)
                reached = piece.getpixel((0, piece.height - 1))[0]
            self.assertGreater(reached, 253)

    def test_the_pieces_of_a_very_long_one_come_a_few_at_a_time(self) -> None:
        report, pieces = self.draw(Image.new("L", (100, 3200)), first=7)
        self.assertEqual((report["pieces"], len(pieces)), (8, 2))

    def test_a_photo_is_shrunk_whole(self) -> None:
        report, (piece,) = self.draw(Image.new("RGB", (1000, 750)))
        self.assertEqual((report["percent"], piece.size), (50, (500, 375)))

    def test_even_noise_is_made_to_fit_its_bytes(self) -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        Image.effect_noise((500, 500), 100).save(folder / "source.png")
        report = preview.draw(folder / "source.png", folder, 500, 1, 1, 40_000)
        self.assertLessEqual((folder / "1.jpg").stat().st_size, 40_000)
        with Image.open(folder / "1.jpg") as piece:
            self.assertEqual(report["percent"], round(piece.width / 5))

    def test_a_16_bit_scan_keeps_its_shades(self) -> None:
        _, (piece,) = self.draw(Image.new("I;16", (9, 9), 0x4000))
        self.assertAlmostEqual(piece.getpixel((4, 4))[0], 0x40, delta=2)
