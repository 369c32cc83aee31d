// The table of all trials, and the spread of the main measures above it.

const SPREAD_COLUMNS = ["min_distance", "min_pttc", "intensity", "responsibility_robot", "comfort_score"];
const LEAST_FOR_SPREADS = 3;

class Overview {
  /** `choose(trial)` is called when the user picks one. */
  constructor(choose) {
    this.choose = choose;
    this.body = byId("trials").tBodies[0];
    this.order = [...report.trials];
    this.dots = [];
    report.trials.forEach((trial, index) => {
      Object.assign(trial, { index, row: this.body.rows[index] });
      trial.row.onclick = (event) => {
        event.preventDefault();
        choose(trial);
      };
    });
    for (const heading of byId("trials").tHead.rows[0].cells) heading.onclick = () => this.sortBy(heading);
    byId("filter").oninput = () => this.filter();
    byId("filters").hidden = report.trials.length < LEAST_FOR_SPREADS;
  }

  get visible() {
    return this.order.filter((trial) => !trial.row.hidden);
  }

  sortBy(heading) {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const column = heading.dataset.column;
    const special = { trial: (trial) => trial.index, status: (trial) => ["failed", "partial", "ok"].indexOf(trial.status) };
    const key = special[column] ?? ((trial) => numeric(trial[column]));
    this.order.sort((a, b) => (key(a) === null) - (key(b) === null) || sign * (key(a) - key(b)) || a.index - b.index);
    this.body.append(...this.order.map((trial) => trial.row));
  }

  filter() {
    const words = byId("filter").value.toLowerCase().split(/\s+/);
    for (const trial of report.trials) {
      const text = [trial.trial, trial.status, trial.reasons, trial.contacts ? "contact" : ""].join(" ").toLowerCase();
      trial.row.hidden = !words.every((word) => text.includes(word));
    }
    const count = this.visible.length;
    byId("shown").textContent = count < report.trials.length ? `${count} of ${report.trials.length} trials` : "";
    this.drawSpreads();
  }

  mark(selected) {
    this.selected = selected;
    for (const trial of report.trials) trial.row.classList.toggle("selected", trial === selected);
    for (const [trial, dot] of this.dots) {
      dot.classList.toggle("selected", trial === selected);
      if (trial === selected) dot.parentNode.append(dot);
    }
  }

  drawSpreads() {
    byId("spreads").replaceChildren();
    this.dots = [];
    const panels = report.measures
      .filter(({ column }) => SPREAD_COLUMNS.includes(column))
      .map((measure) => [measure, report.trials.filter((trial) => Number.isFinite(trial[measure.column]))])
      .filter(([, trials]) => trials.length >= LEAST_FOR_SPREADS)
      .map(([measure, trials]) => [add(byId("spreads"), "div"), measure, trials]);
    for (const panel of panels) this.drawSpread(...panel);
    this.mark(this.selected);
  }

  /** Without far outliers, which would squeeze the rest into a corner. They are drawn hollow, at the edge. */
  rangeOf(values) {
    values.sort((a, b) => a - b);
    const [low, high] = [0.1, 0.9].map((share) => values[Math.round(share * (values.length - 1))]);
    const reach = 2 * Math.max(high - low, 1);
    return extent([0, 1, ...values.filter((value) => low - reach <= value && value <= high + reach)]);
  }

  drawSpread(panel, { column, label, unit, digits }, trials) {
    const values = trials.filter((trial) => !trial.row.hidden).map((trial) => trial[column]);
    values.sort((a, b) => a - b);
    const median = values.length ? (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2 : null;
    const caption = add(panel, "div", { class: "caption" });
    add(caption, "b", {}, label);
    add(caption, "span", {}, `median ${format(median, Math.max(digits, 1), unit)}`);
    const [top, bottom, margin] = [8, 54, 10];
    const svg = draw(panel, "svg", { height: bottom + 20, role: "img", "aria-label": `${label} of each trial` });
    const [least, most] = this.rangeOf(trials.map((trial) => trial[column]));
    const x = (value) => margin + clamp((value - least) / (most - least), 0, 1) * (panel.clientWidth - 2 * margin);
    for (const tick of multiples(roundStep((most - least) / 5), least, most)) {
      draw(svg, "line", { class: "grid", x1: x(tick), x2: x(tick), y1: top - 4, y2: bottom + 4 });
      draw(svg, "text", { x: x(tick), y: bottom + 16, "text-anchor": "middle" }, tickLabel(tick));
    }
    if (median !== null) draw(svg, "line", { class: "cursor", x1: x(median), x2: x(median), y1: top - 4, y2: bottom + 4 });
    for (const trial of trials) {
      // Steps of the golden ratio spread the dots evenly, and alike on every visit.
      const cy = top + ((0.5 + trial.index * 0.618034) % 1) * (bottom - top);
      const dot = draw(svg, "circle", { cx: x(trial[column]), cy, r: 3.5 });
      dot.classList.toggle("filtered", trial.row.hidden);
      dot.classList.toggle("beyond", trial[column] < least || trial[column] > most);
      draw(dot, "title", {}, `${trial.trial}: ${format(trial[column], digits, unit)}`);
      dot.onclick = () => this.choose(trial);
      this.dots.push([trial, dot]);
    }
  }
}
