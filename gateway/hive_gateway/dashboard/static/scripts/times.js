const dayAndClock = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" };

export function showTimes(root) {
  const now = new Date();
  for (const time of root.querySelectorAll("time")) {
    const moment = new Date(time.dateTime);
    const year = moment.getFullYear() === now.getFullYear() ? undefined : "numeric";
    time.textContent = moment.toLocaleString([], { year, ...dayAndClock });
    time.title = moment.toLocaleString([], { dateStyle: "full", timeStyle: "long" });
  }
}
