// Runs before the first paint, so that a chosen theme never flashes the other one.
{
  const root = document.documentElement;
  const system = () => (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  const apply = () => (root.dataset.theme = localStorage.getItem("theme") ?? "");
  apply();
  addEventListener("storage", apply);
  addEventListener("click", (event) => {
    if (!event.target.closest("[data-theme-toggle]")) return;
    const next = (root.dataset.theme || system()) === "dark" ? "light" : "dark";
    // Switching back to the system's theme means following the system again.
    if (next === system()) localStorage.removeItem("theme");
    else localStorage.setItem("theme", next);
    apply();
  });
}
