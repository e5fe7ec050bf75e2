import "./forms.js";
import { hear } from "./regions.js";
import { listen } from "./stream.js";

listen({
  topics: hear,
  connected: (isUp) => (document.getElementById("connection").hidden = isUp),
  signedOut: () => location.reload(),
});
document.addEventListener("hive:changed", () => hear(["*"]));
