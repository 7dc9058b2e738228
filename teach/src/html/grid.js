// The registers, with a column for each lane. Only the rows in sight are kept up to date.

const LINE_HEIGHT = 22, NAME_WIDTH = 112, DIGIT_WIDTH = 6.7, CELL_PADDING = 4, SETTLE_MILLISECONDS = 900;

const shade = (operand, text, isActive) => operand.kind === "mask" ? `bit${text}` : !isActive && "inactive";

class Grid {
  constructor(trace, view) {
    Object.assign(this, { trace, view, widest: 2, rowHeight: LINE_HEIGHT });
    const lanes = range(trace.lanes), cell = lane => {
      const node = element("span");
      node.dataset.lane = lane;
      return node;
    };
    const withAge = (register, node) => {
      const age = element("button.age");
      age.onclick = () => view.showPosition(trace, trace.lastChange(register, this.moment.position));
      node.dataset.register = register.name;
      node.firstChild.append(age);
      return { register, node, age };
    };
    const hasLanes = register => register.kind === "mask" || register.kind === "vector";
    this.heads = lanes.map(cell);
    this.rows = trace.registers.filter(hasLanes).map(register => {
      const cells = lanes.map(cell);
      return { cells, ...withAge(register, element(".row", element(".name", register.name), cells)) };
    });
    this.scalars = trace.registers.filter(register => !hasLanes(register)).map(register => {
      const value = element("span");
      return { value, ...withAge(register, element(".scalar", element(".name", register.name), value)) };
    });
    this.table = element(".table", element(".row.head", element(".name", "lane"), this.heads), this.rows.map(row => row.node));
    this.table.onscroll = () => this.showRows();
    const key = (className, text) => element(`span.key.${className}`, text);
    const legend = element("span.legend", key("read", "read"), key("changed", "changed"), key("inactive", "inactive"));
    this.node = element("section.panel.registers", element("h2", "Registers", legend),
      element(".scalars", this.scalars.map(scalar => scalar.node)), this.table);
  }

  show(moment) {
    const { view } = this, isNewLane = this.lane !== view.lane;
    // Columns only grow while scrubbing, so that they hold still, and shrink once it stops.
    clearTimeout(this.settling);
    this.settling = setTimeout(() => { this.widest = 2; this.showRows(); }, SETTLE_MILLISECONDS);
    Object.assign(this, { moment,  lane: view.lane });
    this.heads.forEach((head, lane) => update(head, lane === view.lane ? "selected" : "", String(lane)));
    for (const scalar of this.scalars) {
      const isChanged = this.showName(scalar, "scalar");
      update(scalar.value, isChanged ? "changed" : "", valueText(scalar.register, moment.after, 0, view));
    }
    const written = this.rows.findLastIndex(row => this.isAmong(row.register, moment.site?.writes));
    const { scrollTop, clientHeight } = this.table, top = written * this.rowHeight;
    if (written >= 0 && (top < scrollTop || top + 3 * this.rowHeight > scrollTop + clientHeight)) this.table.scrollTop = top - clientHeight / 2;
    this.showRows();
    if (isNewLane && view.lane !== null) this.table.scrollLeft = this.heads[view.lane].offsetLeft - this.table.clientWidth / 2;
  }

  isAmong(register, operands = []) {
    return operands.some(operand => operand.words.some(offset => register.words.includes(offset)));
  }

  /** Returns whether this step changed the register. */
  showName({ register, node, age }, className) {
    const { position, site } = this.moment, last = this.trace.lastChange(register, position);
    const roles = [this.isAmong(register, site?.reads) && "read", this.isAmong(register, site?.writes) && "written"];
    node.className = present([className, roles]).join(" ");
    update(age, "age", last ? `#${last}` : "");
    age.title = `Last changed by step ${last}`;
    age.hidden = !last;
    return last === position && position > 0;
  }

  showRows() {
    const first = Math.max(0, Math.floor(this.table.scrollTop / this.rowHeight) - 2);
    this.rows.slice(first, first + Math.ceil(innerHeight / this.rowHeight)).forEach(row => this.showRow(row));
    const { table, trace } = this, room = (table.clientWidth - NAME_WIDTH) / (this.widest * DIGIT_WIDTH + CELL_PADDING);
    // A wave64 takes two lines if that spares scrolling sideways.
    const lines = trace.lanes === 64 && room < 64 && room >= 32 && this.view.traces.length === 1 ? 2 : 1;
    this.rowHeight = lines * LINE_HEIGHT;
    Object.entries({ digits: this.widest, lines, columns: trace.lanes / lines }).forEach(([name, value]) => table.style.setProperty(`--${name}`, value));
  }

  showRow(row) {
    const { register, cells } = row, { before, after, isActive } = this.moment, isChanged = this.showName(row, "row");
    laneTexts(register, after, range(cells.length), this.view).forEach((text, lane) => {
      const classes = [
        shade(register, text, isActive(lane)),
        isChanged && laneValue(register, before, lane)[0] !== laneValue(register, after, lane)[0] && "changed",
        lane === this.view.lane && "selected",
      ];
      this.widest = Math.max(this.widest, text.length);
      update(cells[lane], present(classes).join(" "), text);
    });
  }
}
