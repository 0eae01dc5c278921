"""Looks over a finished table for rows that were kept as they stand, yet would mislead a sum."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from deckhand.tables import arrays, wording
from deckhand.tables.arrays import Mask, Numbers
from deckhand.tables.chunks import Chunk, Row, chunk_of
from deckhand.tables.convert import Plan, read_values
from deckhand.tables.header import describe_all
from deckhand.tables.shapes import kind_of
from deckhand.tables.survey import Survey
from deckhand.tables.totals import label_of

_STATEMENT_ROWS = 400
# How far a sum of rounded figures may be from their total, as a share of it.
_ROUNDING = 5e-4
_CLOSING = re.compile(r"(?i)(all|overall)[ -](?!other)|(pooled|combined|nationwide)$")
_SUBTOTAL = re.compile(r"(?i)(sub-?|grand )totals? ")
# How many totals back the other part of a difference may be.
_REACH = 6
# How many rows a subtotal with no such label may cover.
_LONGEST_GROUP = 30
_RESULT = re.compile(
    r"(?i)(gross|net|operating|net operating) (profit|income|loss|earnings)( ?[(/].*)?|ebit(da)?"
    r"|(profit|income|earnings) (before|after) (income )?tax(es)?|rohertrag|betriebsergebnis"
    r"|jahresüberschuss|résultat net|marge brute|毛利润?|净利润|营业利润"
)


def unnamed_totals(
    chunks: Sequence[Chunk], amounts: Mapping[int, Plan], names: Sequence[str]
) -> list[str]:
    """Finds a row that equals all the others together, as "World" does among countries."""
    matches: dict[int, list[str]] = {}
    for index, plan in amounts.items():
        values = np.concatenate([read_values(c.column(index), plan)[0] for c in chunks])
        values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
        largest = int(np.abs(values).argmax())
        value, whole = values[largest], values.sum()
        if np.count_nonzero(values) > 3 and (off := abs(whole / value - 2)) <= _ROUNDING:
            # Small, round or rounded figures often add up by chance, so they need a second column.
            digits = wording.figure(abs(value)).replace(".", "").strip("0")
            telling = len(digits) > 1 and bool(off <= 1e-9)
            matches.setdefault(largest, []).extend([names[index]] * (1 + telling))
    notes = []
    for position, columns in matches.items():
        if len(columns) > 1:
            notes.append(
                f"Kept as data, but perhaps a total, since it equals all the other rows together "
                f"in {wording.names(list(dict.fromkeys(columns)))}: "
                f"{describe_all([_row_at(chunks, position)])}."
            )
    found = {position for position, columns in matches.items() if len(columns) > 1}
    if amounts and (named := _named_like_totals(chunks, found)):
        notes.insert(
            0,
            f"Kept as data, but perhaps totals, to judge by their labels: {describe_all(named)}.",
        )
    return notes[:3]


def _named_like_totals(chunks: Sequence[Chunk], known: Collection[int]) -> list[Row]:
    """Finds those that no sum can prove, such as a closing "All India" under rates of growth."""
    if sum(map(len, chunks)) > _STATEMENT_ROWS:
        return []
    rows = [row for chunk in chunks for row in chunk.rows()]
    labels = [next(iter(row.texts), "") for row in rows]
    found = [i for i, label in enumerate(labels) if _SUBTOTAL.match(label)]
    closing = [i for i, label in enumerate(labels) if _CLOSING.match(label)]
    found += closing if closing == [len(rows) - 1] and len(rows) > 3 else []
    return [rows[i] for i in found if i not in known and not label_of(rows[i])]


def _row_at(chunks: Sequence[Chunk], position: int) -> Row:
    for chunk in chunks:
        if position < len(chunk):
            break
        position -= len(chunk)
    return chunk.slice(position, position + 1).rows()[0]


def labels_written_once(chunks: Sequence[Chunk], first: Survey) -> Iterator[str]:
    """Pivot tables name a group in its first row alone, and grouping would lose the others."""
    filled = np.concatenate([arrays.filled(chunk.column(0)) for chunk in chunks])
    labels = (first.labels or set()) - {""}
    if filled[0] and 1 < len(labels) == first.filled <= len(filled) * 0.6:
        yield (
            f"{wording.quoted(first.name)} has each label once, with blanks below it, which were "
            "left null. If a blank means the same as above, call .ffill() on it before grouping."
        )


def worked_out_rows(
    chunks: Sequence[Chunk],
    amounts: Mapping[int, Plan],
    totals: Sequence[Row],
    last_rows: Sequence[Row],
) -> Iterator[str]:
    """Finds rows such as a gross or net profit, which are no totals but come from other rows."""
    is_statement = amounts and sum(map(len, chunks)) <= _STATEMENT_ROWS
    rows = [row for chunk in chunks for row in chunk.rows()] if is_statement else []
    results = _results(rows, amounts, totals) if len(rows) > 2 else []
    if results:
        yield f"Kept as data, but they seem to be worked out from other rows, so a sum should leave them out: {describe_all(results)}."
    last, named = max((row.number for row in totals), default=0), {row.number for row in results}
    after = [r for r in last_rows if r.number > last and "number" in map(kind_of, r.cells)]
    below = after and last >= last_rows[0].number and len(after) + 1 < len(last_rows)
    if below and (after := [row for row in after if row.number not in named]):
        yield f"Kept as data, but below the last total, so perhaps worked out from it: {describe_all(after)}."


def _results(rows: Sequence[Row], amounts: Mapping[int, Plan], totals: Sequence[Row]) -> list[Row]:
    """They are known by name, as a group's sum, or as the total just above taken from an earlier one."""
    every = chunk_of(sorted([*rows, *totals]))
    values = np.stack([read_values(every.column(i), plan)[0] for i, plan in amounts.items()], 1)
    values = np.nan_to_num(values.astype(np.float64), posinf=0, neginf=0)
    total_numbers = {row.number for row in totals}
    is_data = np.array([number not in total_numbers for number in every.numbers.tolist()])
    group_sums = set(np.flatnonzero(is_data)[_group_sums(values[is_data])].tolist())
    sums: list[int] = []
    found = []
    for position, row in enumerate(every.rows()):
        if row.number in total_numbers:
            sums.append(position)
        elif (own := values[position]).any():
            follows = sums[-1:] == [position - 1] and values[position - 1].any()
            derived = follows and any(
                (
                    (np.abs(values[earlier] + sign * values[position - 1] - own) < 0.005)
                    & (own != 0)
                ).sum()
                * 2
                > np.count_nonzero(own)
                for earlier in sums[-_REACH:-1]
                for sign in (1, -1)
            )
            if derived or _RESULT.fullmatch(row.texts[0]):
                sums.append(position)
                found.append(row)
            elif (position in group_sums and not label_of(row)) or any(
                text.endswith(" =") for text in row.texts
            ):
                found.append(row)
    return found


def _group_sums(values: Numbers) -> Mask:
    """Finds rows that equal a few rows just above or below, as a ministry does its departments."""
    found = np.zeros(len(values), np.bool_)
    # Small or round figures often add up by chance, so two of a row's must be neither.
    written = np.char.strip(np.char.replace(np.char.mod("%.2f", np.abs(values)), ".", ""), "0")
    telling, given = np.char.str_len(written) > 2, values != 0
    for step in (1, -1):
        rows, sure, filled = values[::step], telling[::step], given[::step]
        together, parts = np.zeros_like(rows), np.zeros(rows.shape, np.int64)
        # A row that equals all the others is told of apart.
        for size in range(1, min(_LONGEST_GROUP + 1, len(rows) - 1)):
            together[:-size] += rows[size:]
            parts[:-size] += filled[size:]
            equal = filled & (parts > 1) & (np.abs(together - rows) < 0.005)
            found[::step] |= ((equal & sure).sum(1) > 1) & (equal.sum(1) * 2 >= filled.sum(1))
    return found
