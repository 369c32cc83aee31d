// The selected trial: its heading, the controls of the replay, and its encounters.

const SOURCES = {
  table: "from a track table",
  recorded: "from recorded tracks",
  people: "from another tracker",
  raw: "tracked from raw sensors",
};

const LEAST_SCALE = 18; // pixels a metre; a trial that would be drawn smaller opens following the robot

class TrialView {
  constructor() {
    byId("time").oninput = () => this.seek(Number(byId("time").value));
    byId("play").onclick = () => this.togglePlaying();
    byId("follow").onchange = () => this.redraw();
    byId("person").onchange = () => this.lookAt(this.replay.people[byId("person").selectedIndex]);
  }

  open(trial) {
    this.pause();
    this.trial = trial;
    this.replay = JSON.parse(byId(`replay-${trial.index}`).textContent);
    byId("trial").hidden = false;
    byId("name").textContent = trial.trial;
    set(byId("status"), { class: `badge ${trial.status}` }).textContent = trial.status;
    byId("origin").textContent = SOURCES[trial.source] ?? "";
    byId("reasons").textContent = trial.reasons;
    byId("notes").textContent = trial.notes;
    byId("replay").hidden = !this.replay;
    if (!this.replay) return;
    const people = this.replay.people;
    byId("time").max = this.replay.duration;
    byId("person").parentNode.hidden = people.length < 2;
    byId("person").replaceChildren();
    for (const { id } of people) add(byId("person"), "option", {}, id === trial.participant_id ? `${id} (participant)` : id);
    this.listEncounters();
    const theirs = trial.listed.find((encounter) => encounter.is_participant);
    this.time = 0;
    if (theirs) this.goTo(theirs);
    else this.lookAt(people[0]);
    byId("follow").checked = this.map.wholeScale < LEAST_SCALE;
    this.redraw();
  }

  goTo(encounter) {
    reveal(encounter.row);
    this.time = encounter.t_closest - this.replay.start;
    this.lookAt(this.replay.people.find(({ id }) => id === encounter.person));
  }

  lookAt(person) {
    this.focus = person;
    byId("person").selectedIndex = this.replay.people.indexOf(person);
    for (const encounter of this.trial.listed) encounter.row.classList.toggle("selected", encounter.person === person?.id);
    const theirs = this.trial.listed.filter((encounter) => encounter.person === person?.id && encounter.reasons);
    byId("undefined").textContent = theirs.map((each) => `Undefined for ${each.person}: ${each.reasons}`).join("\n");
    this.redraw();
  }

  redraw() {
    if (!this.replay) return;
    // The charts come first, since the map takes their height.
    this.charts = new Charts(this.replay, this.focus, this.trial.listed, (time) => this.seek(time));
    this.map = new TopView(this.replay, this.focus, byId("follow").checked, (person) => this.lookAt(person));
    this.seek(this.time);
  }

  seek(time) {
    this.time = clamp(time, 0, this.replay.duration);
    byId("time").value = this.time;
    byId("clock").textContent = `${this.time.toFixed(1)} / ${this.replay.duration.toFixed(1)} s`;
    this.map.show(this.time);
    this.charts.show(this.time);
  }

  togglePlaying() {
    if (this.frame || !this.replay) return this.pause();
    if (this.time >= this.replay.duration) this.seek(0);
    byId("play").textContent = "Pause";
    let last = null;
    const advance = (now) => {
      this.seek(this.time + ((now - (last ?? now)) / 1000) * Number(byId("rate").value));
      last = now;
      if (this.time < this.replay.duration) this.frame = requestAnimationFrame(advance);
      else this.pause();
    };
    this.frame = requestAnimationFrame(advance);
  }

  pause() {
    cancelAnimationFrame(this.frame);
    this.frame = null;
    byId("play").textContent = "Play";
  }

  listEncounters() {
    const { listed, encounters } = this.trial;
    const table = byId("encounters");
    table.replaceChildren();
    if (listed.length < encounters) add(table, "caption", { class: "quiet" }, `The nearest ${listed.length} of ${encounters}`);
    if (!listed.length) return add(table, "caption", { class: "quiet text" }, "None");
    const headings = table.createTHead().insertRow();
    for (const label of ["Person", "Kind"]) add(headings, "th", { class: "text" }, label);
    const closest = { label: "Closest at", unit: "s", meaning: "From the start of the trial" };
    for (const { label, unit, meaning } of [closest, ...report.encounterMeasures]) {
      add(add(headings, "th", { title: meaning }, `${label} `), "small", {}, unit);
    }
    for (const label of ["Predicted", "Flags"]) add(headings, "th", { class: "text" }, label);
    const body = table.createTBody();
    for (const encounter of listed) this.addEncounter(body, encounter);
  }

  addEncounter(body, encounter) {
    const row = (encounter.row = body.insertRow());
    row.onclick = () => this.goTo(encounter);
    const person = add(row, "td", { class: "text name" }, `${encounter.person} `);
    if (encounter.is_participant) add(person, "span", { class: "badge" }, "participant");
    add(row, "td", { class: "text" }, encounter.kind.replaceAll("_", " "));
    add(row, "td", {}, format(encounter.t_closest - this.replay.start, 1));
    for (const { column, digits } of report.encounterMeasures) {
      add(row, "td", { title: encounter[column] === null ? encounter.reasons : "" }, format(encounter[column], digits));
    }
    const verdicts = { true: ["ok", "comfortable"], false: ["partial", "uncomfortable"], null: ["", "\u2013"] };
    const [style, verdict] = encounter.contact ? ["failed", "contact"] : verdicts[encounter.comfortable];
    add(add(row, "td", { class: "text" }), "span", { class: style && `badge ${style}` }, verdict);
    add(row, "td", { class: "text flags" }, encounter.flags.replaceAll(" ", ", ").replaceAll("_", " "));
  }
}
