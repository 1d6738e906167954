// Takes scenes in and out of the page: drops, downloads, commands and key frames.
import { call } from "./api.js";
import { element, make, typed } from "./dom.js";
import { canvas } from "./picture.js";
import { say, sayError } from "./status.js";

/**
 * @typedef {import("./explorer.js").Explorer} Explorer
 * @typedef {{scene: string, thumbnail: string}} Key
 */

/** @param {string} id @param {() => Promise<void>} action */
function onClick(id, action) {
  element(id).onclick = () => action().catch(sayError);
}

/** @param {Blob} file @param {string} name */
function download(file, name) {
  const link = make("a", { href: URL.createObjectURL(file), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

/** @param {string} command */
async function copy(command) {
  const lead = await navigator.clipboard.writeText(command).then(
    () => "Copied",
    () => "The browser refuses the clipboard, so copy this yourself",
  );
  say(`${lead}:\n${command}`);
}

/** @param {string} scene @returns {Promise<{render: string, zoom: string, key: string}>} */
async function commandsOf(scene) {
  return (await call("commands", { scene })).head;
}

/** @param {Explorer} explorer */
function listenToDrops(explorer) {
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.add("dropping");
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    document.body.classList.remove("dropping");
    for (const whole of event.dataTransfer?.files ?? []) {
      event.preventDefault();
      // A picture carries its scene at its start.
      const file = whole.slice(0, explorer.description.most_bytes / 2);
      explorer.add({ call: "drop", gesture: {}, head: { name: whole.name }, file });
    }
  });
}

function thumbnail() {
  const small = make("canvas", { width: 160, height: Math.ceil((160 * canvas.height) / canvas.width) });
  const context = small.getContext("2d");
  if (context) Object.assign(context, { imageSmoothingQuality: "high" }).drawImage(canvas, 0, 0, small.width, small.height);
  return small.toDataURL("image/jpeg");
}

/** @param {Explorer} explorer @param {Key[]} keys */
function showKeys(explorer, keys) {
  const items = keys.map((key, index) => {
    const open = () => explorer.add({ call: "edit", gesture: {}, head: { scene: key.scene } });
    const remove = () => showKeys(explorer, keys.filter((other) => other !== key));
    return make(
      "li",
      {},
      make("button", { onclick: open }, make("img", { src: key.thumbnail, alt: `Go to key ${index + 1}` })),
      make("button", { onclick: remove, className: "remove", title: `Remove key ${index + 1}` }, "×"),
    );
  });
  element("keys").replaceChildren(...items);
  typed("copy-animate", HTMLButtonElement).disabled = keys.length < 2;
  onClick("keep", async () => showKeys(explorer, [...keys, { scene: explorer.scene, thumbnail: thumbnail() }]));
  onClick("copy-animate", async () => {
    const names = keys.map((_, index) => `key-${index + 1}.toml`);
    const lines = await Promise.all(keys.map(async ({ scene }, i) => `${(await commandsOf(scene)).key} > ${names[i]}`));
    await copy([...lines, `escapade animate ${names.join(" ")} --seconds ${10 * (keys.length - 1)} -o flight.mp4`].join("\n"));
  });
  sessionStorage.setItem("keys", JSON.stringify(keys));
}

/** @param {Explorer} explorer */
export function listenForFiles(explorer) {
  listenToDrops(explorer);
  showKeys(explorer, JSON.parse(sessionStorage.getItem("keys") ?? "[]"));
  onClick("save-scene", async () => download(new Blob([explorer.scene], { type: "application/toml" }), "escapade.toml"));
  onClick("save-png", async () => {
    if (explorer.ordering) return say("the picture shows idle lanes; switch them off to download the fractal", true);
    const png = await explorer.finished;
    if (png) download(png, "escapade.png");
    else say("there is no finished picture to download; change the scene so that it can be drawn", true);
  });
  onClick("copy-render", async () => copy((await commandsOf(explorer.scene)).render));
  onClick("copy-zoom", async () => copy((await commandsOf(explorer.scene)).zoom));
}
