// Stands in for the browser's clock, so that what a test measures does not depend on the host's
// speed. The PC runs, and time passes, only while a test calls runMachine(). Then time passes when
// the clock is read, and leaps when v86 would sleep. This is run before the page's own scripts.
{
  const MS_PER_READING = 0.005;
  const RUN_MS = 200;
  const SLICE_MS = 20; // between slices, the code that v86 has compiled arrives
  const START_DATE = Date.parse("2026-06-01T12:00:00Z");
  const SWITCHED_ON = 60_000; // a PC may start long after the page was opened
  let now = SWITCHED_ON;
  let isRunning = false;
  performance.now = () => (now += isRunning ? MS_PER_READING : 0);
  const isToSearch = location.hash === "#search"; // the search opens only if Date.now() moves
  if (!isToSearch) Date.now = () => START_DATE + Math.floor(now);
  /** Time passes in which the PC gets no CPU, as when the browser is busy. */
  window.stall = (ms) => (now += ms);

  // v86 compiles hot code in the background, so the host would choose when that code arrives.
  const instantiate = WebAssembly.instantiate;
  WebAssembly.instantiate = async (code, imports) => code instanceof Uint8Array
    ? { instance: new WebAssembly.Instance(new WebAssembly.Module(code), imports) }
    : instantiate(code, imports);

  // v86 asks a worker to wake it after `t` ms, with the number `tick`.
  let latest = null;
  class Waker {
    request = null;

    constructor() {
      now = SWITCHED_ON; // so that a PC runs the same, whatever ran on the page before
    }

    postMessage(request) {
      this.request = request;
      latest = this;
    }

    wake() {
      const { t, tick } = this.request;
      this.request = null;
      now += Math.max(0, t);
      isRunning = true;
      this.onmessage({ data: tick });
      isRunning = false;
    }

    terminate() {}
  }
  // The theme's worker indexes the site at each load, which is wasted unless the page is to search.
  const NoSearch = class extends EventTarget { postMessage() {} };
  window.Worker = new Proxy(Worker, {
    construct(Real, [url, options]) {
      if (String(url).startsWith("blob:")) return new Waker();
      const isWasted = String(url).includes("/search.") && !isToSearch;
      return isWasted ? new NoSearch() : new Real(url, options);
    },
  });

  // Painting with no GPU costs more than the emulation, so it is done once after each run.
  const painters = new Map();
  let painterCount = 0;
  if (/\/(index\.html)?$/.test(location.pathname)) {
    window.requestAnimationFrame = (paint) => (painters.set(++painterCount, paint), painterCount);
    window.cancelAnimationFrame = (id) => painters.delete(id);
  }

  /** Returns whether there was a PC to run. A PC that starts meanwhile waits for the next call. */
  window.runMachine = async () => {
    const [start, pc] = [now, latest];
    while (pc?.request && now < start + RUN_MS) {
      for (const end = now + SLICE_MS; pc.request && now < end;) pc.wake();
      await scheduler.postTask(() => {});
    }
    const due = [...painters.values()];
    painters.clear();
    due.forEach((paint) => paint(now));
    return Boolean(pc?.request);
  };
}
