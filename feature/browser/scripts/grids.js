// Reading all of a grid or a list that draws only the rows in view.

const GRID = '[role=grid], [role=treegrid], [role=table], table[aria-rowcount]';
const ROW = '[role=row], tr';
const CELL = '[role=gridcell], [role=cell], [role=columnheader], [role=rowheader], td, th';
const MOST_ROWS = 10000;

// gathered holds, until markup has used them, the table that stands for each grid, and the rows that it replaces.
let gathered = new Map();
// claimed holds the number of rows that each grid declared when it was gathered.
const claimed = new WeakMap();

const allMatching = (selector) => [document, ...roots].flatMap((tree) => [...tree.querySelectorAll(selector)]);
const shownGrids = () => allMatching(GRID).filter((el) => (el.closest('canvas') ?? el).checkVisibility() && !el.parentElement?.closest(CELL)?.closest(GRID));

// hasRedrawnGrid reports whether a grid that shows only some of its rows has come, or changed its size, since the grids were gathered.
const hasRedrawnGrid = () => shownGrids().some((el) => !(gathered.has(el) && claimed.get(el) === el.ariaRowCount) && ariaGrid(el).down);

function scrollerOf(el, isAcross) {
  for (; el && el !== document.body && el !== document.documentElement; el = parentOf(el)) {
    const style = getComputedStyle(el), room = isAcross ? el.scrollWidth - el.clientWidth : el.scrollHeight - el.clientHeight;
    if (room > 4 && el.clientHeight > 20 && /auto|scroll/.test(isAcross ? style.overflowX : style.overflowY)) return el;
  }
  return null;
}

const offsetIn = (scroller, box) => box.top + scroller.scrollTop - (scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top);

// isSparse reports whether much of what a box scrolls over has no row in it.
function isSparse(scroller, rows) {
  const drawn = rows.map((row) => row.getBoundingClientRect()).filter(hasArea);
  const span = Math.max(...drawn.map((box) => box.bottom)) - Math.min(...drawn.map((box) => box.top));
  return drawn.length > 2 && span >= scroller.clientHeight * .8 && scroller.scrollHeight - span > Math.max(100, 3 * drawn[0].height);
}

// ariaGrid describes an element that declares its rows and cells.
function ariaGrid(el) {
  const rows = () => [...el.querySelectorAll(ROW)].filter((row) => row.closest(GRID + ', table:not([role])') === el || el.localName !== 'table' && row.closest(GRID) === el);
  const cells = (row) => [...row.querySelectorAll(CELL)].filter((cell) => cell.closest(ROW) === row && (cell.checkVisibility() || cell.closest('canvas')));
  const now = rows(), last = now.map((row) => cells(row).at(-1)).filter(Boolean).slice(-200), total = Number(el.ariaRowCount);
  const box = (el.closest('canvas') ?? el).getBoundingClientRect(); // a grid on a canvas is scrolled by a box that lies over it
  const starts = el.closest('canvas') ? [topmost(box.left + box.width / 2, box.top + box.height / 2)] : last.toReversed();
  const scroller = (isAcross) => starts.values().map((start) => scrollerOf(start, isAcross)).find(Boolean);
  const present = new Set(now.map((row) => row.ariaRowIndex ?? row)).size, inner = scroller(false);
  const isPartial = total > present || total === -1 || inner && holds(el, inner) && isSparse(inner, now.filter((row) => holds(inner, row)));
  const columns = new Set([...el.querySelectorAll('[aria-colindex]')].map((cell) => cell.ariaColIndex)).size;
  return {
    el, rows, cells, total, totalColumns: Number(el.ariaColCount),
    down: isPartial && (inner ?? document.scrollingElement), across: columns > 0 && !(columns >= el.ariaColCount && el.ariaColCount > 0) && scroller(true),
  };
}

// plainList describes a box that declares nothing, if its rows fill only a part of it.
function plainList(scroller) {
  let list = scroller;
  const fullest = (el) => [...el.children].reduce((a, b) => b.textContent.length > a.textContent.length ? b : a);
  while (list.childElementCount && list.childElementCount < 4) list = fullest(list);
  const rows = () => [...list.children].filter((row) => row.textContent.trim());
  if (list.childElementCount > 1000 || !isSparse(scroller, rows())) return null;
  const isTable = list.localName === 'tbody', el = isTable ? list.parentElement : list;
  return {el, rows: isTable ? () => [...el.rows] : rows, cells: (row) => row.cells ? [...row.cells] : [row], down: scroller};
}

// collector keeps each row once. A row goes by its declared index, or else by how far down it lies, since grids reuse their elements.
function collector(grid) {
  const found = new Map(), known = new WeakMap(), placed = [], scroller = grid.down || document.scrollingElement;
  function keyOf(row) {
    if (row.ariaRowIndex) return Number(row.ariaRowIndex);
    if (!grid.down && !grid.across) return found.size;
    const box = row.getBoundingClientRect(), before = known.get(row), offset = offsetIn(scroller, box), text = row.textContent;
    // A grid's padding is only an estimate, so a row can shift a little. An element that is reused moves by a screen or more.
    const isSame = before?.text === text && (Math.abs(before.offset - offset) < scroller.clientHeight / 2 || before.top === box.top && row.querySelector('th, [role=columnheader]'));
    if (!holds(scroller, row)) return box.top < scroller.getBoundingClientRect().top ? box.top - 1e9 : box.top + 1e9;
    const twin = () => placed.slice(-300).find((other) => Math.abs(other.offset - offset) < box.height / 2 && (grid.across || other.text === text));
    const key = (isSame ? before : twin())?.key ?? placed.length;
    placed[key] = {key, offset, top: box.top, text};
    known.set(row, placed[key]);
    return key;
  }
  function collect() {
    const top = (row) => grid.down ? row.getBoundingClientRect().top : 0;
    for (const row of grid.rows().sort((a, b) => top(a) - top(b))) {
      const cells = grid.cells(row);
      if (!cells.length) continue;
      const key = keyOf(row), kept = found.get(key) ?? new Map();
      cells.forEach((cell, i) => {
        const column = Number(cell.ariaColIndex ?? i + 1);
        if (!kept.get(column)?.textContent.trim()) kept.set(column, cellFor(cell));
      });
      found.set(key, kept);
    }
  }
  return {found, collect};
}

function cellFor(cell) {
  const twin = inert.createElement(cell.localName === 'th' || cell.role === 'columnheader' ? 'th' : 'td');
  for (const [name, span] of [['colspan', cell.colSpan], ['rowspan', cell.rowSpan]]) if (span > 1) twin.setAttribute(name, span);
  return copyChildren(cell, twin);
}

// sweepGrid scrolls over all of a grid, and back to where it was. It reports whether it reached the end.
async function sweepGrid(grid, {found, collect}, deadline) {
  const {down, across} = grid, top = down?.scrollTop, left = across?.scrollLeft;
  const isFilled = () => grid.rows().every((row) => row.textContent.trim() && !saysBusy(row) && !/^loading/i.test(row.textContent.trim()));
  let patience = 1500; // for rows that come from the site; a grid that has blank rows is waited for only once
  async function move(scroller, to) {
    const before = [scroller.scrollTop, scroller.scrollLeft].join(), drawn = grid.el.closest('canvas') && grid.el.textContent;
    scroller.scrollTo({...to, behavior: 'instant'});
    if (before === [scroller.scrollTop, scroller.scrollLeft].join()) return false;
    await new Promise(requestAnimationFrame);
    await quiet(30, 300);
    // The table that stands for a canvas is written only once the scrolling has rested.
    for (const end = Date.now() + 1000; drawn && grid.el.textContent === drawn && Date.now() < end;) await quiet(30, 100);
    for (const end = Date.now() + patience; patience && !isFilled(); await quiet(50, 100)) if (Date.now() > end) patience = 0;
    return true;
  }
  let isOver = false;
  if (down) await move(down, {top: 0});
  while (!isOver && Date.now() < deadline && found.size < MOST_ROWS) {
    if (across) await move(across, {left: 0});
    do collect(); while (across && Date.now() < deadline && await move(across, {left: across.scrollLeft + across.clientWidth * .9}));
    isOver = !down || !await move(down, {top: down.scrollTop + down.clientHeight * .9});
  }
  if (across) await move(across, {left});
  if (down) await move(down, {top});
  return isOver;
}

// gatherGrids reads the grids for markup, within a time. It says of each how much was found, and how much it claims to have.
async function gatherGrids(milliseconds) {
  const deadline = Date.now() + milliseconds, grids = shownGrids().map(ariaGrid);
  for (const {el} of grids) claimed.set(el, el.ariaRowCount);
  for (const el of allMatching('div, ul, section, main')) {
    const isApart = () => !grids.some((grid) => holds(el, grid.el) || holds(grid.el, el) || grid.down === el);
    const list = el.scrollHeight > el.clientHeight + 100 && scrollerOf(el, false) === el && isApart() && plainList(el);
    if (list) grids.push(list);
  }
  const reports = [];
  gathered = new Map();
  for (const grid of grids) {
    const rows = collector(grid), isOver = await sweepGrid(grid, rows, grid.down || grid.across ? deadline : Infinity);
    if (!rows.found.size) rows.collect();
    const byKey = ([a], [b]) => a - b, columns = [...new Set([...rows.found.values()].flatMap((cells) => [...cells.keys()]))].sort((a, b) => a - b);
    const table = inert.createElement('table');
    for (const [, cells] of [...rows.found].sort(byKey)) {
      const spans = [...cells.values()].some((cell) => cell.colSpan > 1);
      table.insertRow().append(...columns.map((column) => cells.get(column) ?? (spans ? '' : inert.createElement('td'))));
    }
    gathered.set(grid.el, table);
    for (const row of grid.rows()) gathered.set(row, null);
    reports.push({
      rows: rows.found.size, claimedRows: Math.trunc(grid.total) || 0, columns: columns.length, claimedColumns: Math.trunc(grid.totalColumns) || 0,
      scrolled: Boolean(grid.down), cut: !isOver,
    });
  }
  return reports;
}
