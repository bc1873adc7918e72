// Step through the residual plots that drill.py drew, and reply to the reader's diagnosis of each.
for (const figure of document.querySelectorAll(".lens-figure:not(.live):has(.drill)")) {
  figure.classList.add("live");
  const { plots, faults } = JSON.parse(figure.querySelector('script[type="application/json"]').textContent);
  const readout = figure.querySelector(".readout");
  const choices = figure.querySelectorAll("button[value]");
  const firstTries = new Map(); // For each plot that has been answered, whether the first answer was right.
  let current = 0;

  const showProgress = () => {
    const right = [...firstTries.values()].filter(Boolean).length;
    const score = firstTries.size ? ` Right first time: ${right} of ${firstTries.size}.` : "";
    figure.querySelector(".standing").textContent = `Plot ${current + 1} of ${plots.length}. What is wrong?${score}`;
  };

  const showPlot = () => {
    const { fault, shapes } = plots[current];
    figure.querySelector(".moving").innerHTML = shapes;
    figure.querySelector(".panels").setAttribute("aria-label", `A residual plot that shows ${faults[fault].look}.`);
    readout.textContent = "";
    showProgress();
  };

  for (const choice of choices) {
    choice.onclick = () => {
      const isRight = choice.value === plots[current].fault;
      const { look, meaning } = faults[choice.value];
      if (!firstTries.has(current)) firstTries.set(current, isRight);
      readout.textContent = isRight ? `Right: ${look}. ${meaning}` : `Not this time. That would show ${look}.`;
      showProgress();
    };
  }

  figure.querySelector(".next").onclick = () => {
    current = (current + 1) % plots.length;
    if (current === 0) firstTries.clear();
    showPlot();
  };
  showPlot();
}
