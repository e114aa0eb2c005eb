import { escapeName, get, linkTo } from "./api.js";
import { element } from "./dom.js";
import * as format from "./format.js";

const mostRows = 2000;
const specLife = 10_000;

/** @typedef {{name: string, spec: Spec | undefined, summary: Summary}} Entry */

/**
 * @typedef {object} Column
 * @property {string} heading
 * @property {(entry: Entry) => string | number | undefined} value
 * @property {(value: number) => string} [format] for a column of numbers
 */

/** @type {Column[]} */
const columns = [
  { heading: "Name", value: ({ name, spec }) => format.title(name, spec) },
  { heading: "Image", value: ({ spec }) => spec?.image },
  {
    heading: "CPU",
    value: ({ summary }) =>
      summary.minute_usage.cpu.present ? summary.latest_usage.cpu : undefined,
    format: format.millicores,
  },
  {
    heading: "CPU limit",
    value: ({ spec }) => spec && format.cpuLimit(spec),
    format: format.cores,
  },
  {
    heading: "Memory",
    value: ({ summary }) =>
      summary.minute_usage.memory.present ? summary.latest_usage.memory : undefined,
    format: format.bytes,
  },
  {
    heading: "Memory limit",
    value: ({ spec }) =>
      format.limit(spec?.memory?.limit, String) ? spec?.memory?.limit : undefined,
    format: format.bytes,
  },
];

const collator = new Intl.Collator(undefined, { numeric: true });
const kindOf = (/** @type {Column} */ column) => ({ class: column.format ? "number" : "" });

/**
 * @param {Entry} entry
 * @param {string} wanted in lower case
 */
function matches({ name, spec }, wanted) {
  const labels = Object.entries(spec?.labels ?? {}).map((pair) => pair.join("="));
  const texts = [name, format.title(name, spec), spec?.image ?? "", ...labels];
  return texts.some((text) => text.toLowerCase().includes(wanted));
}

/** @param {string} name */
function newRow(name) {
  const texts = columns.map(() => document.createTextNode(""));
  const link = element("a", { href: linkTo(name), title: name }, texts[0]);
  const cells = columns.map((column, i) =>
    element("td", kindOf(column), i === 0 ? link : texts[i]),
  );
  return { element: element("tr", {}, ...cells), texts };
}

/**
 * The containers below `parent`. Rows are kept and only their changed cells are touched.
 * @param {string} parent
 * @returns {View}
 */
export function containerTable(parent) {
  /** @type {Entry[]} */
  let entries = [];
  /** @type {Record<string, Spec>} */
  let specs = {};
  let specsRead = -Infinity;
  /** @type {Map<string, ReturnType<typeof newRow>>} */
  let rows = new Map();
  let order = { column: columns[2], sign: -1 };

  const body = element("tbody");
  const count = element("span", { class: "quiet count" });
  const search = element("input", {
    type: "search",
    placeholder: "Name, image or label",
    "aria-label": "Search containers",
  });
  search.addEventListener("input", draw);
  const headings = columns.map((column) => {
    const button = element("button", { type: "button" }, column.heading);
    button.addEventListener("click", () => {
      const firstSign = column.format ? -1 : 1;
      order = { column, sign: order.column === column ? -order.sign : firstSign };
      draw();
    });
    return element("th", kindOf(column), button);
  });

  /** @type {(a: Entry, b: Entry) => number} */
  function compare(a, b) {
    const [first, second] = [a, b].map(order.column.value);
    if (first === undefined || second === undefined)
      return +(first === undefined) - +(second === undefined);
    return (
      order.sign *
      (order.column.format ? +first - +second : collator.compare(`${first}`, `${second}`))
    );
  }

  /** @param {Entry} entry */
  function filledRow(entry) {
    const row = rows.get(entry.name) ?? newRow(entry.name);
    columns.forEach((column, i) => {
      const value = column.value(entry) ?? "";
      const text = typeof value === "string" ? value : (column.format?.(value) ?? "");
      if (row.texts[i].data !== text) row.texts[i].data = text;
    });
    return row;
  }

  function draw() {
    const wanted = search.value.trim().toLowerCase();
    const found = entries.filter((entry) => !wanted || matches(entry, wanted)).sort(compare);
    const shown = found.slice(0, mostRows);
    rows = new Map(shown.map((entry) => [entry.name, filledRow(entry)]));
    const elements = [...rows.values()].map((row) => row.element);
    const moved =
      elements.length !== body.rows.length || elements.some((row, i) => row !== body.rows[i]);
    // Rows stay put while the keyboard is among them.
    if (moved && !body.contains(document.activeElement)) body.replaceChildren(...elements);

    count.textContent = `${shown.length} of ${entries.length}`;
    const direction = order.sign > 0 ? "ascending" : "descending";
    columns.forEach((column, i) => {
      headings[i].setAttribute("aria-sort", column === order.column ? direction : "none");
    });
  }

  const head = element("thead", {}, element("tr", {}, ...headings));
  const section = element(
    "section",
    { class: "card containers" },
    element("div", { class: "bar" }, element("h2", {}, "Containers"), count, search),
    element("div", { class: "scrolls" }, element("table", {}, head, body)),
  );
  return {
    element: section,
    async refresh() {
      const below = `${escapeName(parent)}?recursive=true`;
      /** @type {Record<string, Summary>} */
      const summaries = await get(`api/v2.0/summary${below}`);
      const names = Object.keys(summaries).filter((name) => name !== parent);
      if (performance.now() - specsRead > specLife || names.some((name) => !(name in specs))) {
        specs = await get(`api/v2.0/spec${below}`);
        specsRead = performance.now();
      }
      entries = names.map((name) => ({ name, spec: specs[name], summary: summaries[name] }));
      section.hidden = parent !== "/" && entries.length === 0;
      draw();
    },
  };
}
