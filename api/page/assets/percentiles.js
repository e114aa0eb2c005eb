import { escapeName, get } from "./api.js";
import { card, element, table } from "./dom.js";
import * as format from "./format.js";

/**
 * @param {Summary} summary
 * @param {"cpu" | "memory"} resource
 * @param {(value: number) => string} show
 */
function percentileTable(summary, resource, show) {
  const spans = { Minute: summary.minute_usage, Hour: summary.hour_usage, Day: summary.day_usage };
  const rows = Object.entries(spans).map(([label, span]) => {
    const { present, mean, fifty, ninety, ninetyfive, max } = span[resource];
    const values = [mean, fifty, ninety, ninetyfive, max].map((each) =>
      present ? show(each) : "–",
    );
    return [label, ...values, `${span.percent_complete}%`];
  });
  return table(["Last", "Mean>", "50th>", "90th>", "95th>", "Max>", "Covered>"], rows);
}

/**
 * @param {string} name a container's
 * @returns {View}
 */
export function percentiles(name) {
  const cpu = card("CPU percentiles");
  const memory = card("Working set percentiles");
  return {
    element: element("div", { class: "grid" }, cpu.element, memory.element),
    async refresh() {
      const summary = (await get(`api/v2.0/summary${escapeName(name)}`))[name];
      cpu.show(percentileTable(summary, "cpu", format.millicores));
      memory.show(percentileTable(summary, "memory", format.bytes));
    },
  };
}
