// Keeps a click from landing on a decision that the owner did not aim at.
const HOLD_MS = 900;
const LINGER_MS = 3000;
const holds = new WeakMap();

function places() {
  const cover = document.getElementById("app-request")?.offsetHeight; // It may have covered any button.
  return new Map(
    [...document.querySelectorAll(".decision button")].map((button) => {
      const { top, left } = button.getBoundingClientRect();
      return [button, [Math.round(top), Math.round(left), cover].join()];
    }),
  );
}

// Call this before a change, and what it returns after: buttons that came or moved are off for a moment.
export function watchButtons() {
  const before = places();
  return () => {
    for (const [button, place] of places()) {
      if (before.get(button) === place) continue;
      button.disabled = true;
      clearTimeout(holds.get(button));
      holds.set(button, setTimeout(() => (button.disabled = false), HOLD_MS));
    }
  };
}

export function steadily(change) {
  const holdMoved = watchButtons();
  change();
  holdMoved();
}

// A card that no longer waits keeps its place until the pointer has left the list. Bad news stays.
export function linger(card) {
  card.dataset.over = "";
  card.querySelector("fieldset").disabled = true;
  const timer = setInterval(() => {
    const isPointedAt = matchMedia("(hover: hover)").matches && card.parentElement.matches(":hover");
    if (isPointedAt || card.querySelector(".htmx-request, .notice.bad")) return;
    clearInterval(timer);
    steadily(() => card.remove());
  }, LINGER_MS);
}
