// Building elements. Strings only ever become text nodes, so nothing in a run is read as HTML.

const SIDES = ["failed", "successful"];
const MARKS = { kept: "=", removed: "−", added: "+", changed: "~" };

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else element.setAttribute(name, value);
  }
  element.append(...children.flat(2).filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => build(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const plural = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
const badge = (rank) => html("span", { class: "badge", title: `Key edit ${rank}` }, String(rank));

/** A sentence with its `quoted` parts as code. */
const withCode = (text) => text.split("`").map((part, index) => (index % 2 ? html("code", {}, part) : part));

/** The key edits, counted from 1, that are about one step of a side: "failed" or "successful". */
const ranksOf = (correction, side, step) =>
  correction.keyEdits.flatMap((edit, index) => (edit[`${side}_step`] === step ? [index + 1] : []));
