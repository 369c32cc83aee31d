// Ties the overview to the selected trial, the address and the keys.

const view = new TrialView();
const overview = new Overview((trial) => {
  select(trial);
  byId("trial").scrollIntoView({ block: "nearest" });
});

function select(trial) {
  if (!trial) return;
  overview.mark(trial);
  reveal(trial.row);
  view.open(trial);
  if (trial !== trialInAddress()) location.hash = new URLSearchParams({ trial: trial.trial });
}

function trialInAddress() {
  const name = new URLSearchParams(location.hash.slice(1)).get("trial");
  const first = report.trials.find(({ status }) => status !== "failed");
  return report.trials.find(({ trial }) => trial === name) ?? first;
}

function selectNeighbour(offset) {
  const visible = overview.visible;
  select(visible[visible.indexOf(view.trial) + offset]);
}

const KEYS = {
  " ": () => view.togglePlaying(),
  n: () => selectNeighbour(1),
  p: () => selectNeighbour(-1),
  ArrowLeft: () => view.replay && view.seek(view.time - view.replay.step),
  ArrowRight: () => view.replay && view.seek(view.time + view.replay.step),
};

document.onkeydown = (event) => {
  const isTaken = event.target.matches(event.key === " " ? "button, select, #filter, #follow" : "select, #filter");
  if (isTaken || event.ctrlKey || event.metaKey || event.altKey || !KEYS[event.key]) return;
  event.preventDefault();
  KEYS[event.key]();
};
byId("previous").onclick = KEYS.p;
byId("next").onclick = KEYS.n;
byId("up").onclick = () => scrollTo(0, 0);
byId("neighbours").hidden = report.trials.length < 2;
window.onhashchange = () => trialInAddress() !== view.trial && select(trialInAddress());
window.onresize = () => {
  overview.drawSpreads();
  view.redraw();
};

select(trialInAddress());
overview.drawSpreads();
