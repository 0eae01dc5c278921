"""Bounds a quick reading, which a person is waiting for."""

import time

QUICK_PAGES = 30
QUICK_OCR_PAGES = 2
# No page is begun after the first of these, and OCR is broken off at the second.
QUICK_SECONDS = 3.0
QUICK_OCR_SECONDS = 8.0


class Budget:
    def __init__(self, quick: bool) -> None:
        self.quick = quick
        self._start = time.monotonic()

    def first_pages(self, numbers: list[int]) -> list[int]:
        return numbers[:QUICK_PAGES] if self.quick else numbers

    def is_spent(self) -> bool:
        return self.quick and time.monotonic() - self._start > QUICK_SECONDS

    def allows_ocr(self, pages_done: int) -> bool:
        return (
            not self.quick
            or pages_done == 0
            or (pages_done < QUICK_OCR_PAGES and not self.is_spent())
        )

    def ocr_seconds(self) -> float | None:
        return QUICK_OCR_SECONDS - (time.monotonic() - self._start) if self.quick else None
