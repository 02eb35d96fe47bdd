import "../styles/tokens.css";
import "../styles/base.css";
import "../ui/ui.css";
import "./phone.css";

const form = document.querySelector("form") as HTMLFormElement;
const problem = document.querySelector(".problem") as HTMLElement;

// The QR code carries the pairing code after the #, which a browser sends to nobody.
(form.elements.namedItem("code") as HTMLInputElement).value = location.hash.match(/^#\/pair\/(.*)/)?.[1] ?? "";

form.onsubmit = async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  // Under the page's own policy, no-referrer, a browser may send `null` as the Origin.
  const response = await fetch("pair", { method: "POST", body, referrerPolicy: "same-origin" }).catch(() => null);
  if (response?.ok) location.replace("./");
  else problem.textContent = (await response?.text()) || "The computer does not answer. Is the tunnel up?";
};
