// What an element is, what it is called, and whether a click would reach it.
// The scripts in this folder share one scope, in an isolated world: a page can
// change its own DOM, but none of the functions and tables used here.

// nodeIds holds elements' DevTools node IDs, and listeners the IDs of those that listen for a click.
const nodeIds = new WeakMap();
let listeners = new Set();
const closedRoots = new WeakMap();
const secretFields = new WeakSet();
const secrets = [];
let masked = false;
const typedInto = new WeakSet();

const ROLES = new Set(('button link checkbox radio switch tab menuitem menuitemcheckbox menuitemradio ' +
  'option combobox textbox searchbox slider spinbutton treeitem').split(' '));
const BUTTON_INPUTS = new Set(['button', 'submit', 'reset', 'image']);
const STATES = ['aria-checked', 'aria-selected', 'aria-expanded', 'aria-pressed', 'aria-invalid'];
const SHOWN = {opacityProperty: true, visibilityProperty: true};

const squeeze = (text) => (text ?? '').replace(/\s+/g, ' ').trim();
const rootOf = (el) => el.shadowRoot ?? closedRoots.get(el);
const parentOf = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
const isField = (el) => el.localName === 'textarea' || el.localName === 'select' ||
  el.localName === 'input' && !BUTTON_INPUTS.has(el.type);
const listens = (el) => listeners.has(nodeIds.get(el));
const isFrame = (el) => el.localName === 'iframe' || el.localName === 'frame';
const isDisabled = (el) => el.matches(':disabled') || el.getAttribute('aria-disabled') === 'true';
const isVast = (box) => box.width * box.height > innerWidth * innerHeight / 2;
const hasArea = (box) => box.right - box.left > 1 && box.bottom - box.top > 1;
const viewport = () => ({left: 0, top: 0, right: innerWidth, bottom: innerHeight});
const overlap = (a, b) => ({
  left: Math.max(a.left, b.left), top: Math.max(a.top, b.top),
  right: Math.min(a.right, b.right), bottom: Math.min(a.bottom, b.bottom),
});

function holds(outer, node) {
  while (node && node !== outer) node = parentOf(node);
  return Boolean(node);
}

const allLabels = document.getElementsByTagName('label');

// labelsOf avoids el.labels, which searches the whole document.
function labelsOf(el) {
  if (!('labels' in el)) return [];
  if (el.getRootNode() !== document) return [...el.labels ?? []];
  const labels = el.id ? [...allLabels].filter((label) => label.htmlFor === el.id) : [];
  const around = el.closest('label:not([for])');
  return around?.control === el ? [around, ...labels] : labels;
}

function topmost(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el && (inner = rootOf(el)?.elementFromPoint(x, y)) && inner !== el;) el = inner;
  return el;
}

function reaches(el, x, y) {
  const hit = topmost(x, y);
  if (holds(el, hit) || labelsOf(el).some((label) => holds(label, hit))) return true;
  // Text that is slotted into an element counts as its host's.
  return hit !== null && hit === el.getRootNode().host && el.getRootNode().elementsFromPoint(x, y).includes(el);
}

const SPOTS = [[.5, .5], [.15, .15], [.85, .85], [.85, .15], [.15, .85]];

// boxesOf returns an element's boxes or, if it has none (as with a link around a floated picture), its children's.
function boxesOf(el) {
  const lines = el.getClientRects(), own = (lines.length === 1 ? [lines[0]] : [...lines]).filter(hasArea); // the list's iterator is slow
  return own.length ? own : [...el.children].map((child) => child.getBoundingClientRect()).filter(hasArea);
}

// pointOn finds a place within view where a click would land on the element.
function pointOn(el, view) {
  for (const whole of boxesOf(el)) {
    const box = overlap(whole, view);
    if (!hasArea(box)) continue;
    for (const [across, down] of SPOTS) {
      const x = box.left + (box.right - box.left) * across, y = box.top + (box.bottom - box.top) * down;
      if (reaches(el, x, y)) return {x, y};
    }
  }
  return null;
}

// controlKind names an element that declares itself a control.
function controlKind(el) {
  const role = el.getAttribute('role');
  switch (el.localName) {
    case 'input':
      if (BUTTON_INPUTS.has(el.type)) return 'button';
      return el.type === 'text' ? (role === 'combobox' ? role : 'textbox') : el.type;
    case 'select':
      return 'select';
    case 'textarea':
      return 'textarea';
    case 'label': // it stands in for a control that is styled away
      return el.control && !isPlainToSee(el.control) && el.control.type !== 'file' ? controlKind(el.control) : '';
  }
  if (ROLES.has(role)) return role;
  if (role === 'gridcell' || (role === 'columnheader' || role === 'rowheader' || el.localName === 'td') && isInGrid(el)) return 'cell';
  if (el.localName === 'button' || el.localName === 'summary') return 'button';
  if (el.localName === 'a' && el.hasAttribute('href')) return 'link';
  return el.isContentEditable && !el.parentElement?.isContentEditable ? 'textarea' : '';
}

const isInGrid = (cell) => /grid$/.test(cell.closest('table:not([role]), [role$=grid], [role=table]')?.role);

function isPlainToSee(el) {
  const box = el.getBoundingClientRect();
  return hasArea(box) && box.right > 0 && el.checkVisibility(SHOWN);
}

// inferredKind names an element that only behaves like a control.
function inferredKind(el, style, box) {
  if (el === document.body || el === document.documentElement) return '';
  if (style.overflowY !== 'visible' && /auto|scroll/.test(style.overflow) && (el.scrollHeight > el.clientHeight + 4 || el.scrollWidth > el.clientWidth + 4)) {
    if (listens(el)) shareOut(el, box);
    return 'scrollable';
  }
  if (el.localName === 'label' && el.control) return '';
  if (el.getAttribute('draggable') === 'true') return 'draggable';
  if (el.localName === 'canvas') return 'canvas';
  const points = style.cursor === 'pointer' && (!parentOf(el) || getComputedStyle(parentOf(el)).cursor !== 'pointer');
  const hears = listens(el) || el.hasAttribute('onclick');
  if (!hears && !points && !items.has(el) && el.getAttribute('tabindex') !== '0' || el.role === 'row' && el.querySelector('[role=gridcell], [role=columnheader]')) return '';
  if ((hears && !points || LISTS.has(el.localName) || items.has(el) && !wordsIn(el)) && shareOut(el, box)) return '';
  // Frameworks listen on their outermost element for every click within it.
  return el.firstElementChild && isVast(box) || GROUP_ROLES.has(el.role) ? '' : 'clickable';
}

function childrenOf(el) {
  const nodes = el.localName === 'slot' ? el.assignedNodes() : [];
  if (nodes.length) return nodes;
  for (let node = (rootOf(el) ?? el).firstChild; node; node = node.nextSibling) nodes.push(node); // several times quicker than childNodes
  return nodes;
}

// wordsIn is the start of an element's text as it is drawn, shadow roots and pictures included.
function wordsIn(el) {
  let text = '';
  (function gather(parent) {
    for (const node of childrenOf(parent)) {
      if (text.length > 300) return;
      if (node.nodeType === Node.TEXT_NODE) text += node.data.replace(/\s+/g, ' ');
      if (node.nodeType !== Node.ELEMENT_NODE || isField(node)) continue;
      const {display, visibility} = getComputedStyle(node);
      if (display === 'none' || visibility === 'hidden' || node.localName === 'style') continue;
      const gap = display === 'inline' || display === 'contents' ? '' : ' ';
      const label = node.getAttribute('aria-label') ?? node.getAttribute('alt');
      text += gap;
      if (label) text += ` ${label} `; else gather(node);
      text += gap;
    }
  })(el);
  return squeeze(text);
}

// labelOf is what the page calls an element for its readers.
function labelOf(el) {
  const attribute = (name) => squeeze(el.getAttribute(name));
  const labels = [...attribute('aria-labelledby').split(' ').map((id) => id && el.getRootNode().getElementById?.(id)), ...labelsOf(el)];
  const own = () => {
    if (el.localName === 'input') return BUTTON_INPUTS.has(el.type) ? el.value || attribute('alt') || el.type : '';
    return isField(el) || el.isContentEditable || isFrame(el) ? '' : wordsIn(el);
  };
  const stated = attribute('aria-label') || squeeze(labels.filter(Boolean).map(wordsIn).join(' '));
  const drawn = own();
  const both = stated && drawn && !stated.includes(drawn) ? `${stated}: ${drawn}` : stated || drawn;
  return (both || attribute('placeholder') || attribute('title') || attribute('alt')).slice(0, 300);
}

// hintOf is what the markup gives away of an element that has no label, such as an icon. An empty cell is just that.
function hintOf(el) {
  if (controlKind(el) === 'cell') return '';
  const first = (from, ...names) => names.map((name) => squeeze(from?.getAttribute(name))).find(Boolean);
  const icon = el.localName === 'img' ? el : el.querySelector('[title], [data-icon], use, img, svg[class], i[class]');
  const file = icon?.localName === 'img' && !icon.src.startsWith('data:') && icon.src.split(/[?#]/)[0].split('/').pop();
  return (first(icon, 'title', 'data-icon') || first(el, 'name', 'id', 'href', 'class') || first(icon, 'href', 'class') || file || '').slice(0, 300);
}

const nameOf = (el) => labelOf(el) || hintOf(el);

function mask(field) {
  masked = true;
  secretFields.add(field);
  field.style.setProperty('-webkit-text-security', 'disc', 'important');
}

// describe gives all that the model is told of an element, but for its number.
function describe(el, kind) {
  const control = el.localName === 'label' && el.control || el;
  const flags = STATES.filter((state) => el.getAttribute(state) === 'true').map((state) => state.slice('aria-'.length));
  const label = kind === 'scrollable' ? squeeze(el.getAttribute('aria-label')) : labelOf(el);
  const about = kind === 'scrollable' || label ? {kind, name: label, flags} : {kind, name: hintOf(el), unnamed: true, flags};
  if (control.readOnly && isField(control) || el.ariaReadOnly === 'true' && kind !== 'cell') flags.push('read-only');
  if (kind === 'slider' || kind === 'range' || kind === 'spinbutton') {
    const [least, most] = kind === 'range' ? [control.min || 0, control.max || 100] : [el.ariaValueMin, el.ariaValueMax];
    if (least !== null && most !== null) flags.push(`${Number(least)} to ${Number(most)}`);
    about.value = (el.ariaValueText ?? el.ariaValueNow ?? '').slice(0, 600);
  }
  if (control.type === 'password') secretFields.add(control); // and so it stays, if the page offers to show it
  const echoes = (secret) => control.value.length > 3 && secret.includes(control.value);
  if (isField(control) && !typedInto.has(control) && secrets.some(echoes)) mask(control); // or shows it in another field
  if (secretFields.has(control)) {
    if (control.type !== 'password') mask(control); // the site may have filled it in, as after a failed login
    if (control.value) flags.push('filled');
  } else if (control.type === 'checkbox' || control.type === 'radio') {
    if (control.checked) flags.push('checked');
  } else if (control.localName === 'select') {
    about.value = [...control.selectedOptions].map((option) => option.label).join(', ').slice(0, 600);
    about.options = [...control.options].slice(0, 8).map((option) => option.label.slice(0, 300));
    if (control.multiple) flags.push('takes several');
    if (control.length > 8) flags.push(`${control.length} options`);
  } else if (control.type === 'file') {
    about.value = [...control.files].map((file) => file.name).join(', ');
  } else if (isField(control) || el.isContentEditable) {
    about.value = (isField(control) ? control.value : el.innerText).slice(0, 4000).trimEnd();
  } else if (el.localName === 'summary' && el.parentElement?.open) {
    flags.push('expanded');
  } else if (kind === 'scrollable' && el.scrollTop + el.clientHeight < el.scrollHeight - 4) {
    flags.push('more below');
  }
  return about;
}
