// Builds the page from nodes and text. Nothing is ever parsed as markup, so crawled text stays text.

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {string} id */
export const inputById = (id) => /** @type {HTMLInputElement} */ (byId(id));

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

/** Leaves unchanged text alone, which keeps a selection in it. @param {Element} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** @param {Record<string, string>} textById */
export function setTexts(textById) {
  for (const [id, text] of Object.entries(textById)) setText(byId(id), text);
}

/** Replaces only the children that differ, which keeps focus in the others. @param {string} id @param {Element[]} rows */
export function setRows(id, rows) {
  const parent = byId(id);
  rows.forEach((row, index) => {
    const old = parent.children[index];
    if (!old) parent.append(row);
    else if (!old.isEqualNode(row)) old.replaceWith(row);
  });
  while (parent.children.length > rows.length) parent.lastElementChild?.remove();
}

/** @param {Element} bar @param {number} fraction */
export function setWidth(bar, fraction) {
  /** @type {HTMLElement} */ (bar).style.width = `${100 * Math.min(fraction, 1)}%`;
}

/**
 * Keeps the rows from call to call, so that their bars glide.
 * @param {string} id
 * @param {{label: string, value: string, fraction: number, tint?: string}[]} bars
 */
export function setBars(id, bars) {
  const list = byId(id);
  while (list.children.length > bars.length) list.lastElementChild?.remove();
  while (list.children.length < bars.length) {
    list.append(
      element("li", "", element("span", ""), element("span", ""), element("div", "track", element("i", ""))),
    );
  }
  bars.forEach((bar, index) => {
    const [label, value, track] = list.children[index].children;
    list.children[index].className = bar.tint ?? "";
    setText(label, bar.label);
    setText(value, bar.value);
    setWidth(track.children[0], bar.fraction);
  });
}

/**
 * One bar in several colours, above its legend. The parts are the same from call to call.
 * @param {string} id
 * @param {{label: string, fraction: number, tint: string}[]} parts
 */
export function setStack(id, parts) {
  const holder = byId(id);
  if (!holder.hasChildNodes()) {
    holder.append(
      element("div", "stack", ...parts.map(({ tint }) => element("i", tint))),
      element("p", "legend", ...parts.map(({ tint }) => element("span", tint))),
    );
  }
  const [stack, legend] = holder.children;
  parts.forEach((part, index) => {
    setWidth(stack.children[index], part.fraction);
    setText(legend.children[index], part.label);
  });
}
