// What the theme leaves undone on a phone and on paper.
(() => {
  const SMALLEST_FORMULA = 0.65; // Below this it would be too small to read, so it scrolls instead.

  // On a phone the contents are a drawer, which would otherwise go on covering the section that was chosen.
  document.addEventListener("click", (event) => event.target.closest("a[href]")?.closest("dialog")?.close());

  // Browsers print on white whatever the theme, so the dark theme's pale text would vanish.
  let themeOnScreen;
  addEventListener("beforeprint", () => {
    themeOnScreen = document.documentElement.dataset.theme;
    document.documentElement.dataset.theme = "light";
  });
  addEventListener("afterprint", () => (document.documentElement.dataset.theme = themeOnScreen));

  // MathJax does not break lines, so a displayed formula that is too wide is set smaller.
  function fitFormulas() {
    const boxes = [...document.querySelectorAll("div.math mjx-container")];
    const formulas = boxes.map((box) => box.querySelector("mjx-math"));
    // Measuring all of them before changing any lets the browser lay the page out only twice.
    for (const formula of formulas) formula.style.fontSize = "";
    const scales = boxes.map((box, i) => (box.clientWidth - 4) / formulas[i].offsetWidth);
    scales.forEach((scale, i) => {
      if (scale > 0 && scale < 1) formulas[i].style.fontSize = `${Math.max(SMALLEST_FORMULA, scale)}em`;
    });
  }

  // Many folds may open at once, and one fitting serves them all. Waiting for the next frame also keeps the
  // observer below from being told of the change in height that it causes.
  let nextFitting;
  function fitSoon() {
    cancelAnimationFrame(nextFitting);
    nextFitting = requestAnimationFrame(fitFormulas);
  }

  addEventListener("load", async () => {
    await window.MathJax?.startup?.promise;
    await document.fonts.ready;
    const article = document.querySelector("article") ?? document.body;
    let width = article.clientWidth;
    fitFormulas();
    new ResizeObserver(() => {
      if (article.clientWidth !== width) fitSoon();
      width = article.clientWidth;
    }).observe(article);
    document.addEventListener("toggle", fitSoon, true); // A folded formula has no width until it is opened.
  });
})();
