// One event stream for all tabs, since a browser gives a site only six connections.
// The tab that claimed it last holds it, and passes on what it hears.
const RETRY_MS = 1500;

export function listen(handlers) {
  let tabs, source, timer;
  let claimed = 0;

  function tell(kind, value) {
    tabs.postMessage({ kind, value });
    handlers[kind](value);
  }

  function close() {
    clearTimeout(timer);
    source?.close();
    source = null;
  }

  function claim() {
    close();
    claimed = Math.max(Date.now(), claimed + 1) + Math.random();
    tabs.postMessage({ kind: "claim", value: claimed });
    source = new EventSource("/live/events");
    source.onopen = () => tell("connected", true);
    source.onmessage = (event) => tell("topics", JSON.parse(event.data));
    source.addEventListener("signed-out", () => tell("signedOut"));
    source.onerror = () => {
      // A refusal, unlike a lost connection, may mean that the session is over. Looking again finds out.
      if (source.readyState === EventSource.CLOSED) handlers.topics(["needs-you"]);
      close();
      tell("connected", false);
      timer = setTimeout(claim, RETRY_MS);
    };
  }

  function received({ data: { kind, value } }) {
    if (kind === "claim") {
      if (source && value < claimed) return tabs.postMessage({ kind, value: claimed });
      claimed = value;
      close();
    } else if (kind === "release") {
      clearTimeout(timer);
      if (!source) timer = setTimeout(claim, 500 + Math.random() * 500);
    } else handlers[kind](value);
  }

  function join() {
    tabs = new BroadcastChannel("hive");
    tabs.onmessage = received;
    claim();
  }

  function leave() {
    if (!tabs) return;
    close();
    tabs.postMessage({ kind: "release" });
    tabs.close();
    tabs = null;
  }

  const wake = () => (tabs ? source || claim() : join());
  addEventListener("pagehide", leave);
  addEventListener("pageshow", wake);
  document.addEventListener("freeze", leave);
  document.addEventListener("resume", wake);
  document.addEventListener("visibilitychange", () => document.hidden || wake());
  join();
}
