// Makes the panel's controls from the server's table of settings.
import { element, make, options } from "./dom.js";

/**
 * @typedef {import("./api.js").Setting} Setting
 * @typedef {(settings: Record<string, string>, gesture?: object) => void} Setter
 * @typedef {{label: string, least: number, most: number, part?: number, isLog?: boolean}} Slider
 */

/**
 * These settings have a section of their own.
 * @type {Record<string, string | undefined>}
 */
const sections = {
  formula: "formula",
  power: "formula",
  julia: "formula",
  param: "formula",
  "palette-scale": "colors",
  "palette-offset": "colors",
  relief: "light",
  light: "light",
};

/**
 * A slider covers the useful values of a number, or of one part of a list.
 * @type {Record<string, Slider[] | undefined>}
 */
const sliders = {
  "palette-scale": [{ label: "scale", least: -5, most: 7, isLog: true }],
  "palette-offset": [{ label: "offset", least: 0, most: 1 }],
  relief: [{ label: "relief", least: 0, most: 1 }],
  light: [
    { label: "azimuth", least: 0, most: 360 },
    { label: "elevation", least: 0, most: 90, part: 1 },
  ],
};

/** The window gives the size, and buttons choose the look. */
const leftOut = ["extent", "size", "side", "look"];

export const wholeSet = { center: "auto", zoom: "auto", rotate: "0", mirror: "off", stretch: "1", "max-iter": "auto" };

export class Panel {
  /** @type {Record<string, string>} */
  #values = {};
  /** @type {Record<string, string>} */
  #unaccepted = {};
  /** @type {(() => void)[]} Each of these shows the present value in one control. */
  #updates = [];

  /** @param {import("./api.js").Description} description @param {Setter} set */
  constructor({ settings, formulas, looks, palettes }, set) {
    this.set = set;
    this.formulas = formulas;
    document.body.append(make("datalist", { id: "formula-names" }, ...options(formulas)));
    for (const name of ["plain", ...looks]) {
      /** @type {Record<string, string>} */
      const look = name === "plain" ? { coloring: "smooth", interior: "000", highlights: "0.35" } : { look: name };
      element("looks").append(this.#choice("look", name, look, name));
    }
    for (const { name, keys } of palettes) {
      const swatch = this.#choice("palette", name, { palette: name }, "");
      swatch.style.background = `linear-gradient(to right, ${keys.join()})`;
      element("palettes").append(swatch);
    }
    for (const setting of settings.filter(({ name }) => !leftOut.includes(name))) this.#addRows(setting);
  }

  /** @param {import("./api.js").State} state */
  show({ values, uses_palette }) {
    // After a refusal the values are as before, and a field keeps the text that is to be mended.
    if (JSON.stringify(values) === JSON.stringify(this.#values)) return;
    this.#values = values;
    this.#unaccepted = {};
    for (const update of this.#updates) update();
    element("colors").classList.toggle("unused", !uses_palette);
  }

  /** @param {string} name @param {string} value @param {Record<string, string>} settings @param {string} text */
  #choice(name, value, settings, text) {
    const button = make("button", { title: value, onclick: () => this.set(settings) }, text);
    this.#updates.push(() => button.setAttribute("aria-pressed", String(this.#values[name] === value)));
    return button;
  }

  /** @param {Setting} setting */
  #addRows(setting) {
    const id = sections[setting.name] ?? `group-${setting.group}`;
    if (!document.getElementById(id))
      element("groups").append(make("details", { id }, make("summary", {}, `More: ${setting.group}`)));
    const addRow = (/** @type {string} */ label, /** @type {HTMLElement} */ control) => {
      const title = `--${setting.name} ${setting.form}\n${setting.help}`;
      element(id).append(make("label", { className: "row", title }, make("span", {}, label), control));
    };
    for (const slider of sliders[setting.name] ?? []) addRow(slider.label, this.#slider(setting.name, slider));
    if (!sliders[setting.name]) addRow(setting.name, this.#field(setting));
  }

  /** @param {Setting} setting */
  #field({ name, form }) {
    const isChoice = /^[a-z0-9|]+$/.test(form);
    const field = isChoice
      ? make("select", { name }, ...options(form.split("|")))
      : make("input", { name, type: "text", placeholder: form, spellcheck: false, autocomplete: "off" });
    let isTyping = false;
    const update = () => isTyping || (field.value = this.#values[name] ?? "");
    field.oninput = () => (isTyping = true);
    field.onchange = () => {
      isTyping = false;
      if (field.value.trim() !== "" || name === "param") this.set(this.#settingsFor(name, field.value));
    };
    if (name === "formula") {
      field.setAttribute("list", "formula-names");
      // A list suggests only what matches the text, so a name makes way for it.
      field.onfocus = () => this.formulas.includes(field.value) && (field.value = "");
      field.onblur = () => field.value === "" && update();
    }
    this.#updates.push(update);
    return field;
  }

  /**
   * A formula and its parameters are valid only together, so one that was refused is sent again with the other.
   * @param {string} name @param {string} value
   */
  #settingsFor(name, value) {
    if (name === "formula" || name === "param") this.#unaccepted[name] = value;
    const settings = name in this.#unaccepted ? { ...this.#unaccepted } : { [name]: value };
    return ["formula", "power", "julia"].some((each) => each in settings) ? { ...wholeSet, ...settings } : settings;
  }

  /** @param {string} name @param {Slider} slider */
  #slider(name, { label, least, most, part = 0, isLog }) {
    const input = make("input", { name: label, type: "range", min: `${least}`, max: `${most}`, step: "any" });
    /** @type {object | undefined} */
    let gesture;
    input.oninput = () => {
      const parts = this.#values[name].split(",");
      parts[part] = (isLog ? 2 ** input.valueAsNumber : input.valueAsNumber).toPrecision(4);
      this.set({ [name]: parts.join() }, (gesture ??= {}));
    };
    input.onchange = () => (gesture = undefined);
    this.#updates.push(() => {
      const value = Number(this.#values[name].split(",")[part]);
      if (!gesture) input.valueAsNumber = isLog ? Math.log2(value) : value;
    });
    return input;
  }
}
