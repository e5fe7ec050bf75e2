// What htmx leaves to us: failures in words, clearing a form that worked, and Ctrl+Enter.
import { steadily, watchButtons } from "./steady.js";

const sent = new WeakMap();
const texts = (form) => JSON.stringify([...new FormData(form)]);

function complain(form, words) {
  const notice = Object.assign(document.createElement("p"), { className: "notice bad", role: "alert" });
  notice.textContent = words;
  steadily(() => form.querySelector(".feedback").replaceChildren(notice));
}

document.addEventListener("htmx:beforeRequest", ({ target }) => sent.set(target, texts(target)));

document.addEventListener("htmx:sendError", ({ target }) =>
  complain(target, "HivemindOS did not answer. Check that it is running, then try again."),
);

document.addEventListener("htmx:responseError", ({ target, detail: { xhr } }) => {
  const isProblem = xhr.getResponseHeader("content-type") === "application/problem+json";
  complain(target, isProblem ? JSON.parse(xhr.responseText).detail : `The server answered ${xhr.status}. Try again.`);
});

document.addEventListener("htmx:beforeSwap", () => queueMicrotask(watchButtons()));

document.addEventListener("hive:changed", ({ target }) => {
  if (sent.get(target) === texts(target)) target.reset(); // Unless the owner has typed on since.
});

document.addEventListener("keydown", ({ target, key, ctrlKey, metaKey }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("textarea")) target.form.requestSubmit();
});
