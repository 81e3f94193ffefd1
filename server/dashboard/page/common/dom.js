// Builds and updates DOM elements. A string always becomes text, never markup.

/** @typedef {Node | string | false | null | undefined} Child Only nodes and strings are shown. */
/** @typedef {Record<string, string | number | boolean | undefined | EventListener>} Attributes */
/** @typedef {{element: HTMLElement, dispose: () => void}} View */

/**
 * @param {Child[]} children
 * @returns {(Node | string)[]}
 */
const shown = (children) => children.flatMap((child) => child || []);

/**
 * Sets the attributes and appends the children. A function under a name such as "onclick" becomes a
 * listener.
 * @template {Element} E
 * @param {E} node
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function populate(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (typeof value === "boolean") node.toggleAttribute(name, value);
    else if (value !== undefined) node.setAttribute(name, String(value));
  }
  node.append(...shown(children));
  return node;
}

/**
 * Creates an HTML element, as in `html("button", {class: "primary", onclick: save}, "Save")`.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function html(tag, attributes = {}, ...children) {
  return populate(document.createElement(tag), attributes, children);
}

/**
 * @template {keyof SVGElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes]
 * @param {Child[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  return populate(node, attributes, children);
}

/**
 * Changes `node` in place until it equals `wanted`.
 * @param {Node} node
 * @param {Node} wanted
 */
function patch(node, wanted) {
  if (node.isEqualNode(wanted)) return;
  if (node.nodeName !== wanted.nodeName) {
    node.parentNode?.replaceChild(wanted, node);
  } else if (node instanceof Element && wanted instanceof Element) {
    for (const name of node.getAttributeNames()) {
      if (!wanted.hasAttribute(name)) node.removeAttribute(name);
    }
    for (const { name, value } of wanted.attributes) {
      if (node.getAttribute(name) !== value) node.setAttribute(name, value);
    }
    fill(node, ...wanted.childNodes);
  } else {
    node.nodeValue = wanted.nodeValue;
  }
}

/** @param {Node} node */
const keyOf = (node) => (node instanceof Element ? node.getAttribute("data-key") : null);

/**
 * Gives `parent` these children, changing only what differs, so that focus, selection and scrolling
 * survive a live update. An old node is reused for the new child that has its position or its
 * `data-key`. The children must therefore have no listeners and no `style`: listen on `parent`
 * instead.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  const wanted = shown(children).map((child) => (child instanceof Node ? child : new Text(child)));
  const keys = new Set(wanted.map(keyOf));
  for (const node of [...parent.childNodes]) if (!keys.has(keyOf(node))) node.remove();
  const old = [...parent.childNodes];
  let used = 0;
  for (const node of wanted) {
    if (used < old.length && keyOf(old[used]) === keyOf(node)) patch(old[used++], node);
    else parent.insertBefore(node, old[used] ?? null);
  }
  for (const node of old.slice(used)) node.remove();
}

/**
 * A titled part of a page, with a legend or controls beside the title.
 * @param {string} title
 * @param {Child[]} tools
 * @param {Child[]} children
 */
export function toolSection(title, tools, ...children) {
  const heading = html("h2", { tabindex: -1 }, title);
  const top = html("div", { class: "row section-top" }, heading, ...tools);
  return html("section", { class: "section stack", "aria-label": title }, top, ...children);
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const section = (title, ...children) => toolSection(title, [], ...children);

/**
 * @param {string} title
 * @param {Child[]} children
 */
export function card(title, ...children) {
  return html("div", { class: "card" }, html("h3", {}, title), ...children);
}

/**
 * A list of names and values. An entry without a value is left out.
 * @param {[string, Child][]} entries
 */
export function facts(entries) {
  const pairs = entries.flatMap(([name, value]) =>
    value ? [html("dt", {}, name), html("dd", {}, value)] : [],
  );
  return html("dl", { class: "facts" }, ...pairs);
}
