// An element with an id and `data-live="topic …"` is redrawn from the server when such a topic is heard.
// Only its children that changed are replaced. Text boxes belong outside these regions.
import { showTimes } from "./times.js";
import { linger, steadily } from "./steady.js";

const PAUSE_MS = 400;
const title = document.title;
const served = new WeakMap(); // Each child's HTML as the server sent it.
const stale = new Set();
let isRefreshing = false;

export function hear(topics) {
  for (const region of document.querySelectorAll("[data-live]")) {
    const prefixes = ["*", "health", ...region.dataset.live.split(" ").filter(Boolean)];
    if (topics.some((topic) => prefixes.some((prefix) => topic.startsWith(prefix)))) stale.add(region);
  }
  refresh();
}

async function refresh() {
  // A tab in the background keeps only its frame fresh, for the count in its title.
  const due = [...stale].filter((region) => !document.hidden || "frame" in region.dataset);
  if (isRefreshing || !due.length) return;
  isRefreshing = true;
  due.forEach((region) => stale.delete(region));
  try {
    const frameOnly = due.every((region) => "frame" in region.dataset);
    const reply = await fetch(frameOnly ? "/live/frame" : location.href, { headers: { "hx-request": "true" } });
    if (reply.status === 401) return location.reload();
    const fresh = new DOMParser().parseFromString(await reply.text(), "text/html");
    steadily(() => due.forEach((region) => merge(region, fresh.getElementById(region.id))));
    showCount();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error; // The server is away, and its next stream marks everything stale.
  } finally {
    setTimeout(() => {
      isRefreshing = false;
      refresh();
    }, PAUSE_MS);
  }
}

function merge(region, fresh) {
  if (!fresh) return;
  region.dataset.live = fresh.dataset.live;
  const opened = [...region.querySelectorAll("details[id][open]")].map((details) => details.id);
  const focusedLink = region.contains(document.activeElement) && document.activeElement.href;

  const unclaimed = new Set([...region.children].filter((child) => !("over" in child.dataset)));
  const wanted = [...fresh.children].map((child) => {
    const html = child.outerHTML;
    const same = [...unclaimed].find((old) => served.get(old) === html);
    unclaimed.delete(same);
    return same ?? adopt(child);
  });
  unclaimed.forEach((old) => ("lingers" in old.dataset ? linger(old) : old.remove()));

  let next = region.firstElementChild;
  for (const child of wanted) {
    while (next && "over" in next.dataset) next = next.nextElementSibling;
    if (child === next) next = next.nextElementSibling;
    else htmx.process(region.insertBefore(child, next));
  }

  opened.forEach((id) => document.getElementById(id)?.setAttribute("open", ""));
  if (focusedLink && !region.contains(document.activeElement)) {
    [...region.querySelectorAll("a")].find((link) => link.href === focusedLink)?.focus({ preventScroll: true });
  }
}

function adopt(child) {
  served.set(child, child.outerHTML);
  showTimes(child);
  return child;
}

function showCount() {
  const count = document.getElementById("waiting").textContent.trim();
  document.title = count ? `(${count}) ${title}` : title;
}

document.querySelectorAll("[data-live] > *").forEach(adopt);
showTimes(document);
showCount();
document.addEventListener("visibilitychange", refresh);
