import { escapeName, get, linkTo } from "./api.js";
import { usageCharts } from "./charts.js";
import { containerTable } from "./containers.js";
import { card, element, facts, table } from "./dom.js";
import * as format from "./format.js";
import { percentiles } from "./percentiles.js";

/** @type {Record<string, string>} */
const eventNames = {
  containerCreation: "Created",
  containerDeletion: "Removed",
  oom: "Out of memory",
  oomKill: "Killed for memory",
};

/** @param {string} name */
function breadcrumbs(name) {
  const segments = name.split("/").slice(1);
  const links = segments.map((segment, i) =>
    element("a", { href: linkTo(`/${segments.slice(0, i + 1).join("/")}`) }, segment),
  );
  const path = [element("a", { href: "#/" }, "node"), ...links.flatMap((link) => [" / ", link])];
  return element("p", { class: "quiet" }, ...path);
}

/** @param {Sample[]} samples */
function throttling(samples) {
  const [first, last] = [samples.at(0), samples.at(-1)].map((sample) => sample?.cpu?.cfs);
  if (!first || !last || last.throttled_periods <= first.throttled_periods) return "no";
  const share = (last.throttled_periods - first.throttled_periods) / (last.periods - first.periods);
  const seconds = (last.throttled_time / 1e9).toFixed(1);
  return `in ${format.percent(share)} of recent periods, for ${seconds} s in all`;
}

/**
 * @param {Spec} spec
 * @param {Sample[]} samples
 */
function limits(spec, samples) {
  const cores = format.cpuLimit(spec);
  return facts([
    ["CPU", format.limit(cores, format.cores) ?? "no limit"],
    ["Throttled", cores ? throttling(samples) : undefined],
    ["CPU shares", format.limit(spec.cpu?.limit, String)],
    ["CPUs", spec.cpu?.mask],
    ["Memory", format.limit(spec.memory?.limit, format.bytes) ?? "no limit"],
    ["Memory reserved", format.limit(spec.memory?.reservation, format.bytes)],
    ["Processes", format.limit(spec.processes?.limit, String)],
  ]);
}

/** @param {Process[]} processes */
function processTable(processes) {
  const rows = processes
    .sort((a, b) => b.rss - a.rss)
    .map(({ pid, cmd, user, status, percent_cpu, rss }) => [
      cmd,
      user,
      status,
      String(pid),
      `${percent_cpu}%`,
      format.bytes(rss),
    ]);
  return table(["Command", "User", "State", "PID>", "CPU>", "Resident>"], rows);
}

/** @param {ContainerEvent[]} events */
function eventTable(events) {
  const rows = events.map((event) => [format.time(event.timestamp), eventNames[event.event_type]]);
  return table(["Time", "Event"], rows.reverse());
}

/**
 * @param {string} name
 * @returns {View}
 */
export function containerPage(name) {
  const heading = element("h1", {}, name);
  const cards = {
    about: card("About", "short"),
    limits: card("Limits"),
    processes: card("Processes", "short"),
    events: card("Events", "short"),
  };
  const charts = usageCharts(name);
  const parts = [charts, percentiles(name), containerTable(name)];
  return {
    element: element(
      "div",
      { class: "page" },
      element("hgroup", {}, heading, breadcrumbs(name)),
      element("div", { class: "grid" }, cards.about.element, cards.limits.element),
      ...parts.map((part) => part.element),
      element("div", { class: "grid" }, cards.processes.element, cards.events.element),
    ),
    async refresh() {
      const path = escapeName(name);
      const [specs, processes, events] = await Promise.all([
        get(`api/v2.0/spec${path}`),
        get(`api/v2.0/ps${path}`),
        get(`api/v2.0/events${path}?all_events=true&max_events=50`),
        ...parts.map((part) => part.refresh()),
      ]);
      /** @type {Spec} */
      const spec = specs[name];
      heading.textContent = format.title(name, spec);
      document.title = `${heading.textContent} · Plimsoll`;
      const created = format.time(spec.creation_time);
      cards.about.show(
        facts([["Image", spec.image], ["Created", created], ...Object.entries(spec.labels ?? {})]),
      );
      cards.limits.show(limits(spec, charts.samples()));
      cards.processes.show(processTable(processes ?? []));
      cards.events.show(eventTable(events ?? []));
    },
    close: charts.close,
  };
}
