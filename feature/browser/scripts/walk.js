// The walk that turns what is in view into a list of texts and elements.

// An element keeps its id for as long as it lives. The gateway maps ids to the model's numbers.
const ids = new WeakMap();
const byId = new Map();

// What the last scan found: the boxes of the elements in view, those with one below them, and the shadow roots.
let view, boxes, leading, roots = [], strangers;

const UNDRAWN = new Set(['head', 'script', 'style', 'noscript', 'template']);

const CELL_ROLES = new Set(['gridcell', 'cell', 'columnheader', 'rowheader']);

// childrenInOrder goes by the places that a grid declares, since it adds rows and cells at the end as they scroll into view.
function childrenInOrder(el) {
  const place = (node) => Number(node?.ariaRowIndex ?? node?.ariaColIndex ?? 0);
  return place(el.firstElementChild) ? [...el.children].sort((a, b) => place(a) - place(b) || a.ariaColIndex - b.ariaColIndex) : childrenOf(el);
}

function idOf(el) {
  if (!ids.has(el)) {
    ids.set(el, byId.size + 1);
    byId.set(byId.size + 1, new WeakRef(el));
  }
  return ids.get(el);
}

// veiled reports whether text at a point is scrolled out of its box, or under something that is painted.
function veiled(el, x, y) {
  const top = topmost(x, y);
  if (top === el) return false;
  while (getComputedStyle(el).display === 'contents' && parentOf(el)) el = parentOf(el);
  const paints = (cover) => isFrame(cover) || cover.localName === 'img' ||
    getComputedStyle(cover).backgroundColor !== 'rgba(0, 0, 0, 0)';
  if (getComputedStyle(el).pointerEvents === 'none') {
    return Boolean(top) && !holds(top, el) && getComputedStyle(top).position === 'fixed' && paints(top);
  }
  const stack = el.getRootNode().elementsFromPoint(x, y);
  const depth = stack.findIndex((layer) => layer === el || layer === el.getRootNode().host);
  return depth < 0 || stack.slice(0, depth).some(paints);
}

const middleOf = (box) => ({x: (box.left + box.right) / 2, y: (box.top + box.bottom) / 2});
const encloses = (box, {x, y}) => box.left < x && x < box.right && box.top < y && y < box.bottom;
const range = new Range();

// partInView cuts a long text, such as a whole file in one <pre>, down to its lines in view.
function partInView(node, view) {
  const firstBelow = (y) => {
    let low = 0, high = node.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      range.setStart(node, middle);
      range.setEnd(node, Math.min(middle + 40, node.length));
      if (range.getBoundingClientRect().top < y) low = middle + 1; else high = middle;
    }
    return low;
  };
  return node.data.slice(firstBelow(view.top), firstBelow(view.bottom)).slice(0, 20000);
}

// A loose element can be drawn outside its parent. The others stay inside on any sane page, so a parent out of view saves measuring them.
const IN_LINE = ':is(td, th, p, pre, code, a, button) > :is(a, span, img, input, button)';
const LOOSE = `:not(td, th, b, i, em, strong, small, code, sub, sup, br, option, path, g, use, ${IN_LINE}), [rowspan]`;
const PLAIN_CONTROLS = new Set(['button', 'input', 'select', 'textarea']);

const declaresControl = (el) => PLAIN_CONTROLS.has(el?.localName) || el?.localName === 'a' && el.hasAttribute('href');

// mayHide reports whether an element could have a listener or a closed shadow root that matters and is not known. Looking one up is slow.
function mayHide(el, tag, root) {
  if (!root && tag.includes('-')) return true; // it may gain a root at any time
  if (nodeIds.has(el) || declaresControl(el) || tag === 'img' && el.src.length > 5000) return false;
  const only = (tag === 'td' || tag === 'li') && el.firstChild === el.lastChild && el.firstChild;
  return !declaresControl(only) || !isPlainToSee(only); // or it would only repeat that control
}

// scan measures every loose element, since a fixed one can have its parent anywhere. It returns the new ones in view,
// for the gateway to look up: only DevTools can give their node IDs, and see into closed shadow roots.
function scan(limits) {
  view = limits ? overlap(limits, viewport()) : viewport();
  [boxes, leading, roots, strangers] = [new Map(), new Set(), [], []];
  const {left, top, right, bottom} = view, body = document.body;
  const slots = new Map(); // assignedSlot does not tell of those in closed roots

  // A selector finds them, since the first touch of an element from a script is what costs.
  function sweep(tree) {
    const loose = tree.querySelectorAll(LOOSE);
    for (let i = 0, count = loose.length; i < count; i++) measure(loose[i]);
  }
  function measure(el) {
    const box = el.getBoundingClientRect(), root = rootOf(el);
    const inView = box.top < bottom && box.bottom > top && box.right > left && box.left < right || el === body;
    if (root) {
      roots.push(root);
      sweep(root);
    }
    if (!inView && box.height > 0) return;
    const tag = el.localName;
    if (inView) {
      boxes.set(el, {left: box.left, top: box.top, right: box.right, bottom: box.bottom, width: box.width, height: box.height}); // quicker to read again
      if (mayHide(el, tag, root) && strangers.length < 3000) strangers.push(el);
    }
    if (tag === 'slot' && el.assignedNodes().length) {
      for (const child of el.assignedElements()) if (!child.matches(LOOSE)) measure(child);
    } else {
      for (let child = (root ?? el).firstElementChild; child; child = child.nextElementSibling) if (!child.matches(LOOSE)) measure(child);
    }
  }
  sweep(document);
  for (const slot of roots.flatMap((root) => [...root.querySelectorAll('slot')])) {
    for (const el of slot.assignedElements()) slots.set(el, slot);
  }
  for (let el of boxes.keys()) {
    for (; el && !leading.has(el); el = slots.get(el) ?? parentOf(el)) leading.add(el);
  }
  return strangers;
}

function openRoots(...closed) {
  for (const root of closed) closedRoots.set(root.host, root);
}

// walk runs after scan, and is given the DevTools node IDs of the elements that scan returned.
function walk(names, listening) {
  strangers.forEach((el, i) => nodeIds.set(el, names[i]));
  [listeners, masked, items] = [new Set(listening), false, new Set()];
  const parts = [], joined = new Set();
  let lastSeen, inCell = false, busy = document.readyState !== 'complete', pictured = 0;
  const say = (text) => {
    if (typeof parts.at(-1)?.text === 'string') parts.at(-1).text += text; else parts.push({text});
  };
  function list(el, about, at, box) {
    parts.push({id: idOf(el), ...about, at, box: overlap(hasArea(box) ? box : boxesOf(el)[0] ?? box, view)});
    return parts.at(-1);
  }

  // Hit tests are most of a walk's time. Once one has shown that a row is in sight, the boxes tell the same of the rest of it.
  // path holds those of the element that is being visited and of all around it, from the document's and the body's on.
  const path = [];
  let row;
  const isOnPath = (at) => path.slice(2).every((box) => encloses(box, at));
  function isInClearRow(at) {
    if (!row?.isInSight || !isOnPath(at)) return false;
    row.near ??= [...boxes.values()].filter((box) => box.top < row.bottom && box.bottom > row.top);
    return row.near.every((box) => !encloses(box, at) || path.includes(box));
  }

  function visitText(node, parent, style) {
    if (!/\S/.test(node.data)) return say(' ');
    range.selectNodeContents(node);
    for (let i = 0, lines = range.getClientRects(); i < lines.length; i++) {
      const box = overlap(lines[i], view);
      if (!hasArea(box)) continue;
      // A word that carries on from one in plain sight is spared its hit test too.
      const carriesOn = lastSeen?.top === box.top && Math.abs(lastSeen.right - box.left) < 1 && box.right - lastSeen.tested < 100;
      const at = middleOf(box);
      if (!carriesOn && !isInClearRow(at) && veiled(parent, at.x, at.y)) return;
      lastSeen = {top: box.top, right: box.right, tested: carriesOn ? lastSeen.tested : at.x};
      const text = node.length > 500 ? partInView(node, view) : node.data;
      return say(style.whiteSpaceCollapse === 'collapse' ? text.replace(/\s+/g, ' ') : text);
    }
  }

  // visitChildren is given a style only if the element's own text is to be shown.
  function visitChildren(el, style, within) {
    for (const node of childrenInOrder(el)) {
      if (node.nodeType === Node.ELEMENT_NODE && (style || leading.has(node))) visit(node, within, style);
      else if (node.nodeType === Node.TEXT_NODE && style) visitText(node, el, style);
    }
  }

  // within is the element above, if there is one, whose name has given its text already.
  function visit(el, within, parentStyle) {
    const tag = el.localName;
    if (UNDRAWN.has(tag)) return;
    if (tag === 'br') return parentStyle && say('\n');
    if (joined.has(el)) return;
    const inView = boxes.has(el), box = boxes.get(el) ?? el.getBoundingClientRect();
    if (el.type === 'file' && tag === 'input' && (inView || parentStyle && box.width === 0) && !el.disabled) {
      return list(el, describe(el, 'file'), null, box); // usually hidden behind a prettier button
    }
    // Styles are costly, and are read only in view.
    const boxless = box.width === 0 && box.height === 0;
    if (!inView && !(boxless && parentStyle)) return leading.has(el) && visitChildren(el, null, within);

    const style = getComputedStyle(el), {display} = style;
    if (display === 'none') return;
    const shown = display === 'contents' ? style.visibility === 'visible' : el.checkVisibility(SHOWN);
    const role = el.getAttribute('role'), isCell = display === 'table-cell' || CELL_ROLES.has(role);
    const edge = within ? '' : isCell ? '\t' : /^(inline|contents)/.test(display) ? '' : inCell ? ' ' : '\n';
    say(edge);
    if (shown && inView) {
      busy ||= saysBusy(el);
      const seen = (tag === 'canvas' || tag === 'svg' || tag === 'embed' || tag === 'img' && !el.alt) && overlap(box, view);
      if (seen && hasArea(seen)) pictured = Math.max(pictured, (seen.right - seen.left) * (seen.bottom - seen.top) * (tag === 'img' ? .2 : 1));
    }
    if (isFrame(el)) {
      if (shown && box.width >= 10 && box.height >= 10 && pointOn(el, view)) {
        list(el, {kind: 'frame', name: squeeze(el.title || el.name).slice(0, 300), origin: contentCorner(el)}, null, box);
      }
      return;
    }
    const isRow = !row && inView && box.height <= 80 && el.childElementCount > 2;
    if (isRow) row = {top: box.top, bottom: box.bottom};
    path.push(box);
    const start = parts.length, named = visitControl(el, style, box, shown, within), part = parts[start]?.id && parts[start], wasInCell = inCell;
    inCell ||= isCell && role !== null;
    if (!named && !within && shown && tag === 'img' && el.alt.trim() && hasArea(box)) say(` (image: ${squeeze(el.alt)}) `);
    const isCaption = tag === 'label' && el.control && isPlainToSee(el.control);
    const isSpent = named && !el.firstElementChild && !rootOf(el) && tag !== 'slot';
    if (!isSpent && (tag === 'svg' ? !named && !within : !isField(el))) {
      visitChildren(el, shown && !named && !within && !isCaption ? style : null, named ? el : within);
    }
    if (role === 'row' && el.ariaRowIndex) visitRestOfRow(el, within);
    inCell = wasInCell;
    path.pop();
    if (isRow) row = null;
    if (part) dropIfNeedless(el, style, start, within);
    say(edge === '\t' ? '' : edge);
  }

  // A grid draws its frozen columns and its others as separate rows, which belong on one line.
  function visitRestOfRow(first, within) {
    joined.add(first);
    for (const piece of first.closest(GRID)?.querySelectorAll(`[role=row][aria-rowindex="${Number(first.ariaRowIndex)}"]`) ?? []) {
      if (joined.has(piece) || !leading.has(piece) || piece.closest(GRID) !== first.closest(GRID)) continue;
      joined.add(piece);
      visitChildren(piece, piece.checkVisibility(SHOWN) && !within ? getComputedStyle(piece) : null, within);
    }
  }

  // dropIfNeedless runs once all that is inside an element has been listed after it.
  function dropIfNeedless(el, style, index, within) {
    const part = parts[index], inside = parts.slice(index + 1).filter((other) => other.id);
    const before = parts[index - 1]?.text?.trim() === '' ? index - 2 : index - 1;
    if (addsNothing(el, style, part, within, inside)) parts[index] = {text: ''};
    else if (isSameLink(parts[before], part)) parts[part.unnamed ? index : before] = {text: ''};
  }

  // visitControl lists an element if it is interactive, and reports whether its name gave all of its text.
  function visitControl(el, style, box, shown, within) {
    const declared = controlKind(el);
    const kind = declared || (within && !listens(el) && !items.has(el) ? '' : inferredKind(el, style, box));
    // A transparent field is often laid over a drawing of one.
    const seeThrough = isField(el) && style.opacity === '0' && !labelsOf(el).length && parentOf(el).checkVisibility(SHOWN);
    if (!kind || !shown && !seeThrough) return false;
    if (isDisabled(el)) {
      if (!veiled(el, (box.left + box.right) / 2, (box.top + box.bottom) / 2)) say(` (disabled ${kind}: ${nameOf(el)}) `);
      return true;
    }
    const seen = overlap(box, view), isClear = hasArea(seen) && isInClearRow(middleOf(seen)) && style.pointerEvents !== 'none' && !el.closest('[inert]');
    const at = isClear ? middleOf(seen) : pointOn(el, view);
    if (!at) return false;
    if (row) row.isInSight ||= isOnPath(at);
    const about = describe(el, kind);
    const named = kind !== 'scrollable' && (about.name.length <= 80 || isField(el));
    list(el, {...about, long: !named && kind !== 'scrollable'}, at, box);
    return named;
  }

  if (document.documentElement) visit(document.documentElement, null);
  const scroller = document.scrollingElement;
  return {
    url: location.href.slice(0, 4000), title: document.title.slice(0, 300), parts: parts.slice(0, 3000),
    masked, pictured, busy: busy || showsSpinner(), messages: takeMessages(), above: scrollY, below: scroller ? scroller.scrollHeight - scrollY - innerHeight : 0,
  };
}

function contentCorner(frame) {
  const box = frame.getBoundingClientRect(), style = getComputedStyle(frame);
  return {x: box.left + frame.clientLeft + parseFloat(style.paddingLeft), y: box.top + frame.clientTop + parseFloat(style.paddingTop)};
}

// wholeText is all of the document's text, in view or not, as of the last walk.
function wholeText(limit) {
  const inRoots = roots.flatMap((root) => [...root.childNodes]).filter((node) => !UNDRAWN.has(node.localName));
  return [document.body, ...inRoots].map((node) => node?.innerText ?? node?.data ?? '').join('\n').slice(0, limit);
}

const inert = document.implementation.createHTMLDocument();

function copyChildren(el, twin) {
  for (const node of childrenOf(el)) {
    if (node.nodeType === Node.ELEMENT_NODE) twin.append(copy(node));
    else if (node.nodeType === Node.TEXT_NODE) twin.append(node.data);
  }
  return twin;
}

function copy(el) {
  if (el.localName === 'script' && el.type !== 'application/ld+json' || el.localName === 'style' || el.localName === 'noscript') return '';
  if (document.body?.contains(el) && el.localName !== 'script' && getComputedStyle(el).display === 'none') return '';
  if (el.localName === 'meta' && (el.hasAttribute('charset') || el.httpEquiv) || gathered.get(el) === null) return '';
  if (gathered.has(el)) {
    const whole = inert.createElement('div');
    whole.append(gathered.get(el), copyChildren(el, inert.createElement('div')));
    return whole;
  }
  const twin = inert.importNode(el, false);
  if (isField(el)) twin.removeAttribute('value');
  return copyChildren(el, twin);
}

// markup is the document as it is drawn: with shadow roots and gathered grids in place, and without hidden parts, scripts or what was typed.
function markup(limit) {
  const html = '<!doctype html><meta charset="utf-8">' + copy(document.documentElement).outerHTML, gridRedrawn = hasRedrawnGrid();
  gathered = new Map();
  return {url: location.href, html: html.slice(0, limit), gridRedrawn};
}
