// Calls the server. A message is a line of JSON, and then the bytes of any file.

/**
 * @typedef {{name: string, group: string, form: string, help: string}} Setting
 * @typedef {object} Description
 * @property {string} scene The page opens on this scene.
 * @property {boolean} keeps_limit Zooming is to keep that scene's step limit.
 * @property {Setting[]} settings
 * @property {string[]} formulas
 * @property {string[]} looks
 * @property {{name: string, keys: string[]}[]} palettes
 * @property {string[]} orders
 * @property {string[]} schedules
 * @property {number} most_pixels
 * @property {number} longest_side
 * @property {number} most_bytes
 */

/**
 * The page hands the scene back as it is, and never reads it.
 * @typedef {{scene: string, values: Record<string, string>, depth: string, uses_palette: boolean}} State
 */

export class Refusal extends Error {
  /** @param {string} message @param {number} status */
  constructor(message, status) {
    super(message);
    /** Another tab has taken the renderer. */
    this.isCancelled = status === 409;
  }
}

/**
 * @param {string} name
 * @param {object} [head]
 * @param {{signal?: AbortSignal, file?: Blob}} options
 * @returns {Promise<{head: any, bytes: Uint8Array}>}
 */
export async function call(name, head = {}, { signal, file } = {}) {
  const line = `${JSON.stringify(head)}\n`;
  const body = file ? new Blob([line, file]) : line;
  const response = await fetch(name, { method: "POST", body, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error("the server does not answer; start `escapade explore` again");
  });
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  const all = new Uint8Array(await response.arrayBuffer());
  const end = all.indexOf(10);
  return { head: JSON.parse(new TextDecoder().decode(all.subarray(0, end))), bytes: all.subarray(end + 1) };
}
