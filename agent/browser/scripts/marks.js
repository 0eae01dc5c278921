// The numbered boxes on a screenshot.

const COLOURS = ['#d6001c', '#0050d8', '#007a33', '#8a1fc2', '#b84a00', '#00727a', '#c2007a'];
let overlay;

// mark draws on a popover, since nothing else is sure to lie above a modal dialog.
function mark(marks) {
  unmark();
  overlay = document.createElementNS('http://www.w3.org/1999/xhtml', 'canvas');
  Object.assign(overlay, {width: innerWidth, height: innerHeight, popover: 'manual'});
  overlay.style.cssText = ['all:initial', 'position:fixed', 'left:0', 'top:0', 'pointer-events:none', ''].join('!important;');
  const pen = overlay.getContext('2d', {willReadFrequently: true});
  pen.font = 'bold 12px sans-serif';
  pen.lineWidth = 2;
  for (const {number, box} of marks) {
    pen.strokeStyle = COLOURS[number % COLOURS.length];
    pen.strokeRect(box.left, box.top, box.right - box.left, box.bottom - box.top);
  }
  for (const {number, box} of marks) {
    const width = pen.measureText(number).width + 4, left = Math.max(box.left - 1, 0), top = Math.max(box.top - 11, 0);
    pen.fillStyle = COLOURS[number % COLOURS.length];
    pen.fillRect(left, top, width, 13);
    pen.fillStyle = 'white';
    pen.fillText(number, left + 2, top + 11);
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
}

function unmark() {
  overlay?.remove();
}
