// Check the answers to problems in the page. The forms and their hidden replies are written by problems.py.
(() => {
  const PLAIN_NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/;
  const COMMAS_BETWEEN_THOUSANDS = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;
  const POINTS_BETWEEN_THOUSANDS = /^[+-]?[1-9]\d{0,2}(\.\d{3})+,\d*$/;
  const SPACE_BETWEEN_THOUSANDS = /(?<=\d)\s(?=\d{3}(?![\d/]))/g;
  const ROUNDING = 1e-9; // A relative margin, so that an answer exactly at the tolerance counts.

  // "1,250" is 1250 to some readers and 1.25 to others, so a text can have more than one reading.
  function decimalReadings(text) {
    const spellings = [text.replace(",", ".")];
    if (COMMAS_BETWEEN_THOUSANDS.test(text)) spellings.push(text.replaceAll(",", ""));
    if (POINTS_BETWEEN_THOUSANDS.test(text)) spellings.push(text.replaceAll(".", "").replace(",", "."));
    return spellings.filter((spelling) => PLAIN_NUMBER.test(spelling)).map(Number);
  }

  function fractionReadings(text) {
    const [above, below, ...extra] = text.split("/").map((part) => decimalReadings(part.trim()));
    if (extra.length) return [];
    if (!below) return above;
    return above.flatMap((top) => below.map((bottom) => top / bottom));
  }

  // Every number that the reader may have meant.
  function readings(typed) {
    const text = typed
      .normalize("NFKC")
      .toLowerCase()
      .replace(/[−–—‐]/g, "-")
      .replace(/⁄/g, "/")
      .replace(/[$£€]/g, "")
      .replace(/-\s+/g, "-")
      .replace(SPACE_BETWEEN_THOUSANDS, "")
      .trim();
    // A mixed number such as 1½ would read as 11/2 once it is normalised.
    if (/\d[¼-¾⅐-⅞]/.test(typed)) return [];
    const numbers = fractionReadings(text.replace(/%$/, "")).filter(Number.isFinite);
    return text.endsWith("%") ? numbers.flatMap((number) => [number, number / 100]) : numbers;
  }

  function judgeNumber(form) {
    const input = form.querySelector("input");
    const numbers = readings(input.value);
    if (!numbers.length) return { outcome: "unread", words: "Type a number, such as 2.5, −3 or 1/4." };

    const distance = (element) => Math.min(...numbers.map((number) => Math.abs(number - element.dataset.value)));
    const matches = (element) =>
      distance(element) <= Number(input.dataset.tolerance) + ROUNDING * Math.abs(element.dataset.value);
    if (matches(input)) return { outcome: "right", words: "Right." };

    const [reply] = [...form.querySelectorAll(".reply")].filter(matches).sort((a, b) => distance(a) - distance(b));
    if (reply) return { outcome: "wrong", words: "Not yet. ", reply };
    return { outcome: "wrong", words: "Not yet. Check your working, or open the hint." };
  }

  function judgeChoice(form) {
    const chosen = form.querySelector("input:checked");
    if (!chosen) return { outcome: "unread", words: "Choose an answer first." };
    const reply = chosen.closest(".choice").querySelector(".reply");
    return { outcome: chosen.value, words: chosen.value === "right" ? "Right. " : "Not yet. ", reply };
  }

  function announce(form, { outcome, words, reply }) {
    const verdict = form.querySelector(".verdict");
    verdict.dataset.outcome = outcome;
    verdict.replaceChildren(words, ...(reply ? reply.cloneNode(true).childNodes : []));
  }

  document.addEventListener("submit", (event) => {
    const form = event.target.closest(".question form");
    if (!form) return;
    event.preventDefault();
    announce(form, form.querySelector("fieldset") ? judgeChoice(form) : judgeNumber(form));
  });

  // A verdict must not stay beside an answer that has since been changed.
  document.addEventListener("input", (event) => {
    const form = event.target.closest(".question form");
    if (form) announce(form, { outcome: "", words: "" });
  });
})();
