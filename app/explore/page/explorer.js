// Sends changes to the server one after another, and then has the scene drawn ever better until the next one comes.
import { call, Refusal } from "./api.js";
import { movePicture, pictureSize, showPicture } from "./picture.js";
import { say, sayError, showDrawn, withProgress } from "./status.js";

/**
 * Changes of one gesture make one step in the browser's history, and those without a gesture make none.
 * @typedef {object} Change
 * @property {"edit" | "go" | "drop"} call
 * @property {object} [gesture]
 * @property {DOMMatrix} [motion]
 * @property {Record<string, string>} [settings]
 * @property {object} [head] These members are added to the request.
 * @property {Blob} [file]
 * @property {boolean} [keepsLimit] This replaces the entry's.
 */

/**
 * An entry of the browser's history is the present state. Zooming keeps a step limit that the person has chosen.
 * @typedef {{scene: string, keepsLimit: boolean, step: number}} Entry
 */

/** A gesture that goes on lets a picture of its own finish for so many milliseconds, so that some get through. */
const patience = 400;

/** @param {DOMMatrix} motion */
function moveOf(motion) {
  const { x, y } = motion.inverse().transformPoint({ x: 0, y: 0 });
  return { x, y, magnify: Math.hypot(motion.a, motion.b), turn: (Math.atan2(motion.b, motion.a) * 180) / Math.PI };
}

export class Explorer {
  /** @type {Change[]} */
  #queue = [];
  /** @type {object | undefined} */
  #gesture;
  #work = new AbortController();
  /** Until this time, the present gesture does not cancel the work. */
  #sparedUntil = 0;
  #isEditing = false;
  #isRunning = false;
  #historyTimer = 0;
  #hasRetried = false;
  /** @type {Entry} */
  #entry;
  /** Going back or forward counts up, which voids the changes that were under way. */
  #visit = 0;
  /** @type {{order: string, schedule: string} | null} While this is set, idle lanes are shown. */
  ordering = null;
  /** @type {Promise<Blob | null>} This gives the finished picture of the present scene, unless a change comes first. */
  finished = Promise.resolve(null);

  /** @param {import("./api.js").Description} description @param {(state: import("./api.js").State) => void} onState */
  constructor(description, onState) {
    this.description = description;
    this.onState = onState;
    if (!history.state) sessionStorage.removeItem("last-step");
    this.#entry = history.state ?? { scene: description.scene, keepsLimit: description.keeps_limit, step: 0 };
    addEventListener("popstate", ({ state }) => {
      if (!state) return;
      clearTimeout(this.#historyTimer);
      this.#entry = state;
      this.#gesture = undefined;
      this.#queue = [];
      ++this.#visit;
      this.add({ call: "edit" });
    });
    addEventListener("resize", () => this.add({ call: "edit" }));
    this.add({ call: "edit" });
  }

  get scene() {
    return this.#entry.scene;
  }

  get canGoBack() {
    return this.#entry.step > 0;
  }

  get canGoForward() {
    return this.#entry.step < Number(sessionStorage.getItem("last-step"));
  }

  /** @param {DOMMatrix} motion @param {object} gesture */
  move(motion, gesture) {
    movePicture(motion);
    const isZoom = Math.abs(moveOf(motion).magnify - 1) > 1e-9;
    this.add({ call: "edit", gesture, motion, settings: isZoom && !this.#entry.keepsLimit ? { "max-iter": "auto" } : {} });
  }

  /** @param {Record<string, string>} settings @param {object} [gesture] */
  set(settings, gesture = {}) {
    const limit = settings["max-iter"];
    this.add({ call: "edit", gesture, settings, keepsLimit: limit === undefined ? undefined : limit !== "auto" });
  }

  /** @param {Change} change */
  add(change) {
    const last = this.#queue.at(-1);
    if (last && change.gesture && last.gesture === change.gesture) {
      if (change.motion) last.motion = change.motion.multiply(last.motion);
      last.settings = { ...last.settings, ...change.settings };
    } else {
      this.#queue.push(change);
    }
    if (change.gesture) say("");
    const isSpared = change.gesture === this.#gesture && performance.now() < this.#sparedUntil;
    if (!this.#isEditing && !isSpared) this.#work.abort();
    if (isSpared) this.#cancelLater();
    if (!this.#isRunning) this.finished = this.#run();
  }

  #cancelLater() {
    const work = this.#work;
    setTimeout(() => work.abort(), patience);
  }

  async #run() {
    this.#isRunning = true;
    let png = null;
    while (this.#queue.length > 0) {
      document.body.dataset.quality = "old";
      const visit = this.#visit;
      for (const change of this.#queue.splice(0))
        if (visit === this.#visit) await this.#apply(change).catch((error) => this.#fail(error));
      png = await this.#draw().catch((error) => this.#fail(error));
    }
    this.#isRunning = false;
    if (png) this.#hasRetried = false;
    document.body.dataset.quality = png ? "finished" : "failed";
    return png;
  }

  /** @param {unknown} error */
  #fail(error) {
    if (error instanceof Refusal && error.isCancelled) {
      // A late request of this tab's own can cancel one picture. After more, another tab is at work.
      const drawAgain = () => this.#isRunning || this.add({ call: "edit" });
      if (document.hasFocus() && !this.#hasRetried) setTimeout(drawAgain, patience);
      else addEventListener("pointermove", drawAgain, { once: true });
      this.#hasRetried = true;
    } else if (!this.#work.signal.aborted) {
      sayError(error);
    }
    return null;
  }

  /** @param {Change} change */
  async #apply({ call: name, gesture, motion, settings, head, file, keepsLimit }) {
    const visit = this.#visit;
    this.#work = new AbortController();
    this.#sparedUntil = 0;
    // A search may be cancelled, but no edit may be lost.
    this.#isEditing = name !== "go";
    const request = {
      scene: this.scene,
      move: motion && moveOf(motion),
      settings: { ...settings, size: pictureSize(this.description) },
      ...head,
    };
    const reply = await withProgress(call(name, request, { signal: this.#work.signal, file }));
    if (visit !== this.#visit) return;
    const isNewStep = gesture && gesture !== this.#gesture;
    if (isNewStep) history.replaceState(this.#entry, "");
    this.#entry = {
      scene: reply.head.state.scene,
      keepsLimit: keepsLimit ?? (name === "edit" && this.#entry.keepsLimit),
      step: this.#entry.step + (isNewStep ? 1 : 0),
    };
    if (isNewStep) {
      history.pushState(this.#entry, "");
      sessionStorage.setItem("last-step", String(this.#entry.step));
    }
    this.#gesture = gesture ?? this.#gesture;
    document.body.classList.toggle("elsewhere", name !== "edit");
    this.#adopt(reply.head.state);
    if (reply.head.warnings.length > 0) say(reply.head.warnings.join("\n"));
  }

  /** @param {import("./api.js").State} state */
  #adopt(state) {
    this.#entry = { ...this.#entry, scene: state.scene };
    // Browsers allow only so many changes of the history in a second.
    clearTimeout(this.#historyTimer);
    this.#historyTimer = setTimeout(() => history.replaceState(this.#entry, ""), 100);
    if (this.#queue.length === 0) this.onState(state);
  }

  async #draw() {
    this.#isEditing = false;
    if (this.#queue.some(({ gesture }) => !gesture || gesture !== this.#gesture)) return null;
    const visit = this.#visit;
    const { signal } = (this.#work = new AbortController());
    this.#sparedUntil = performance.now() + patience;
    if (this.#queue.length > 0) this.#cancelLater();
    for (let quality = "coarse"; ; ) {
      const request = { scene: this.scene, quality, ...this.ordering };
      const { head, bytes } = await withProgress(call(this.ordering ? "lanes" : "draw", request, { signal }));
      const png = new Blob([bytes], { type: "image/png" });
      const bitmap = await createImageBitmap(png, { colorSpaceConversion: "none" });
      this.#sparedUntil = 0;
      showPicture(bitmap, this.#queue.reduce((all, { motion }) => motion?.multiply(all) ?? all, new DOMMatrix()));
      document.body.classList.remove("elsewhere");
      showDrawn(head);
      if (visit === this.#visit) this.#adopt(head.state);
      document.body.dataset.quality = head.quality;
      if (this.#queue.length > 0) return null;
      if (head.lanes || head.quality === "fine") return png;
      quality = head.quality === "coarse" ? "full" : "fine";
    }
  }
}
