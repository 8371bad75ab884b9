// The only way in which the page makes elements. Strings become text nodes, never markup, because
// whoever owns a host chooses its description.

/** @typedef {Node | string | number | null | undefined | false} Child */
/** @typedef {Child | Child[]} Children */
/** @typedef {Record<string, string | number | boolean | null | undefined>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes Those that are null or false are left out.
 * @param {Children[]} children
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value || value === 0 || value === "") {
      element.setAttribute(name, value === true ? "" : String(value));
    }
  }
  for (const child of children.flat()) {
    if (child || child === 0) element.append(child instanceof Node ? child : String(child));
  }
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Children[]} children
 */
export function h(tag, attributes = {}, ...children) {
  return filled(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Children[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  return filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @param {Attributes} attributes
 * @param {() => void} action
 * @param {Children[]} children
 */
export function button(attributes, action, ...children) {
  const element = h("button", { type: "button", ...attributes }, ...children);
  element.addEventListener("click", action);
  return element;
}

/**
 * An element of index.html.
 * @template {Element} E
 * @param {string} id
 * @param {new () => E} type
 */
export function byId(id, type) {
  const element = document.getElementById(id);
  if (!(element instanceof type)) throw new Error(`index.html has no ${type.name} #${id}`);
  return element;
}

/** @param {Element} element */
function identity(element) {
  const key = element.getAttribute("data-key") ?? element.getAttribute("href");
  return `${element.tagName} ${key ?? element.textContent}`;
}

/**
 * Replaces what `container` holds without disturbing its reader: the focus, opened details and
 * half-typed fields stay, and so does selected text if nothing changed.
 * @param {HTMLElement} container
 * @param {Children[]} children
 */
export function render(container, ...children) {
  const next = h("div", {}, ...children);
  /** @type {(root: Element, like: Element) => Element | undefined} */
  const twin = (root, like) =>
    [...root.querySelectorAll(like.tagName)].find((each) => identity(each) === identity(like));
  const focused = container.contains(document.activeElement) ? document.activeElement : null;
  for (const old of container.querySelectorAll("details[open], input[data-key]")) {
    const fresh = twin(next, old);
    if (fresh instanceof HTMLDetailsElement) fresh.open = true;
    if (!(fresh instanceof HTMLInputElement && old instanceof HTMLInputElement)) continue;
    const typed = old.value !== old.defaultValue;
    if (typed && (old === focused || fresh.defaultValue === old.defaultValue))
      fresh.value = old.value;
    fresh.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
  const shown = container.childNodes;
  if (
    shown.length === next.childNodes.length &&
    [...next.childNodes].every((child, index) => child.isEqualNode(shown[index]))
  )
    return;

  container.replaceChildren(...next.childNodes);
  if (!focused || focused === container) return;
  const successor = twin(container, focused);
  (successor instanceof HTMLElement ? successor : container).focus({ preventScroll: true });
}
