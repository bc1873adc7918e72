// Points that the reader moves, with the least-squares line, the residuals and the leverages following.
(() => {
  // The size of a panel, and the edges of what is plotted in it, in the units of its SVG.
  const [WIDTH, HEIGHT] = [302, 240];
  const [LEFT, RIGHT] = [48, 288];
  const DATA = { top: 24, bottom: 202 };
  const RESIDUALS = { top: 24, bottom: 102 };
  const LEVERAGES = { top: 134, bottom: 202 };
  const BLUE = "var(--figure-blue, #0072b2)";
  const ORANGE = "var(--figure-orange, #d55e00)";
  const GREEN = "var(--figure-green, #009e73)";
  const GREY = "#808890";
  const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1] };
  const PRESSES_ACROSS = 50;

  const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
  const span = (axis) => axis.high - axis.low;
  const clamp = (value, axis) => Math.min(axis.high, Math.max(axis.low, value));
  const escaped = (text) => text.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`);

  // Gives null when the points lie one above another, since no slope is then better than any other.
  function fitLine(points, xAxis) {
    const meanX = sum(points.map(({ x }) => x)) / points.length;
    const meanY = sum(points.map(({ y }) => y)) / points.length;
    const spread = sum(points.map(({ x }) => (x - meanX) ** 2));
    if (Math.sqrt(spread) < 1e-9 * span(xAxis)) return null;
    const slope = sum(points.map(({ x, y }) => (x - meanX) * (y - meanY))) / spread;
    const intercept = meanY - slope * meanX;
    return {
      slope,
      intercept,
      residuals: points.map(({ x, y }) => y - intercept - slope * x),
      leverages: points.map(({ x }) => 1 / points.length + (x - meanX) ** 2 / spread),
    };
  }

  // A number with as many decimals as show a thousandth of `scale`.
  function written(value, scale) {
    const decimals = Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(scale))));
    const rounded = Number(value.toFixed(decimals)) + 0; // Adding zero turns −0 into 0.
    const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
    return rounded.toLocaleString("en", digits).replace("-", "−");
  }

  const across = (value, axis) => LEFT + ((value - axis.low) / span(axis)) * (RIGHT - LEFT);
  const down = (value, axis, box) => box.bottom - ((value - axis.low) / span(axis)) * (box.bottom - box.top);
  const line = (x1, y1, x2, y2, colour, width = 1) =>
    `<line x1="${x1}" y1="${y1}" x2="${x2}" y2="${y2}" style="stroke:${colour}" stroke-width="${width}"/>`;
  const dot = (x, y, colour, radius) => `<circle cx="${x}" cy="${y}" r="${radius}" style="fill:${colour}"/>`;
  const text = (x, y, words, anchor, more = "") =>
    `<text x="${x}" y="${y}" text-anchor="${anchor}" ${more}>${escaped(words)}</text>`;
  const tickText = (value) => Number(value.toPrecision(6)).toString().replace("-", "−");

  function verticalAxis(axis, box, title) {
    const ticks = axis.ticks.map((tick) => {
      const y = down(tick, axis, box);
      return line(LEFT - 3, y, LEFT, y, GREY) + text(LEFT - 6, y + 3, tickText(tick), "end");
    });
    const heading = text(LEFT, box.top - 10, title, "start", 'font-weight="bold"');
    return heading + line(LEFT, box.top, LEFT, box.bottom, GREY) + ticks.join("");
  }

  function horizontalAxis(axis) {
    const y = DATA.bottom;
    const ticks = axis.ticks.map((tick) => {
      const x = across(tick, axis);
      return line(x, y, x, y + 3, GREY) + text(x, y + 15, tickText(tick), "middle");
    });
    return line(LEFT, y, RIGHT, y, GREY) + ticks.join("") + text((LEFT + RIGHT) / 2, y + 31, axis.label, "middle");
  }

  function dataPanel({ points, x, y }, fit, chosen) {
    const middle = (DATA.top + DATA.bottom) / 2;
    const frame =
      horizontalAxis(x) +
      verticalAxis(y, DATA, "The data and their line") +
      text(11, middle, y.label, "middle", `transform="rotate(-90 11 ${middle})"`);
    const height = (value) => down(value, y, DATA);
    const dots = points.map((point, i) => dot(across(point.x, x), height(point.y), BLUE, i === chosen ? 6 : 4.5));
    if (!fit) return frame + dots.join("");

    const fitted = (value) => height(fit.intercept + fit.slope * value);
    const misses = points.map((point) =>
      line(across(point.x, x), height(point.y), across(point.x, x), fitted(point.x), GREEN, 1.2),
    );
    // An inner SVG cuts off what lies outside it, such as the ends of a steep line.
    const [w, h] = [RIGHT - LEFT, DATA.bottom - DATA.top];
    const inner = `<svg x="${LEFT}" y="${DATA.top}" width="${w}" height="${h}" viewBox="${LEFT} ${DATA.top} ${w} ${h}">`;
    const best = line(LEFT, fitted(x.low), RIGHT, fitted(x.high), ORANGE, 2);
    return `${frame}${inner}${misses.join("")}${best}</svg>${dots.join("")}`;
  }

  function stemPanel({ points, x, y }, fit, chosen) {
    function stems(values, axis, box, colour) {
      const zero = down(0, axis, box);
      const drawn = values.map((value, i) => {
        const [left, top] = [across(points[i].x, x), down(value, axis, box)];
        return line(left, zero, left, top, colour, 1.2) + dot(left, top, colour, i === chosen ? 4.5 : 2.5);
      });
      return line(LEFT, zero, RIGHT, zero, GREY) + drawn.join("");
    }
    const residuals = fit?.residuals ?? [];
    // The scale grows by whole ticks of the data's axis, so that it seldom jumps during a drag.
    const step = y.ticks[1] - y.ticks[0];
    const reach = step * Math.ceil(Math.max(step, ...residuals.map(Math.abs)) / step);
    const residualAxis = { low: -reach, high: reach, ticks: [-reach, 0, reach] };
    const leverageAxis = { low: 0, high: 1, ticks: [0, 0.5, 1] };
    return (
      horizontalAxis(x) +
      verticalAxis(residualAxis, RESIDUALS, "Residual: the miss") +
      verticalAxis(leverageAxis, LEVERAGES, "Leverage: the pull on the line") +
      stems(residuals, residualAxis, RESIDUALS, GREEN) +
      stems(fit?.leverages ?? [], leverageAxis, LEVERAGES, BLUE)
    );
  }

  function summary({ x, y }, fit, chosen) {
    if (!fit) return `Every point has the same ${x.label}, so no slope fits better than another.`;
    const slope = written(fit.slope, span(y) / span(x));
    const intercept = written(fit.intercept, span(y) / 10);
    const squares = written(sum(fit.residuals.map((residual) => residual ** 2)), (span(y) / 10) ** 2);
    const whole = `Slope ${slope}, intercept ${intercept}, sum of squared residuals ${squares}.`;
    if (chosen === null) return whole;
    const residual = written(fit.residuals[chosen], span(y) / 10);
    return `${whole} This point: residual ${residual}, leverage ${written(fit.leverages[chosen], 1)}.`;
  }

  // An element laid over a point. It is larger than the dot, so that a finger can find it.
  function newHandle(number, yAxis) {
    const handle = document.createElement("div");
    handle.className = "handle";
    handle.tabIndex = 0;
    handle.setAttribute("role", "slider"); // Screen readers hand the arrow keys on to a slider.
    handle.setAttribute("aria-label", `Point ${number}`);
    handle.setAttribute("aria-valuemin", yAxis.low);
    handle.setAttribute("aria-valuemax", yAxis.high);
    handle.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the arrow keys for itself.
    return handle;
  }

  function placeHandle(handle, point, { x, y }) {
    handle.style.left = `${(100 * across(point.x, x)) / WIDTH}%`;
    handle.style.top = `${(100 * down(point.y, y, DATA)) / HEIGHT}%`;
    handle.setAttribute("aria-valuenow", point.y);
    const position = `${x.label} ${written(point.x, span(x))}, ${y.label} ${written(point.y, span(y))}`;
    handle.setAttribute("aria-valuetext", position);
  }

  function bringToLife(figure) {
    const source = figure.querySelector('script[type="application/json"]').textContent;
    const data = JSON.parse(source);
    const blank = `<div class="panel"><svg viewBox="0 0 ${WIDTH} ${HEIGHT}" aria-hidden="true"></svg></div>`;
    figure.querySelector(".points").innerHTML = blank + blank;
    const [first, second] = figure.querySelectorAll(".panel > svg");
    const handles = data.points.map((_, i) => newHandle(i + 1, data.y));
    first.after(...handles);

    function draw(chosen) {
      const fit = fitLine(data.points, data.x);
      first.innerHTML = dataPanel(data, fit, chosen);
      second.innerHTML = stemPanel(data, fit, chosen);
      handles.forEach((handle, i) => placeHandle(handle, data.points[i], data));
      figure.querySelector(".readout").textContent = summary(data, fit, chosen);
      figure.dispatchEvent(new CustomEvent("fitted", { detail: { points: data.points, fit } }));
    }

    // Put point i at a distance from `origin`, measured in fractions of each axis.
    function move(i, origin, right, up) {
      data.points[i] = {
        x: clamp(origin.x + right * span(data.x), data.x),
        y: clamp(origin.y + up * span(data.y), data.y),
      };
      draw(i);
    }

    handles.forEach((handle, i) => {
      handle.onfocus = () => draw(i);
      handle.onkeydown = (event) => {
        if (!ARROWS[event.key] || event.altKey) return;
        event.preventDefault();
        const [right, up] = ARROWS[event.key];
        move(i, data.points[i], right / PRESSES_ACROSS, up / PRESSES_ACROSS);
      };
      handle.onpointerdown = (start) => {
        const origin = data.points[i];
        const pixelsPerUnit = first.getBoundingClientRect().width / WIDTH;
        handle.setPointerCapture(start.pointerId);
        handle.onpointermove = (now) => {
          const right = (now.clientX - start.clientX) / pixelsPerUnit / (RIGHT - LEFT);
          const up = (start.clientY - now.clientY) / pixelsPerUnit / (DATA.bottom - DATA.top);
          move(i, origin, right, up);
        };
      };
      handle.onlostpointercapture = () => (handle.onpointermove = null);
    });
    figure.querySelector(".actions button").onclick = () => {
      data.points = JSON.parse(source).points;
      draw(null);
    };
    figure.classList.add("live");
    draw(null);
  }

  document.querySelectorAll(".lens-figure:not(.live):has(.points)").forEach(bringToLife);
})();
