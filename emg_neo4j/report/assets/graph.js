// The aligned graph: both runs' graphs laid over each other, placed by dagre.

const CHARACTER_WIDTH = 6.7;
const LINE_HEIGHT = 16;
const LABEL_LENGTH = 30;
const READABLE_SCALE = 0.8;

/** One line of a text, from shortly before where it parts from the other. */
function label(text, other = "") {
  const [line, otherLine] = [text, other].map((whole) => whole.replace(/\s+/g, " "));
  if (line.length <= LABEL_LENGTH) return line;
  let shared = 0;
  while (shared < line.length && line[shared] === otherLine[shared]) shared++;
  const from = Math.min(shared - 6, line.length - 16);
  if (from <= 13) return `${line.slice(0, LABEL_LENGTH - 1)}…`;
  return `${line.slice(0, 13)}…${line.slice(from, from + 16)}`;
}

function describeNode(correction, runs, status, id) {
  const [old, next] = ["failed", "successful"].map((side) => {
    const action = runs[side].steps[correction[`${side}Nodes`].indexOf(id)]?.action;
    return action?.startsWith("reply: ") ? "reply" : action;
  });
  const sign = status === "kept" ? "" : `${MARKS[status]} `;
  const lines = status === "changed" ? [sign + label(old, next), `→ ${label(next, old)}`] : [sign + label(old ?? next ?? "start")];
  const rank = correction.keyEdits.findIndex((edit) => nodeOf(correction, edit) === id) + 1;
  return {
    status,
    lines,
    rank,
    title: [...new Set([old, next])].filter(Boolean).join("\n→ "),
    width: Math.max(...lines.map((line) => line.length)) * CHARACTER_WIDTH + 20,
    height: lines.length * LINE_HEIGHT + 10,
  };
}

/** The node that a key edit is about. */
function nodeOf(correction, edit) {
  const [failed, successful] = [correction.failedNodes[edit.failed_step], correction.successfulNodes[edit.successful_step]];
  return edit.kind === "missing" ? successful : (failed ?? successful);
}

function layOut(correction, runs) {
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 16, edgesep: 10, ranksep: 24, marginx: 18, marginy: 18 });
  correction.nodes.forEach((status, id) => graph.setNode(id, describeNode(correction, runs, status, id)));
  for (const [source, target, status, valid, observation] of correction.edges) {
    // Parallel edges that would look the same are drawn once.
    const name = `${status} ${valid}`;
    const seen = graph.edge(source, target, name)?.seen ?? [];
    graph.setEdge(source, target, { status, valid, seen: [...seen, observation], weight: status === "kept" ? 3 : 1 }, name);
  }
  dagre.layout(graph);
  return graph;
}

function drawEdge({ points, status, valid, seen }) {
  const at = (point) => `${point.x},${point.y}`;
  const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points.slice(1, -1).map((point, index) => `Q${at(point)} ${at(between(point, points[index + 2]))}`);
  const d = `M${at(points[0])} ${bends.join(" ")} L${at(points.at(-1))}`;
  return svg(
    "g",
    { class: `edge ${status}` },
    svg("title", {}, `${status}${valid ? "" : ", refused"}, after seeing:\n${seen.join("\n")}`),
    svg("path", { class: "reach", d }),
    svg("path", { class: "line", d, "marker-end": `url(#${valid ? "arrow" : "cross"}-${status})` }),
  );
}

function drawNode({ x, y, width, height, status, lines, rank, title }, click) {
  return svg(
    "g",
    { class: `node ${status}`, transform: `translate(${x - width / 2},${y - height / 2})`, click },
    svg("title", {}, title),
    svg("rect", { width, height, rx: status === "changed" ? 0 : status === "added" ? 13 : 5 }),
    lines.map((line, index) => svg("text", { x: 10, y: 17 + index * LINE_HEIGHT }, line)),
    rank && svg("g", { class: "rank", transform: `translate(${width},1)` }, svg("circle", { r: 9 }), svg("text", { y: 4 }, String(rank))),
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
  const graph = layOut(correction, runs);
  const { width, height } = graph.graph();
  const nodes = correction.nodes.map((_, id) => drawNode(graph.node(id), () => onSelect(id)));
  const picture = svg(
    "svg",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "The aligned graph" },
    svg("defs", {}, markers()),
    graph.edges().map((edge) => drawEdge(graph.edge(edge))),
    nodes,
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
  ];
  return {
    element: html("section", { class: "panel graph" }, html("header", {}, html("h3", {}, "Aligned graph"), buttons), view, legend()),
    /** Highlight a node, if one is given, and bring it into view at a size that can be read. */
    focus(id) {
      if (scale < READABLE_SCALE) zoom(Math.max(READABLE_SCALE, Math.min(1, view.clientWidth / width)));
      nodes.forEach((node, index) => node.classList.toggle("focus", index === id));
      const { x, y } = graph.node(id ?? 0);
      centre(x, y);
    },
  };
}
