// What a page does between two looks at it.

const LIVE = '[role=alert], [role=status], [aria-live=polite], [aria-live=assertive], [class*=toast i], [class*=snackbar i]';
const stirred = new Set(), announced = new Map();
const messageIn = (el) => el.checkVisibility({visibilityProperty: true}) && boxesOf(el).length ? squeeze(el.innerText).slice(0, 2000) : '';

// A message is read a moment after it was touched, once for all the changes that drew it.
function readMessages() {
  for (const el of stirred) {
    const text = messageIn(el);
    if (!text || announced.get(text)?.isUp && announced.get(text).el === el) continue;
    announced.set(text, {el, isNew: true, isUp: true});
    if (announced.size > 20) announced.delete(announced.keys().next().value);
  }
  for (const [text, message] of announced) message.isUp &&= messageIn(message.el) === text;
  stirred.clear();
}

function noteChanges(changes) {
  const wasStill = !stirred.size;
  for (const {target, addedNodes} of changes.slice(-300)) {
    const regions = [(target.parentElement && !target.closest ? target.parentElement : target).closest?.(LIVE)];
    for (const node of addedNodes) if (node.matches) regions.push(node.matches(LIVE) ? node : node.querySelector(LIVE));
    for (const region of regions) if (region) stirred.add(region);
  }
  if (wasStill && stirred.size) setTimeout(readMessages, 60);
}

const watcher = new MutationObserver(noteChanges);
watcher.observe(document, {subtree: true, childList: true, characterData: true, attributeFilter: ['class', 'style', 'hidden']});

// Nobody can ask a document that has gone, so it hands in its messages as it goes.
for (const type of ['beforeunload', 'pagehide']) {
  addEventListener(type, () => {
    noteChanges(watcher.takeRecords());
    readMessages();
    for (const text of takeMessages().fresh) globalThis.handInMessage?.(text);
  });
}

// takeMessages returns the alerts and the like that have been shown since it was last called, and those that are in view now.
function takeMessages() {
  const messages = {fresh: [], inView: []};
  for (const [text, message] of announced) {
    if (message.isNew) messages.fresh.push(text);
    [message.isNew, message.isUp] = [false, messageIn(message.el) === text];
    if (message.isUp && leading.has(message.el) && message.el.checkVisibility(SHOWN)) messages.inView.push(text);
  }
  return messages;
}

// saysBusy reports whether an element declares that more is to come.
const saysBusy = (el) => el.ariaBusy === 'true' || el.role === 'progressbar' && el.ariaValueNow === null;

function showsSpinner() {
  return document.getAnimations().some(({effect, playState}) => playState === 'running' && effect?.getTiming().iterations === Infinity &&
    boxes.has(effect.target) && /spin|load|skeleton/i.test(effect.target.getAttribute('class')) && effect.target.checkVisibility(SHOWN));
}

// choicesShown grows when a click opens a menu or a form.
function choicesShown() {
  const choices = document.querySelectorAll('a[href], button, input, select, li, [role^=menuitem], [role=option]');
  return [...choices].filter((el) => el.checkVisibility(SHOWN)).length;
}

// linesShown goes by a line's words without its digits, so that a clock says nothing new.
const linesShown = () => new Map((document.body?.innerText ?? '').split('\n').map((line) => [line.replace(/\d+/g, ''), line]));

const heldBack = () => document.querySelectorAll(':disabled, [aria-disabled=true], [aria-busy=true], [role=progressbar]').length;

// outset is how the page stood before an action, with the lines that have appeared since.
let outset;

function noteOutset() {
  outset = {choices: choicesShown(), heldBack: heldBack(), lines: linesShown(), added: new Map()};
}

// sinceOutset also hands over the few words that have come and gone, which the model would have seen if the step had not waited.
function sinceOutset() {
  const lines = linesShown(), {added} = outset;
  for (const [words, line] of lines) if (words.trim() && !outset.lines.has(words)) added.set(words, squeeze(line));
  const gone = [...added].filter(([words, line]) => !lines.has(words) && line.length <= 300).map(([, line]) => line);
  return {offers: choicesShown() > outset.choices, says: added.size > 0, works: heldBack() > outset.heldBack, gone: gone.length <= 3 ? gone : []};
}
