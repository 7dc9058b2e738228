// Building elements. Strings only ever become text nodes.

const byId = id => document.getElementById(id);
const range = count => Array.from({ length: count }, (_, index) => index);
const present = children => children.flat(Infinity).filter(child => child || child === 0);

/** `tag.class.class`, with children that are elements, strings or nothing. */
function element(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  node.append(...present(children));
  return node;
}

function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...present(children));
  return node;
}

/** Leaves an element alone unless it differs, which keeps scrubbing cheap. */
function update(node, className, text) {
  if (node.className !== className) node.className = className;
  if (node.textContent !== text) node.textContent = text;
}

const TOKENS = /(;.*|\/\/.*)|([a-z_.$][\w.$]*:(?=\s|$))|\b((?:[sva]|ttmp)(?:\d+|\[\d+:\d+\])|(?:exec|vcc)(?:_lo|_hi)?\b|scc\b|m0\b)|\b(0x[\da-f]+|\d+(?:\.\d+)?)\b|([\w.$]+)/gi;

/** A line of assembly in colours. If it holds an instruction, the opcode explains itself. */
function highlighted(text, site) {
  const parts = [], opcode = site?.text.split(" ")[0];
  let end = 0;
  for (const match of text.matchAll(TOKENS)) {
    const kind = match[0] === opcode ? "opcode" : ["comment", "label", "register", "number"][match.slice(1).findIndex(Boolean)];
    if (!kind) continue;
    const token = element(`span.${kind}`, match[0]);
    if (kind === "opcode") explainOnHover(token, site);
    parts.push(text.slice(end, match.index), token);
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)];
}

const pseudocode = site => element("pre.meaning", highlighted(site.meaning.lines.join("\n")));

function explainOnHover(token, site) {
  const tooltip = byId("tooltip"), { exec, implicit = [] } = site.meaning;
  const fact = (name, text) => text && element("p", element("b", name), ` ${text}`);
  token.onmouseenter = () => {
    tooltip.replaceChildren(...present([
      element("h3", site.text),
      pseudocode(site),
      fact("Exec is", exec),
      fact("Also reads", implicit[0]?.join(", ")),
      fact("Also writes", implicit[1]?.join(", ")),
    ]));
    tooltip.hidden = false;
    const at = token.getBoundingClientRect(), own = tooltip.getBoundingClientRect();
    const fitsBelow = at.bottom + own.height + 12 < innerHeight;
    tooltip.style.left = `${Math.max(4, Math.min(at.left, innerWidth - own.width - 12))}px`;
    tooltip.style.top = `${fitsBelow ? at.bottom + 6 : Math.max(4, at.top - own.height - 6)}px`;
  };
  token.onmouseleave = () => { tooltip.hidden = true; };
}
