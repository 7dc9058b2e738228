// Pictures: where lanes and bytes come from, and exec over time.

function wire(x1, y1, x2, y2, className) {
  const middle = (y1 + y2) / 2;
  return svg("path", { d: `M${x1} ${y1}C${x1} ${middle} ${x2} ${middle} ${x2} ${y2}`, class: className });
}

/** Each lane twice, as a source above and as a destination below. A route that is a number ends in a scalar. */
function laneDiagram(trace, moment, selected) {
  const { route } = moment, isOne = typeof route === "number", WIDTH = 832, TOP = 18, BOTTOM = isOne ? 44 : 104;
  const pitch = WIDTH / trace.lanes, centre = lane => (lane + 0.5) * pitch;
  const box = (lane, y, isUsed, isSelected) => svg("g",
    { class: `box ${isUsed ? "used" : ""} ${isSelected ? "selected" : ""} ${moment.isActive(lane) ? "" : "inactive"}`, "data-lane": lane },
    svg("rect", { x: lane * pitch + 0.5, y, width: pitch - 1, height: 18, rx: 2 }),
    svg("text", { x: centre(lane), y: y + 12.5, "font-size": trace.lanes > 32 ? 9 : 11 }, String(lane)));
  const lanes = range(trace.lanes), source = isOne ? route : route[selected];
  const parts = lanes.map(lane => box(lane, 0, isOne ? lane === route : route.includes(lane), lane === source));
  if (isOne) {
    parts.push(wire(centre(route), TOP, WIDTH / 2, BOTTOM, "wire selected"), svg("g", { class: "box used" },
      svg("rect", { x: WIDTH / 2 - 36, y: BOTTOM, width: 72, height: 18, rx: 2 }),
      svg("text", { x: WIDTH / 2, y: BOTTOM + 13, "font-size": 12 }, moment.site.writes[0]?.name ?? "")));
  } else {
    const readers = lanes.filter(lane => route[lane] !== null).sort((a, b) => (a === selected) - (b === selected));
    parts.push(...readers.map(lane => wire(centre(route[lane]), TOP, centre(lane), BOTTOM, lane === selected ? "wire selected" : "wire")));
    parts.push(...lanes.map(lane => box(lane, BOTTOM, route[lane] !== null, lane === selected)));
  }
  const caption = isOne ? `Lane ${route} is read`
    : selected === null ? "Each lane below reads the one above"
    : source === null ? `Lane ${selected} reads no other lane` : `Lane ${selected} reads lane ${source}`;
  return element("figure.lanes", svg("svg", { viewBox: `0 0 ${WIDTH} ${BOTTOM + 19}` }, parts), element("figcaption", caption));
}

/** The eight source bytes of v_perm_b32 above its result, in one lane. */
function byteDiagram(moment, lane, byteSources) {
  const { permutes, writes } = moment.site, PITCH = 46, TOP = 38, BOTTOM = 88;
  const [high, low, selectors] = permutes.map(input => input.constant ?? wordsOf(input, moment.before, lane)[0]);
  const [result] = wordsOf(writes[0], moment.after, lane), byteOf = (word, n) => word >>> 8 * n & 255;
  const sourceX = n => 30 + (7 - n) * PITCH + (n < 4 ? 16 : 0), resultX = n => 130 + (3 - n) * PITCH;
  const label = (x, y, text) => svg("text", { x, y, class: "caption", "font-size": 10 }, text);
  const box = (x, y, value, isUsed) => svg("g", { class: isUsed ? "box used" : "box" },
    svg("rect", { x: x - 21, y, width: 42, height: 22, rx: 3 }), svg("text", { x, y: y + 15.5, "font-size": 13 }, hex(value, 2)));
  const sources = range(4).map(n => byteSources[byteOf(selectors, n)]), parts = [];
  for (const n of range(8)) {
    parts.push(label(sourceX(n), 10, `${permutes[n < 4 ? 1 : 0].name.slice(0, 4)}.b${n % 4}`));
    parts.push(box(sourceX(n), 16, byteOf(n < 4 ? low : high, n % 4), sources.some(source => source.byte === n)));
  }
  sources.forEach(({ byte, sign }, n) => {
    if (byte !== undefined) parts.push(wire(sourceX(byte), TOP, resultX(n), BOTTOM, sign ? "wire selected sign" : "wire selected"));
    parts.push(box(resultX(n), BOTTOM, byteOf(result, n), true), label(resultX(n), BOTTOM + 35, hex(byteOf(selectors, n), 2)));
    parts.push(label(resultX(n), BOTTOM + 47, sign ? "sign" : byte === undefined ? "fixed" : ""));
  });
  parts.push(label(70, BOTTOM + 15, writes[0].name), label(70, BOTTOM + 35, "selector"));
  const caption = `Bytes in lane ${lane}${moment.isActive(lane) ? "" : ", which is inactive and keeps its value"}`;
  return element("figure.bytes", svg("svg", { viewBox: "0 0 400 140" }, parts), element("figcaption", caption));
}

/** A column for each position and a row for each lane. Where positions share a pixel, its shade is their average. */
function paintExec(canvas, trace, positions) {
  const columns = Math.min(positions.length, 2048), counts = new Uint32Array(trace.lanes);
  [canvas.width, canvas.height] = [columns, trace.lanes];
  const context = canvas.getContext("2d");
  context.fillStyle = getComputedStyle(canvas).color;
  for (let column = 0; column < columns; column++) {
    const [first, end] = [column, column + 1].map(edge => Math.floor(edge * positions.length / columns));
    counts.fill(0);
    for (let at = first; at < end; at++) {
      for (let lane = 0; lane < trace.lanes; lane++) counts[lane] += trace.isActive(positions[at], lane);
    }
    counts.forEach((count, lane) => {
      context.globalAlpha = count / (end - first);
      if (count) context.fillRect(column, lane, 1, 1);
    });
  }
}
