const significant = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

/** @param {number} size */
export function bytes(size) {
  const power = size < 1 ? 0 : Math.floor(Math.log2(size) / 10);
  return `${significant.format(size / 1024 ** power)} ${units[power]}`;
}

/** @param {number} count */
export function cores(count) {
  return count > 0 && count < 1
    ? `${significant.format(count * 1000)}m`
    : significant.format(count);
}

/** @param {number} count */
export function millicores(count) {
  return cores(count / 1000);
}

/** @param {number} share */
export function percent(share) {
  return `${significant.format(share * 100)}%`;
}

/** @param {string} timestamp */
export function time(timestamp) {
  return new Date(timestamp).toLocaleString();
}

/**
 * The number in a Kubernetes quantity, such as "1536Mi" or "500m".
 * @param {string} text
 */
export function quantity(text) {
  const [, number, prefix, binary] = /^(.*?)(?:([mkKMGTPE])(i?))?$/.exec(text) ?? [];
  const power = prefix === "m" ? -1 : " KMGTPE".indexOf(prefix?.toUpperCase() ?? " ");
  return Number(number) * (binary ? 1024 : 1000) ** power;
}

/**
 * The kernel writes "no limit" as a huge number.
 * @param {number | undefined} limit
 * @param {(limit: number) => string} format
 */
export function limit(limit, format) {
  return limit && limit < 2 ** 62 ? format(limit) : undefined;
}

/** @param {Spec} spec */
export function cpuLimit({ cpu }) {
  return cpu?.quota && cpu.period ? cpu.quota / cpu.period : undefined;
}

/**
 * The name that people know a container by.
 * @param {string} name
 * @param {Spec | undefined} spec
 */
export function title(name, spec) {
  const label = (/** @type {string} */ key) => spec?.labels?.[`io.kubernetes.${key}`];
  if (!label("pod.name")) return spec?.aliases?.[0] ?? name;
  return `${label("pod.namespace")}/${label("pod.name")}/${label("container.name") ?? "sandbox"}`;
}
