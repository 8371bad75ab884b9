// The search box: a host, a switch, a GUID or a LID.

import { ApiError, tryGet } from "../data/client.js";
import { kindOf } from "../panels/node.js";
import { go, subjectHref } from "../route.js";
import { byId, h, render } from "../ui/dom.js";
import { count, naturally, placeName, sentence } from "../ui/words.js";

/** @import { FullNode, List } from "../data/types.js" */
/** @import { Fabric } from "../map/fabric.js" */

const MOST_GROUPS = 4;
const MOST_NODES = 8;
const MOST_GONE = 4;
const TYPING_MILLISECONDS = 120;

/** @typedef {{name: string, about: string, address: string, exact: boolean}} Match */

/**
 * Hosts and directors, which the daemon's search lists only by their parts.
 * @param {Fabric} fabric
 * @param {string} wanted In lower case.
 * @returns {Match[]}
 */
function matchingGroups(fabric, wanted) {
  const hosts = [...fabric.hosts]
    .filter(([key]) => key.includes(wanted))
    .map(([, adapters]) => ({
      name: adapters[0].host ?? "",
      about: `Host · ${count(adapters.length, "adapter")}`,
    }));
  const directors = fabric.units
    .filter((unit) => unit.director && unit.name.toLowerCase().includes(wanted))
    .map(({ name, nodes }) => ({ name, about: `Director · ${count(nodes.length, "chip")}` }));
  return [...hosts, ...directors]
    .map((group) => ({ ...group, exact: group.name.toLowerCase() === wanted }))
    .sort((a, b) => Number(b.exact) - Number(a.exact) || naturally(a.name, b.name))
    .slice(0, MOST_GROUPS)
    .map((group) => ({ ...group, address: subjectHref({ node: group.name }) }));
}

/**
 * What is on the map although it has left the fabric, and so is not in the daemon's search.
 * @param {Fabric} fabric
 * @param {string} wanted In lower case.
 * @param {string | null} port
 * @returns {Match[]}
 */
function goneMatches(fabric, wanted, port) {
  const isGuid = (/** @type {string} */ guid) => guid === wanted || guid === `0x${wanted}`;
  return [...fabric.nodes.values()]
    .filter(({ gone, guid, name }) => gone && (isGuid(guid) || name.toLowerCase().includes(wanted)))
    .map((node) => ({
      name: port ? `${node.name} port ${port}` : node.name,
      about: `${kindOf(node)} · has left the fabric`,
      address: subjectHref({ node: node.guid, port }),
      exact: isGuid(node.guid) || node.name.toLowerCase() === wanted,
    }))
    .sort((a, b) => Number(b.exact) - Number(a.exact) || naturally(a.name, b.name))
    .slice(0, MOST_GONE);
}

/**
 * @param {FullNode} node
 * @param {string} wanted In lower case.
 * @param {string | null} port
 * @returns {Match}
 */
function nodeMatch(node, wanted, port) {
  const addressed = node.ports.find(({ lid, guid }) => lid === Number(wanted) || guid === wanted);
  const shown = addressed ?? node.ports.find(({ lid }) => lid !== null);
  const about = [
    kindOf(node),
    shown?.lid && `LID ${shown.lid}`,
    shown?.peer && `on ${placeName(shown.peer)}`,
  ];
  const number = port ?? (addressed?.number ? String(addressed.number) : null);
  return {
    name: port ? `${node.name} port ${port}` : node.name,
    about: about.filter(Boolean).join(" · "),
    address: subjectHref({ node: node.guid, port: number }),
    exact: addressed !== undefined || node.guid === wanted || node.name.toLowerCase() === wanted,
  };
}

/**
 * Takes what is pasted from a finding, a log or a dump: "leaf-1 port 5", "lid 23", a link-local
 * GID, or "S-" and a GUID.
 * @param {string} text
 * @returns {{wanted: string, port: string | null}} `wanted` is in lower case.
 */
export function parseSearch(text) {
  const lower = text.toLowerCase();
  const gid = /^fe80[:0]*((?::[\da-f]{1,4}){4})$/.exec(lower)?.[1].slice(1).split(":");
  if (gid)
    return { wanted: `0x${gid.map((group) => group.padStart(4, "0")).join("")}`, port: null };
  const plain = lower.replace(/^lid[\s:=]+(?=\d)/, "").replace(/^[hsr]-(?=[\da-f]{16}\b)/, "0x");
  const [, wanted, port = null] = /^(.+?)(?:(?::|\s+port\s+)(\d{1,3}))?$/s.exec(plain) ?? [];
  return { wanted, port };
}

/**
 * @param {Fabric} fabric
 * @param {string} text Not empty.
 * @returns {Promise<Match[] | ApiError>} Exact matches first.
 */
async function find(fabric, text) {
  const { wanted, port } = parseSearch(text);
  /** @type {List<FullNode> | ApiError} */
  const nodes = await tryGet("nodes", { q: wanted, at: fabric.snapshot.id, limit: MOST_NODES });
  if (nodes instanceof ApiError) return nodes;
  return [
    ...(port ? [] : matchingGroups(fabric, wanted)),
    ...nodes.items.map((node) => nodeMatch(node, wanted, port)),
    ...goneMatches(fabric, wanted, port),
  ].sort((a, b) => Number(b.exact) - Number(a.exact));
}

export class Search {
  /** @type {Fabric | null} */
  fabric = null;
  #field = byId("search", HTMLInputElement);
  #list = byId("matches", HTMLElement);
  /** @type {Match[]} */
  #matches = [];
  #active = 0;
  /** What `#matches` are for. */
  #answered = "";
  #timer = 0;

  constructor() {
    this.#field.addEventListener("input", () => {
      clearTimeout(this.#timer);
      this.#timer = window.setTimeout(() => this.#update(), TYPING_MILLISECONDS);
    });
    this.#field.addEventListener("keydown", (event) => this.#onKey(event));
    this.#field.addEventListener("blur", () => this.#close());
    // Or the field would lose the focus, and the list close, before the click.
    this.#list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  focus() {
    this.#field.focus();
    this.#field.select();
  }

  async #update() {
    clearTimeout(this.#timer);
    const text = this.#field.value.trim();
    if (text === "") return this.#close();
    const found = this.fabric
      ? await find(this.fabric, text)
      : new ApiError(0, "no fabric is shown yet");
    if (text !== this.#field.value.trim() || document.activeElement !== this.#field)
      return undefined;
    this.#matches = found instanceof ApiError ? [] : found;
    this.#answered = text;
    this.#active = 0;
    return this.#open(
      found instanceof ApiError ? sentence(found.message) : `Nothing here matches “${text}”.`,
    );
  }

  /** @param {string} [otherwise] What to say if there are no matches. */
  #open(otherwise) {
    const options = this.#matches.map((match, index) => {
      const option = h(
        "li",
        { id: `match-${index}`, role: "option", "aria-selected": String(index === this.#active) },
        match.name,
        h("small", {}, match.about),
      );
      option.addEventListener("click", () => this.#choose(index));
      return option;
    });
    render(
      this.#list,
      options.length > 0 ? options : h("li", { class: "quiet", role: "status" }, otherwise),
    );
    this.#list.hidden = false;
    this.#field.ariaExpanded = "true";
    this.#field.setAttribute(
      "aria-activedescendant",
      options.length > 0 ? `match-${this.#active}` : "",
    );
  }

  #close() {
    this.#answered = "";
    this.#matches = [];
    this.#list.hidden = true;
    this.#field.ariaExpanded = "false";
    this.#field.removeAttribute("aria-activedescendant");
  }

  /** @param {number} index */
  #choose(index) {
    const match = this.#matches[index];
    if (!match) return;
    this.#field.value = "";
    this.#close();
    go(match.address);
    // Only one of the two is shown, and the sheet hands the focus on to the panel.
    for (const id of ["sheet", "panel"]) byId(id, HTMLElement).focus();
  }

  /** @param {KeyboardEvent} event */
  async #onKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && this.#matches.length > 0) {
      event.preventDefault();
      this.#active = (this.#active + step + this.#matches.length) % this.#matches.length;
      this.#open();
    } else if (event.key === "Enter") {
      if (this.#answered !== this.#field.value.trim()) await this.#update();
      this.#choose(this.#active);
    }
  }
}
