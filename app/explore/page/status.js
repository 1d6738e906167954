// Shows the figures of the latest picture, what the server is doing, and messages.
import { call } from "./api.js";
import { element, make } from "./dom.js";

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });
const message = element("message");

/** @param {number} ms */
function duration(ms) {
  return ms >= 1000 ? `${(ms / 1000).toFixed(1)} s` : `${ms.toFixed(ms < 10 ? 1 : 0)} ms`;
}

/** @param {Record<string, string>} figures */
function showFigures(figures) {
  const rows = Object.entries(figures).map(([name, text]) =>
    make("div", {}, make("dt", {}, name), make("dd", { id: `figure-${name}` }, text)),
  );
  element("figures").replaceChildren(...rows);
}

/** @param {any} drawn This is the head of a reply to `draw` or `lanes`. */
export function showDrawn({ state, report, lanes, warnings }) {
  const zoom = /^\d{5,}$/.test(state.depth) ? Number(state.depth).toExponential().replace("+", "") : state.depth;
  const figures = { zoom, limit: compact.format((report ?? lanes).max_iter) };
  if (lanes) {
    const busy = `${(100 * lanes.busy).toFixed(0)}% of lanes`;
    showFigures({ ...figures, order: `${lanes.order}, ${lanes.schedule}`, busy, compute: duration(lanes.compute_ms) });
  } else {
    const times = { compute: duration(report.compute_ms), total: duration(report.total_ms) };
    showFigures({ ...figures, steps: compact.format(report.steps_taken), ...times, on: report.device.slice(0, 24) });
  }
  element("warnings").replaceChildren(...[...new Set(warnings)].map((text) => make("li", {}, String(text))));
}

/** @param {string} text @param {boolean} [isError] */
export function say(text, isError = false) {
  message.textContent = text;
  message.hidden = text === "";
  message.classList.toggle("error", isError);
}

/** @param {unknown} error */
export function sayError(error) {
  say(error instanceof Error ? error.message : String(error), true);
}

/**
 * Shows the server's progress while the work lasts, once it has proved to be long.
 * @template T
 * @param {Promise<T>} work
 */
export async function withProgress(work) {
  let isRunning = true;
  const timer = setInterval(async () => {
    const status = await call("status").catch(() => null);
    if (!status || !isRunning) return;
    const { stage, share } = status.head;
    element("activity").textContent = share > 0 ? `${stage} ${(100 * share).toFixed(0)}%` : `${stage}…`;
  }, 400);
  try {
    return await work;
  } finally {
    isRunning = false;
    clearInterval(timer);
    element("activity").textContent = "";
  }
}
