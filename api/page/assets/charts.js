import { escapeName, get } from "./api.js";
import { card, element } from "./dom.js";
import * as format from "./format.js";

const mostSamples = 300;
const height = 150;
const colors = ["#2b87d1", "#d9822b"];
const axis = { stroke: "#8592a0", grid: { stroke: "#8592a030", width: 1 }, ticks: { show: false } };

/**
 * @template Item
 * @param {Item[] | undefined} items
 * @param {(item: Item) => number} value
 */
function sum(items, value) {
  return items?.reduce((total, item) => total + value(item), 0);
}

/**
 * @typedef {object} Chart
 * @property {string} title
 * @property {(value: number) => string} format
 * @property {boolean} isRate whether the lines are counters, to be drawn per second
 * @property {Record<string, (sample: Sample) => number | undefined>} lines
 */

/** @type {Chart[]} */
const charts = [
  {
    title: "CPU, in cores",
    format: format.cores,
    isRate: true,
    lines: {
      Total: (sample) => (sample.has_cpu ? sample.cpu.usage.total / 1e9 : undefined),
      Kernel: (sample) => (sample.has_cpu ? sample.cpu.usage.system / 1e9 : undefined),
    },
  },
  {
    title: "Memory",
    format: format.bytes,
    isRate: false,
    lines: {
      "Working set": (sample) => (sample.has_memory ? sample.memory.working_set : undefined),
      Usage: (sample) => (sample.has_memory ? sample.memory.usage : undefined),
    },
  },
  {
    title: "Network, per second",
    format: format.bytes,
    isRate: true,
    lines: {
      Received: (sample) => sum(sample.network?.interfaces, (each) => each.rx_bytes),
      Sent: (sample) => sum(sample.network?.interfaces, (each) => each.tx_bytes),
    },
  },
  {
    title: "Disk, per second",
    format: format.bytes,
    isRate: true,
    lines: {
      Read: (sample) => sum(sample.diskio?.io_service_bytes, (each) => each.stats.Read),
      Written: (sample) => sum(sample.diskio?.io_service_bytes, (each) => each.stats.Write),
    },
  },
];

/**
 * A counter that fell was reset, which leaves a gap.
 * @param {number[]} times
 * @param {(number | undefined)[]} counters
 */
function rates(times, counters) {
  return counters.map((counter, i) => {
    const rate = ((counter ?? NaN) - (counters[i - 1] ?? NaN)) / (times[i] - times[i - 1]);
    return rate >= 0 && Number.isFinite(rate) ? rate : null;
  });
}

/**
 * @param {Chart} chart
 * @returns {import("uplot").Options}
 */
function options(chart) {
  const lines = Object.keys(chart.lines).map((label, i) => ({
    label,
    stroke: colors[i],
    fill: i === 0 ? `${colors[i]}22` : undefined,
    width: 1.5,
    points: { show: false },
    /** @type {(plot: uPlot, value: number, series: number, index: number | null) => string} */
    value(plot, value, series, index) {
      const shown = index === null ? plot.data[series]?.at(-1) : value;
      return typeof shown === "number" ? chart.format(shown) : "–";
    },
  }));
  const binarySteps = Array.from({ length: 60 }, (_, power) => 2 ** power);
  const clock = (/** @type {number} */ seconds) => new Date(seconds * 1000).toTimeString();
  return {
    width: 0,
    height,
    cursor: { y: false, drag: { x: false } },
    scales: { y: { range: (_plot, _min, max) => [0, max > 0 ? max * 1.1 : 1] } },
    series: [{ class: "time" }, ...lines],
    axes: [
      { ...axis, size: 24, space: 70, values: (_, all) => all.map((t) => clock(t).slice(0, 8)) },
      {
        ...axis,
        size: 64,
        incrs: chart.format === format.bytes ? binarySteps : undefined,
        values: (_, all) => all.map(chart.format),
      },
    ],
  };
}

/** @param {Chart} chart */
function plotted(chart) {
  const holder = element("div", { role: "figure", "aria-label": chart.title });
  const box = card(chart.title);
  box.element.append(holder);
  const plot = new uPlot(options(chart), undefined, holder);
  const resizer = new ResizeObserver(() => plot.setSize({ width: holder.clientWidth, height }));
  resizer.observe(holder);
  return {
    element: box.element,
    /** @param {Sample[]} samples */
    draw(samples) {
      const times = samples.map((sample) => Date.parse(sample.timestamp) / 1000);
      const lines = Object.values(chart.lines).map((read) => samples.map(read));
      box.element.hidden = lines[0].every((value) => value === undefined);
      plot.setData([times, ...lines.map((line) => (chart.isRate ? rates(times, line) : line))]);
    },
    close() {
      resizer.disconnect();
      plot.destroy();
    },
  };
}

/**
 * Live charts of one container.
 * @param {string} name
 * @returns {View & {samples(): Sample[]}}
 */
export function usageCharts(name) {
  const plots = charts.map(plotted);
  /** @type {Sample[]} */
  let samples = [];

  /** @type {(count: number) => Promise<Sample[]>} */
  const newest = async (count) =>
    (await get(`api/v2.0/stats${escapeName(name)}?count=${count}`))[name] ?? [];

  return {
    element: element("div", { class: "grid charts" }, ...plots.map((plot) => plot.element)),
    samples: () => samples,
    async refresh() {
      const recent = samples.length > 0 ? await newest(5) : [];
      const joint = samples.findIndex((sample) => sample.timestamp === recent[0]?.timestamp);
      samples = joint < 0 ? await newest(mostSamples) : [...samples.slice(0, joint), ...recent];
      samples = samples.slice(-mostSamples);
      for (const plot of plots) plot.draw(samples);
    },
    close() {
      for (const plot of plots) plot.close();
    },
  };
}
