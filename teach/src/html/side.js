// One program: its source, the step that just ran, and its registers.

const MAX_STORES = 6;
/** How many lanes of a step's operands are shown. */
const WINDOW = 8;

class Side {
  /** `partings` are the observed values that differ, each with the position that last wrote it here. */
  constructor(trace, view, partings) {
    Object.assign(this, { trace, view, partings, lines: new Map(), marked: [], grid: new Grid(trace, view) });
    const sites = new Map(Object.values(trace.sites).map(site => [site.line, site]));
    for (const [number, text] of trace.lines) {
      const runs = trace.visits.get(number)?.length ?? 0, site = sites.get(number);
      const line = element(".line", element("span.gutter", String(number)), element("code", highlighted(text, site)),
        runs > 1 && element("span.runs", `×${runs}`));
      line.classList.toggle("unreached", Boolean(site) && !runs);
      line.classList.toggle("parts", partings.some(parting => trace.site(parting.position)?.line === number));
      if (runs) line.onclick = event => this.visit(number, event.shiftKey ? -1 : 1);
      line.classList.toggle("reached", runs > 0);
      this.lines.set(number, line);
    }
    this.source = element(".listing", [...this.lines.values()]);
    this.step = element(".step");
    const legend = element("span.legend", element("span.key.current", "just ran"), element("span.key.next", "next"));
    this.node = element(".side",
      element("section.panel.source", element("h2", element("span.file", trace.file), legend), this.source),
      element("section.panel.detail", this.step),
      this.grid.node);
  }

  /** Goes to the next or the previous time that a line ran, wrapping round. */
  visit(line, direction) {
    const visits = this.trace.visits.get(line) ?? [], here = this.moment.position;
    const index = direction > 0 ? floorIndex(visits, here) + 1 : floorIndex(visits, here - 1);
    if (visits.length) this.view.showPosition(this.trace, visits.at(index % visits.length));
  }

  show(position) {
    const moment = this.moment = this.trace.moment(position);
    const [current, next] = [moment.site, this.trace.site(position + 1)].map(site => this.lines.get(site?.line));
    this.marked.forEach(line => line?.classList.remove("current", "next"));
    this.marked = [current, next];
    next?.classList.add("next");
    current?.classList.add("current");
    this.step.replaceChildren(...present(this.describe(moment)));
    this.grid.show(moment);
    const top = (current ?? next)?.offsetTop ?? 0, { scrollTop, clientHeight } = this.source;
    if (top < scrollTop || top > scrollTop + clientHeight - 44) this.source.scrollTop = top - clientHeight / 2;
  }

  describe(moment) {
    const { trace, view } = this, { site, position } = moment;
    const lanes = range(trace.lanes), active = lanes.filter(moment.isActive), lane = view.lane ?? active[0] ?? 0;
    const count = element("span.legend", `${active.length} of ${trace.lanes} lanes active`);
    const end = position === trace.count && element("p.note", `The wave ${trace.finished ? "" : "was "}${trace.conclusion}.`);
    if (!site) return [element("h2", "Start", count), end || element("p.note", "Nothing has run yet. Press → or drag along the timeline.")];

    const shown = range(WINDOW).map(offset => lane - lane % WINDOW + offset);
    const fact = (label, name, ...value) => element(".fact", element("span.role", label), element("span.register", name), element("span.value", value));
    const cell = (own, text, ...classes) => {
      const node = element(present(["span", classes, own === view.lane && "selected"]).join("."), text);
      node.dataset.lane = own;
      return node;
    };
    const hasLanes = operand => operand.kind === "vector" || operand.kind === "mask";
    const operandRow = (label, operand, state) => {
      if (!hasLanes(operand)) {
        const [old, now] = [moment.before, state].map(at => valueText(operand, at, lane, view));
        return fact(label, operand.name, old === now ? now : [element("span.aside", `${old} → `), element("mark", now)]);
      }
      const texts = laneTexts(operand, state, shown, view), [old, now] = [moment.before, state].map(at => shown.map(own => String(laneValue(operand, at, own))));
      const cells = shown.map((own, n) => cell(own, texts[n], old[n] !== now[n] && "changed", shade(operand, texts[n], moment.isActive(own))));
      return element(".fact.cells", element("span.role", label), element("span.register", operand.name), cells);
    };
    const heading = [...site.reads, ...site.writes].some(hasLanes)
      && element(".fact.cells.heads", element("span"), element("span", "lane"), shown.map(own => cell(own, String(own))));
    const stores = moment.stores.filter(store => view.lane === null || store.lane === lane);
    const partings = this.partings.filter(parting => parting.position === position);
    const parting = partings.find(own => own.lane === lane) ?? partings[0];
    return [
      element("h2", `Step ${position.toLocaleString("en")}, line ${site.line}`, count),
      element("code.instruction", highlighted(site.text, site)),
      site.matrices.length > 0 && matrixDiagram(trace.layouts, moment, view.lane),
      element(".facts",
        heading,
        site.reads.map(operand => operandRow("in", operand, moment.before)),
        site.writes.map(operand => operandRow("out", operand, moment.after)),
        stores.slice(0, MAX_STORES).map(store => fact("store", "", `${store.place} = ${store.value}`, element("span.aside", ` from lane ${store.lane}`))),
        stores.length > MAX_STORES && fact("", "", `and ${stores.length - MAX_STORES} more`),
        moment.events.map(event => fact("event", "", event)),
        moment.branch && fact("branch", "", element("mark", moment.branch)),
        parting && fact("", "", element("span.parting", `${parting.place} ends as ${parting.value}; on the other side, ${parting.other}`))),
      moment.route !== undefined && laneDiagram(trace, moment, view.lane),
      site.permutes ? byteDiagram(moment, lane, view.byteSources) : pseudocode(site),
      end,
    ];
  }
}
