// Small helpers for drawing. Text goes in as text. Only `html` takes markup, and only what Python has cleaned.

const TOAST_MILLISECONDS = 5000;

export const byId = (id) => document.getElementById(id);

/** An element. A child that is false or null is left out, and a name with a hyphen is an attribute. */
export function element(tag, properties = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.includes("-")) made.setAttribute(name, value);
    else made[name] = value;
  }
  made.append(...children.filter((child) => child || child === 0));
  return made;
}

export const html = (tag, cleaned, className = "") => element(tag, { innerHTML: cleaned, className });

export const keyCap = (key) => element("kbd", { "aria-hidden": true }, key);

export function button(label, onclick, { key, className = "" } = {}) {
  return element("button", { type: "button", onclick, className }, label, key && keyCap(key));
}

const drawnFrom = new WeakMap();

/** Fill a box with what `draw` returns, unless `facts` are as they were. That keeps the focus and the scrolling. */
export function redraw(box, facts, draw) {
  const signature = JSON.stringify(facts);
  if (drawnFrom.get(box) === signature) return;
  drawnFrom.set(box, signature);
  box.replaceChildren(...draw().filter(Boolean));
}

export function setText(box, text) {
  if (box.textContent !== text) box.textContent = text;
}

export function points(value) {
  return value === null ? "–" : String(Number(value.toFixed(6))).replace("-", "−");
}

export const signedPoints = (value) => (value > 0 ? "+" : "") + points(value);

/** The number that someone typed, with a decimal point or a decimal comma, or NaN. */
export function typedNumber(text) {
  const plain = text.trim().replace(",", ".").replace("−", "-");
  return /^[-+]?(\d+\.?\d*|\.\d+)$/.test(plain) ? Number(plain) : NaN;
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

const TIME = new Intl.DateTimeFormat(undefined, {
  day: "numeric",
  month: "short",
  hour: "numeric",
  minute: "2-digit",
});

export const when = (time) => TIME.format(new Date(time));

let toastTimer;

/** Say something for a few seconds. What must not be missed is a notice instead. */
export function toast(text) {
  byId("toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId("toast").replaceChildren(), TOAST_MILLISECONDS);
}
