// What the typed scripts use of the page's data and of the other scripts.

interface MatrixLayout {
  name: "A" | "B" | "C" | "D";
  title: string;
  element: string;
  bits: number;
  /** The value of each code, for an element of up to eight bits. */
  numbers: string[];
  shape: [blocks: number, rows: number, columns: number];
  /** For each element and each copy of it, its lane plus 64 times its first bit. */
  cells: number[][];
}

interface MatrixOperand {
  layout: number;
  names: string[];
  /** Where each register is in a state. */
  words: number[];
}

interface Moment {
  before: Uint32Array;
  after: Uint32Array;
  site: { matrices: MatrixOperand[] };
}

type Child = Node | string | undefined | Child[];

declare function element(selector: string, ...children: Child[]): HTMLElement;
declare function svg(tag: string, attributes: Record<string, string | number>, ...children: Child[]): SVGElement;
declare function floatText(words: number[], bits: number): string;
