// Everything on the page is built here, from nodes and never from markup, so text stays text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * A heading that ends in ">" marks a column of numbers.
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
export function table(headings, rows) {
  if (rows.length === 0) return element("p", { class: "quiet" }, "None");
  const kinds = headings.map((heading) => ({ class: heading.endsWith(">") ? "number" : "" }));
  const head = headings.map((text, i) => element("th", kinds[i], text.replace(/>$/, "")));
  const body = rows.map((cells) =>
    element("tr", {}, ...cells.map((cell, i) => element("td", kinds[i], cell))),
  );
  return element(
    "table",
    {},
    element("thead", {}, element("tr", {}, ...head)),
    element("tbody", {}, ...body),
  );
}

/** @param {[string, string | undefined][]} pairs those without a value are left out */
export function facts(pairs) {
  const known = pairs.flatMap(([name, value]) =>
    value === undefined ? [] : [element("dt", {}, name), element("dd", {}, value)],
  );
  return known.length > 0 ? element("dl", {}, ...known) : element("p", { class: "quiet" }, "None");
}

/**
 * A titled box. Showing what it already shows leaves it alone, and so keeps a selection in it.
 * @param {string} title
 */
export function card(title, className = "") {
  let body = element("div");
  return {
    element: element("section", { class: `card ${className}` }, element("h2", {}, title), body),
    /** @param {(Node | string)[]} children */
    show(...children) {
      const next = element("div", { class: "scrolls" }, ...children);
      if (next.isEqualNode(body)) return;
      body.replaceWith(next);
      body = next;
    },
  };
}
