// Swap in the frame that a figure's sliders point at. The frames were drawn in Python.
for (const figure of document.querySelectorAll(".lens-figure:not(.live):has(.slider)")) {
  const data = figure.querySelector('script[type="application/json"]');
  figure.classList.add("live");
  const { frames, drag } = JSON.parse(data.textContent);
  const inputs = [...figure.querySelectorAll("input")];

  const update = () => {
    let frame = 0;
    for (const input of inputs) {
      const texts = JSON.parse(input.dataset.texts);
      frame = frame * texts.length + input.valueAsNumber;
      input.nextElementSibling.textContent = texts[input.value];
      input.setAttribute("aria-valuetext", texts[input.value]);
    }
    const [readout, ...layers] = frames[frame];
    figure.querySelector(".readout").textContent = readout;
    figure.querySelectorAll(".moving").forEach((layer, i) => (layer.innerHTML = layers[i]));
  };
  for (const input of inputs) input.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the arrow keys for itself.
  figure.addEventListener("input", update);
  update();

  if (!drag) continue;
  const picture = figure.querySelector(".panels");
  picture.classList.add("draggable");
  picture.onpointerdown = (start) => {
    const before = inputs.map((input) => input.valueAsNumber);
    picture.setPointerCapture(start.pointerId);
    picture.onpointermove = (now) => {
      const moved = [now.clientX - start.clientX, now.clientY - start.clientY];
      inputs.forEach((input, i) => (input.value = before[i] + Math.round(moved[i] / 16)));
      update();
    };
  };
  picture.onlostpointercapture = () => (picture.onpointermove = null);
}
