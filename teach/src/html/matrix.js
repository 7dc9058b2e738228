// A matrix instruction's operands as matrices, with the lane and the register of each element.

const MATRIX_CELL = 17;

/**
 * @param {MatrixLayout} layout
 * @param {number} code An element's lane, plus 64 times its first bit.
 * @param {Moment} moment
 * @param {MatrixOperand} operand
 */
function elementText(layout, code, moment, operand) {
  const lane = code % 64, bit = code >> 6, state = layout.name === "D" ? moment.after : moment.before;
  const [low = 0, high = 0] = operand.words.slice(bit >> 5).map(offset => state[offset + lane] ?? 0);
  const bits = BigInt.asUintN(layout.bits, (BigInt(high) << 32n | BigInt(low)) >> BigInt(bit % 32));
  const words = [Number(bits & 0xffffffffn), Number(bits >> 32n)];
  const value = layout.numbers[Number(bits)] ?? (layout.element === "i32" ? String(Number(bits) | 0)
    : layout.element === "bf16" ? floatText([Number(bits) << 16], 32) : floatText(words, layout.bits));
  return `${value}, in lane ${lane} of ${operand.names[bit >> 5] ?? ""} from bit ${bit % 32}`;
}

/**
 * Each element shows its lane, and has its register's colour. Blocks lie side by side.
 * @param {MatrixLayout} layout
 * @param {MatrixOperand} operand
 * @param {Moment} moment
 * @param {number | null} selected
 */
function matrixFigure(layout, operand, moment, selected) {
  const [blocks, rows, columns] = layout.shape, pitch = (columns + 0.5) * MATRIX_CELL;
  const across = Math.min(blocks, Math.max(1, Math.floor(32 / columns)));
  const colour = (/** @type {number} */ word) => `--hue: ${word * 137 % 360}`;
  const cells = layout.cells.map((copies, n) => {
    const block = Math.floor(n / rows / columns), row = Math.floor(n / columns) % rows, column = n % columns;
    const code = copies.find(own => own % 64 === selected) ?? copies[0] ?? 0, lane = code % 64;
    const x = block % across * pitch + column * MATRIX_CELL;
    const y = (Math.floor(block / across) * (rows + 0.5) + row) * MATRIX_CELL;
    const name = `${layout.name}${blocks > 1 ? block : ""}[${row}][${column}]`;
    return svg("g", { class: lane === selected ? "box selected" : "box held", style: colour(code >> 11), "data-lane": lane },
      svg("title", {}, `${name} = ${elementText(layout, code, moment, operand)}`),
      svg("rect", { x, y, width: MATRIX_CELL, height: MATRIX_CELL }),
      svg("text", { x: x + MATRIX_CELL / 2, y: y + 12, "font-size": 9 }, String(lane)));
  });
  const keys = operand.names.map((name, word) => {
    const key = element("span.key.held", name);
    key.style.cssText = colour(word);
    return key;
  }).filter((_, word) => layout.bits < 64 || word % 2 === 0);
  const width = across * pitch, height = Math.ceil(blocks / across) * (rows + 0.5) * MATRIX_CELL;
  const figure = element("figure", element("figcaption", layout.title), svg("svg", { viewBox: `0 0 ${width} ${height}` }, cells),
    element(".keys", keys));
  figure.style.width = `${Math.max(width, 120)}px`;
  return figure;
}

/**
 * @param {MatrixLayout[]} layouts
 * @param {Moment} moment
 * @param {number | null} selected
 */
function matrixDiagram(layouts, moment, selected) {
  return element(".matrices", moment.site.matrices.map(operand => {
    const layout = layouts[operand.layout];
    return layout && matrixFigure(layout, operand, moment, selected);
  }));
}
