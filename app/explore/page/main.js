// Starts the page, and connects its parts.
import { call } from "./api.js";
import { element, options, typed } from "./dom.js";
import { Explorer } from "./explorer.js";
import { listenForFiles } from "./files.js";
import { listenToGestures } from "./gestures.js";
import { Panel, wholeSet } from "./panel.js";
import { view } from "./picture.js";
import { sayError } from "./status.js";

/** @param {Explorer} explorer */
function listenToOrdering(explorer) {
  const [order, schedule] = [typed("order", HTMLSelectElement), typed("schedule", HTMLSelectElement)];
  order.append(...options(explorer.description.orders));
  schedule.append(...options(explorer.description.schedules));
  const lanes = typed("lanes", HTMLInputElement);
  element("ordering").onchange = ({ target }) => {
    lanes.checked ||= target !== lanes;
    explorer.ordering = lanes.checked ? { order: order.value, schedule: schedule.value } : null;
    explorer.add({ call: "edit" });
  };
}

async function start() {
  /** @type {import("./api.js").Description} */
  const description = (await call("describe")).head;
  const panel = new Panel(description, (settings, gesture) => explorer.set(settings, gesture));
  const explorer = new Explorer(description, (state) => {
    panel.show(state);
    element("back").toggleAttribute("disabled", !explorer.canGoBack);
    element("forward").toggleAttribute("disabled", !explorer.canGoForward);
  });
  listenToGestures(explorer);
  listenForFiles(explorer);
  listenToOrdering(explorer);
  element("back").onclick = () => history.back();
  element("forward").onclick = () => history.forward();
  element("whole").onclick = () => panel.set(wholeSet);
  element("unskew").onclick = () => explorer.add({ call: "go", gesture: {}, head: { kind: "unskewed", x: 0, y: 0 } });
  element("toggle").onclick = () => element("panel").toggleAttribute("hidden");
  element("panel").hidden = innerWidth < 700;
  view.focus();
}

start().catch(sayError);
