// Drawing the aligned graph, with panning and zooming.

const READABLE_SCALE = 0.85;

function drawLink({ d, status, valid, seen, far }) {
  return svg(
    "g",
    { class: `edge ${status} ${far ? "far" : ""}` },
    svg("title", {}, `${status}${valid ? "" : ", refused"}, after seeing:\n${[...seen].join("\n")}`),
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d, "marker-end": `url(#${valid ? "arrow" : "cross"}-${status})` }),
  );
}

function drawBox({ x, y, width, height, status, lines, keyEdit, title }, click) {
  const rank = [svg("circle", { r: 9 }), svg("text", { y: 4 }, String(keyEdit))];
  return svg(
    "g",
    { class: `node ${status}`, transform: `translate(${x - width / 2},${y - height / 2})`, click },
    svg("title", {}, title),
    svg("rect", { width, height, rx: { changed: 0, added: 13 }[status] ?? 5 }),
    lines.map((line, index) => svg("text", { x: 10, y: 17 + index * LINE_HEIGHT }, line)),
    keyEdit && svg("g", { class: "rank", transform: `translate(${width},1)` }, rank),
  );
}

function markers() {
  const shapes = { arrow: "M1,1 L9,5 L1,9 z", cross: "M1,1 L9,9 M9,1 L1,9" };
  const frame = { viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" };
  return Object.keys(MARKS).flatMap((status) =>
    Object.entries(shapes).map(([name, d]) => svg("marker", { ...frame, id: `${name}-${status}`, class: status }, svg("path", { d }))),
  );
}

function legend() {
  const entry = (status) =>
    html(
      "span",
      { class: status },
      svg("svg", { width: 20, height: 8, class: "edge" }, svg("path", { class: "line", d: "M0,4 H20" })),
      `${status === "kept" ? "" : MARKS[status]} ${status}`,
    );
  return html("footer", {}, Object.keys(MARKS).map(entry), html("span", {}, "✕ refused"));
}

/** `onSelect` gets the id of a node that is clicked. */
function graphPanel(correction, runs, onSelect) {
  const { boxes, links, width, height } = layOut(correction, runs);
  const drawn = new Map([...new Set(boxes)].map((box) => [box, drawBox(box, () => onSelect(box.id))]));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The aligned graph" },
    svg("defs", {}, markers()),
    links.map(drawLink),
    [...drawn.values()],
  );
  const drag = (event) => event.buttons === 1 && view.scrollBy(-event.movementX, -event.movementY);
  const view = html("div", { class: "scroll", tabindex: 0, mousemove: drag }, picture);

  let scale = 0;
  const centre = (x, y) => view.scrollTo(x * scale - view.clientWidth / 2, y * scale - view.clientHeight / 2);
  function zoom(wanted) {
    const middle = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2].map((at) => at / scale);
    scale = Math.min(wanted, 2);
    build(picture, { width: Math.floor(width * scale), height: Math.floor(height * scale) }, []);
    centre(...middle);
  }
  const button = (text, name, wanted) => html("button", { "aria-label": name, click: () => zoom(wanted()) }, text);
  const buttons = [
    button("−", "Zoom out", () => scale / 1.3),
    button("+", "Zoom in", () => scale * 1.3),
    button("Fit", "Fit the whole graph", () => Math.min(view.clientWidth / width, view.clientHeight / height)),
    html("button", { click: () => view.closest(".panels").classList.toggle("wide") }, "Widen"),
  ];
  return {
    element: html("section", { class: "panel graph" }, html("header", {}, html("h3", {}, "Aligned graph"), buttons), view, legend()),
    /** Highlight a node, if one is given, and bring it into view at a size that can be read. */
    focus(id) {
      if (scale < READABLE_SCALE) zoom(Math.max(READABLE_SCALE, Math.min(1, view.clientWidth / width)));
      drawn.forEach((element, box) => element.classList.toggle("focus", box === boxes[id]));
      const { x, y } = boxes[id ?? 0];
      centre(x, y);
    },
  };
}
