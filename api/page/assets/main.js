import { escapeName, get, linkTo, Refusal } from "./api.js";
import { usageCharts } from "./charts.js";
import { containerPage } from "./container.js";
import { containerTable } from "./containers.js";
import { element } from "./dom.js";
import { machineCards } from "./machine.js";
import { percentiles } from "./percentiles.js";

const refreshInterval = 2000;
const main = /** @type {HTMLElement} */ (document.querySelector("main"));
const trouble = /** @type {HTMLElement} */ (document.querySelector("#trouble"));

/** @returns {View} */
function overview() {
  const machine = machineCards();
  const charts = usageCharts("/");
  const parts = [charts, containerTable("/"), percentiles("/")];
  const usage = parts.map((part) => part.element);
  return {
    element: element(
      "div",
      { class: "page" },
      machine.heading,
      machine.above,
      ...usage,
      machine.below,
    ),
    refresh: () => Promise.all([machine, ...parts].map((part) => part.refresh())),
    close: charts.close,
  };
}

/**
 * Finds a container by a runtime's name or id for it, and goes on to its page.
 * @param {string} runtime
 * @param {string} alias
 * @returns {View}
 */
function lookup(runtime, alias) {
  return {
    element: element("div"),
    async refresh() {
      const [name] = Object.keys(await get(`api/v2.0/spec${escapeName(alias)}?type=${runtime}`));
      location.replace(linkTo(name));
    },
  };
}

/**
 * Empty if its escapes are broken, or are not UTF-8.
 * @param {string} hash
 */
function unescaped(hash) {
  try {
    return decodeURIComponent(hash);
  } catch {
    return "";
  }
}

/** @param {string} hash */
function viewFor(hash) {
  const [, kind, name] = /^#\/(containers|docker|podman)(\/.+)$/s.exec(unescaped(hash)) ?? [];
  if (!kind) return overview();
  return kind === "containers" ? containerPage(name) : lookup(kind, name);
}

/**
 * Why the view could not be refreshed; empty if it was.
 * @param {View} view
 */
async function refresh(view) {
  try {
    await view.refresh();
    return "";
  } catch (error) {
    if (error instanceof Refusal) return `The server says: ${error.message}`;
    console.error(error);
    return "The server is not answering. What is shown is old. Trying again…";
  }
}

/** @type {View | undefined} */
let current;

async function open() {
  current?.close?.();
  document.title = "Plimsoll";
  const view = viewFor(location.hash);
  main.replaceChildren(view.element);
  if (current) main.focus();
  current = view;
  scrollTo(0, 0);

  while (view === current) {
    const problem = await refresh(view);
    if (view !== current) return;
    if (trouble.textContent !== problem) trouble.textContent = problem;
    trouble.hidden = !problem;
    main.classList.toggle("stale", Boolean(problem));
    await new Promise((resolve) => setTimeout(resolve, refreshInterval));
    await new Promise(requestAnimationFrame); // which a hidden tab never gets
  }
}

addEventListener("hashchange", open);
open();
