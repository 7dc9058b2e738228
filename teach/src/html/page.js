// The timeline and the controls. A row of the timeline is a position in each side.

const PLAY_MILLISECONDS = 350;

class View {
  constructor(data, traces) {
    const { lane, radix, largestDecimal, byteSources } = data;
    Object.assign(this, { lane, radix, largestDecimal, byteSources, traces, row: 0 });
    const rows = data.rows ?? "1".repeat(traces[0].count);
    this.lastRow = rows.length;
    this.positions = traces.map((_, side) => {
      const positions = new Uint32Array(rows.length + 1);
      for (let row = 0; row < rows.length; row++) positions[row + 1] = positions[row] + (rows[row] >> side & 1);
      return positions;
    });
    const partingsOf = side => (data.partings ?? []).map(({ place, lane, values, steps }) => (
      { place, lane, value: values[side], other: values[1 - side], position: (steps[side] ?? -1) + 1 }));
    this.sides = traces.map((trace, side) => new Side(trace, this, partingsOf(side)));
    byId("sides").className = traces.length > 1 ? "pair" : "single";
    byId("sides").append(...this.sides.map(side => side.node));
    this.buildHeader(data);
    this.buildTimeline();
    this.listen();
  }

  rowOf(side, position) {
    return floorIndex(this.positions[side], position - 1) + 1;
  }

  /** Where both sides have made the first observed difference. */
  partingRow() {
    return Math.max(...this.sides.map((side, index) => this.rowOf(index, side.partings[0]?.position ?? 0)));
  }

  buildHeader({ headline, verdict }) {
    const [{ target, lanes }] = this.traces, title = this.traces.map(trace => trace.file).join(" vs ");
    document.title = `${title} – waveproof`;
    byId("title").textContent = title;
    byId("target").textContent = target;
    byId("lane").append(...range(lanes).map(lane => new Option(lane)));
    const cut = this.traces.filter(trace => !trace.finished).map(trace => element("p.notice.unknown", `${trace.file}: ${trace.conclusion}`));
    byId("notices").append(...present([headline && element(`p.notice.${verdict ?? "unknown"}`, headline), cut]));
  }

  buildTimeline() {
    const scrubber = byId("scrubber");
    this.tracks = this.traces.map((trace, side) => {
      const canvas = element("canvas"), laneLine = element(".lane-line"), track = element(".track", canvas, laneLine);
      for (const position of new Set(this.sides[side].partings.map(parting => parting.position).filter(Boolean))) {
        track.appendChild(element(".pin")).style.setProperty("--row", this.rowOf(side, position));
      }
      const name = this.traces.length > 1 ? ["before", "after"][side] : "exec";
      byId("track-names").append(element(".track", element("span", "lane 0"), element("b", name), element("span", String(trace.lanes - 1))));
      scrubber.append(track);
      return { canvas, laneLine };
    });
    scrubber.style.setProperty("--rows", this.lastRow + 1);
    scrubber.style.setProperty("--lanes", this.traces[0].lanes);
    scrubber.classList.toggle("ruled", this.lastRow < 200);
    scrubber.setAttribute("aria-valuemax", this.lastRow);
    this.paint();
  }

  paint() {
    this.tracks.forEach(({ canvas }, side) => paintExec(canvas, this.traces[side], this.positions[side]));
  }

  listen() {
    const scrubber = byId("scrubber"), dark = matchMedia("(prefers-color-scheme: dark)"), root = document.documentElement;
    scrubber.onpointerdown = scrubber.onpointermove = event => {
      if (!(event.buttons & 1)) return;
      const { left, width } = scrubber.getBoundingClientRect();
      scrubber.setPointerCapture(event.pointerId);
      this.show(Math.floor((event.clientX - left) / width * (this.lastRow + 1)));
    };
    const move = distance => () => this.show(this.row + distance);
    const actions = { first: move(-Infinity), back: move(-1), forward: move(1), last: move(Infinity), play: () => this.togglePlay() };
    Object.entries(actions).forEach(([id, action]) => { byId(id).onclick = action; });
    byId("lane").onchange = ({ target }) => this.select(target.value === "" ? null : Number(target.value));
    byId("radix").onchange = ({ target }) => { this.radix = target.value; this.show(); };
    byId("theme").onclick = () => {
      root.dataset.theme = (root.dataset.theme ?? (dark.matches ? "dark" : "light")) === "dark" ? "light" : "dark";
      this.paint();
    };
    dark.onchange = () => this.paint();
    byId("sides").addEventListener("click", ({ target }) => {
      const lane = target.closest("[data-lane]")?.dataset.lane;
      if (lane !== undefined) this.select(Number(lane) === this.lane ? null : Number(lane));
    });
    addEventListener("keydown", event => this.press(event));
    addEventListener("resize", () => this.show());
  }

  press(event) {
    const stride = event.shiftKey ? 10 : 1, page = Math.ceil(this.lastRow / 20), [side] = this.sides, { lanes } = side.trace;
    const distance = { ArrowLeft: -stride, ArrowRight: stride, PageUp: -page, PageDown: page, Home: -Infinity, End: Infinity }[event.key];
    const action = distance !== undefined ? () => this.show(this.row + distance) : {
      " ": () => this.togglePlay(),
      "[": () => side.visit(side.moment.site?.line, -1),
      "]": () => side.visit(side.moment.site?.line, 1),
      ",": () => this.select(((this.lane ?? 0) + lanes - 1) % lanes),
      ".": () => this.select(((this.lane ?? -1) + 1) % lanes),
      Escape: () => this.select(null),
    }[event.key];
    const isForControl = event.key === " " && event.target.matches("button, select");
    if (!action || isForControl || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    action();
  }

  togglePlay() {
    const advance = () => this.row < this.lastRow ? this.show(this.row + 1) : this.togglePlay();
    if (!this.timer && this.row === this.lastRow) this.show(0);
    this.timer = this.timer ? clearInterval(this.timer) : setInterval(advance, PLAY_MILLISECONDS);
    byId("play").textContent = this.timer ? "Pause" : "Play";
  }

  select(lane) {
    this.lane = lane;
    this.show();
  }

  showPosition(trace, position) {
    this.show(this.rowOf(this.traces.indexOf(trace), position));
  }

  show(row = this.row) {
    this.row = Math.max(0, Math.min(row, this.lastRow));
    byId("tooltip").hidden = true;
    byId("lane").value = this.lane ?? "";
    byId("radix").value = this.radix;
    byId("position").textContent = `${this.row.toLocaleString("en")} / ${this.lastRow.toLocaleString("en")}`;
    byId("scrubber").setAttribute("aria-valuenow", this.row);
    byId("playhead").style.setProperty("--row", this.row);
    for (const { laneLine } of this.tracks) {
      laneLine.hidden = this.lane === null;
      laneLine.style.setProperty("--lane", this.lane);
    }
    this.sides.forEach((side, index) => side.show(this.positions[index][this.row]));
  }
}

(async () => {
  const data = JSON.parse(byId("data").textContent);
  const view = new View(data, await Promise.all(data.sides.map(async side => new Trace(side, await inflate(side.words)))));
  view.show(view.partingRow());
})();
