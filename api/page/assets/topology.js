import { element } from "./dom.js";
import * as format from "./format.js";

/** @param {CpuCache[]} caches */
function cacheList(caches) {
  const names = caches.map(({ level, type, size }) => {
    const kind = type === "Unified" ? "" : type.slice(0, 1).toLowerCase();
    return `L${level}${kind} ${format.bytes(size)}`;
  });
  return [...new Set(names)].join(", ");
}

/**
 * @param {number} id
 * @param {Core[]} cores
 */
function socket(id, cores) {
  const tiles = cores.map((core) =>
    element(
      "span",
      { class: "core", title: `Core ${core.core_id}: ${cacheList(core.caches ?? [])}` },
      ...(core.thread_ids ?? []).map((thread) => element("span", {}, String(thread))),
    ),
  );
  const caches = cores.flatMap((core) => [...(core.caches ?? []), ...(core.uncore_caches ?? [])]);
  return element(
    "div",
    { class: "socket" },
    element("h4", {}, `Socket ${id}`),
    element("div", { class: "cores" }, ...tiles),
    element("p", { class: "quiet" }, cacheList(caches)),
  );
}

/** @param {NumaNode} node */
function numaNode(node) {
  const cores = node.cores ?? [];
  const sockets = [...new Set(cores.map((core) => core.socket_id))].map((id) =>
    socket(
      id,
      cores.filter((core) => core.socket_id === id),
    ),
  );
  const memory = node.memory > 0 && format.bytes(node.memory); // 0 also stands for unknown
  const shared = [memory, cacheList(node.caches ?? [])].filter(Boolean);
  return element(
    "div",
    { class: "numa" },
    element("h3", {}, `NUMA node ${node.node_id}`),
    element("p", { class: "quiet" }, shared.join(", ")),
    ...sockets,
  );
}

/**
 * Each tile is a core, with the ids of its threads.
 * @param {Machine} machine
 */
export function topology(machine) {
  return element("div", { class: "topology" }, ...(machine.topology ?? []).map(numaNode));
}
