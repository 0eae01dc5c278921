// Runs in the page's own world during one action, since only there can its timers be seen.
// It returns an object that tells of those which the action set off, and puts everything back at stop.
(() => {
  const INPUT = /click|(mouse|pointer|key)(down|up|press)|submit|change/;
  const {setTimeout, setInterval, clearTimeout, clearInterval} = window;
  const began = performance.now(), timers = new Map(), replies = [];
  let running;

  // An interval of under a second is an animation, such as an editor's caret.
  const setting = (original) => new Proxy(original, {
    apply(set, self, [work, delay, ...rest]) {
      if (typeof work !== 'function' || set === setInterval && !(delay >= 1000)) return set.call(self, work, delay, ...rest);
      const timer = {at: performance.now(), delay: Number(delay) || 0, isCaused: running?.isCaused || INPUT.test(window.event?.type)};
      const id = set.call(self, function(...given) {
        if (set === setTimeout) timers.delete(id);
        running = timer;
        setTimeout(() => running === timer && (running = null)); // not at once, since code that awaits this timer runs after it
        return work.apply(this, given);
      }, delay, ...rest);
      timers.set(id, timer);
      return id;
    },
  });
  const clearing = (original) => new Proxy(original, {apply: (clear, self, [id]) => (timers.delete(id), clear.call(self, id))});
  const originals = {setTimeout, setInterval, clearTimeout, clearInterval};
  const ours = {setTimeout: setting(setTimeout), setInterval: setting(setInterval), clearTimeout: clearing(clearTimeout), clearInterval: clearing(clearInterval)};
  Object.assign(window, ours);

  const noteReplies = (entries) => replies.push(...entries.filter((entry) => entry.startTime > began && /fetch|xmlhttp/.test(entry.initiatorType)));
  const observer = new PerformanceObserver((list) => noteReplies(list.getEntries()));
  observer.observe({type: 'resource'});

  function stop() {
    observer.disconnect();
    for (const name in ours) if (window[name] === ours[name]) window[name] = originals[name];
  }
  setTimeout(stop, 40000); // a dialog keeps the gateway from calling it

  // A timer that is set as the site answers is how a page asks again whether a file is ready.
  const followsReply = ({at, delay}) => delay >= 200 && replies.some((reply) => at > reply.responseEnd - 100 && at < reply.responseEnd + 500);
  return {
    stop,
    anyUnder(longest) {
      noteReplies(observer.takeRecords());
      return [...timers.values()].some((timer) => timer.delay < longest && (timer.isCaused || followsReply(timer)));
    },
  };
})()
