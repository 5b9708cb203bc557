// Building elements. Strings only ever become text nodes, so no user's text can become markup.

/** `h("a.button", {href}, "text", child)`. Attributes are optional; `on…` adds a listener. */
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag || "div"), classes, content);
}

/** The same for SVG. */
export function svg(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS("http://www.w3.org/2000/svg", tag), classes, content);
}

/** Replace an element's children. Lists are flattened, and false, null and "" are dropped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

let lastId = 0;

export const newId = () => `element-${++lastId}`;

function build(element, classes, content) {
  const attributes = content[0]?.constructor === Object ? content.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value === true) element.setAttribute(name, "");
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  if (classes.length) element.classList.add(...classes);
  return fill(element, content);
}
