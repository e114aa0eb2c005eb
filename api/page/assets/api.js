// Built without the credentials that the page's own URL may hold, which fetch() refuses.
const base = location.origin + location.pathname;

/** The server answered, but not with what was asked for. */
export class Refusal extends Error {}

/**
 * @param {string} target relative to the page
 * @returns {Promise<any>}
 */
export async function get(target) {
  const response = await fetch(base + target, { signal: AbortSignal.timeout(10_000) });
  if (!response.ok) throw new Refusal((await response.text()).trim() || response.statusText);
  return response.json();
}

/** @param {string} name a container's */
export function escapeName(name) {
  return name.split("/").map(encodeURIComponent).join("/");
}

/** @param {string} name a container's */
export function linkTo(name) {
  return name === "/" ? "#/" : `#/containers${escapeName(name)}`;
}
