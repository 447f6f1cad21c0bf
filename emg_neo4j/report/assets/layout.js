// The aligned graph, both runs' graphs laid over each other, as boxes and paths placed by dagre.

const CHARACTER_WIDTH = 6.7;
const LINE_HEIGHT = 16;
const LABEL_LENGTH = 30;
const MOST_LINES = 4;
// In a large graph, edges that skip many rows would push everything apart, so they go round the side.
const LARGE = 40;
const LONGEST_ROUTED = 8;

/** One line of a text. If it is long, the line keeps the place where it parts from the other text. */
function label(text, other = "") {
  const [line, otherLine] = [text, other].map((whole) => whole.replace(/\s+/g, " "));
  if (line.length <= LABEL_LENGTH) return line;
  let shared = 0;
  while (shared < line.length && line[shared] === otherLine[shared]) shared++;
  const from = Math.min(shared - 6, line.length - 16);
  return from <= 13 ? `${line.slice(0, LABEL_LENGTH - 1)}…` : `${line.slice(0, 13)}…${line.slice(from, from + 16)}`;
}

/** The node that a key edit is about. */
function nodeOf(correction, edit) {
  const failed = correction.failedNodes[edit.failed_step];
  const successful = correction.successfulNodes[edit.successful_step];
  return edit.kind === "missing" ? successful : (failed ?? successful);
}

function boxOf(correction, runs, id) {
  const status = correction.nodes[id];
  const [old, next] = SIDES.map((side) => {
    const step = runs[side].steps[correction[`${side}Nodes`].indexOf(id)];
    return step?.reply ? "reply" : step?.action;
  });
  const sign = status === "kept" ? "" : `${MARKS[status]} `;
  const changed = status === "changed";
  return {
    id,
    status,
    lines: changed ? [sign + label(old, next), `→ ${label(next, old)}`] : [sign + label(old ?? next ?? "start")],
    title: changed ? `${old}\n→ ${next}` : (old ?? next ?? "start"),
    keyEdit: correction.keyEdits.findIndex((edit) => nodeOf(correction, edit) === id) + 1,
  };
}

/** Each node's box. Dead ends off one node, such as a streak of refusals, share a box to keep the graph narrow. */
function boxesOf(correction, runs) {
  const boxes = correction.nodes.map((_, id) => boxOf(correction, runs, id));
  const neighbours = boxes.map(() => new Set());
  for (const [source, target, , valid] of correction.edges) {
    neighbours[source].add("leads on");
    neighbours[target].add(`${source} ${valid}`);
  }
  const fans = new Map();
  return boxes.map((box) => {
    if (neighbours[box.id].size > 1 || box.keyEdit || box.status === "changed") return box;
    const fan = `${[...neighbours[box.id]]} ${box.status}`;
    const first = fans.get(fan) ?? fans.set(fan, box).get(fan);
    if (first !== box) Object.assign(first, { lines: [...first.lines, ...box.lines], title: `${first.title}\n${box.title}` });
    return first;
  });
}

/** The edges between boxes. Parallel ones that would look the same are drawn once. */
function linksOf(correction, boxes) {
  const links = new Map();
  for (const [source, target, status, valid, observation] of correction.edges) {
    const [from, to] = [boxes[source], boxes[target]];
    const name = `${from.id} ${to.id} ${status} ${valid}`;
    if (!links.has(name)) links.set(name, { name, from, to, status, valid, seen: new Set() });
    links.get(name).seen.add(observation);
  }
  return [...links.values()];
}

/** Whether dagre should route a link: the first into each box, and any other that is short. */
function routing(correction) {
  const place = new Map([[0, 0]]);
  const entries = new Set();
  for (const side of SIDES) {
    const order = [...new Set(correction[`${side}Nodes`])];
    order.forEach((node, index) => place.has(node) || place.set(node, index + 1));
  }
  return ({ from, to }) => {
    const span = place.get(to.id) - place.get(from.id);
    const first = span > 0 && !entries.has(to) && entries.add(to);
    return first || (from !== to && (place.size < LARGE || Math.abs(span) <= LONGEST_ROUTED));
  };
}

function throughPoints(points) {
  const at = (point) => `${point.x},${point.y}`;
  const between = (a, b) => ({ x: (a.x + b.x) / 2, y: (a.y + b.y) / 2 });
  const bends = points.slice(1, -1).map((point, index) => `Q${at(point)} ${at(between(point, points[index + 2]))}`);
  return `M${at(points[0])} ${bends.join(" ")} L${at(points.at(-1))}`;
}

function roundTheSide({ from, to, status }) {
  const [start, end] = [from, to].map((box) => box.x - box.width / 2);
  const reach = Math.min(start, end) - (from === to ? 18 : 40) - 7 * Object.keys(MARKS).indexOf(status);
  const spread = from === to ? 12 : 0;
  return `M${start},${from.y - 5} C${reach},${from.y - spread} ${reach},${to.y + spread} ${end},${to.y + 5}`;
}

/** `boxes` has an entry for each node, and each link gains its path `d`. */
function layOut(correction, runs) {
  const boxes = boxesOf(correction, runs);
  const links = linksOf(correction, boxes);
  const graph = new dagre.graphlib.Graph({ multigraph: true });
  graph.setGraph({ nodesep: 28, edgesep: 10, ranksep: 26, marginx: 36, marginy: 18 });
  for (const box of new Set(boxes)) {
    const more = box.lines.length - (MOST_LINES - 1);
    if (more > 1) box.lines.splice(MOST_LINES - 1, more, `  and ${more} more`);
    box.width = Math.max(...box.lines.map((line) => line.length)) * CHARACTER_WIDTH + 20;
    box.height = box.lines.length * LINE_HEIGHT + 10;
    graph.setNode(box.id, box);
  }
  for (const { from, to, name, status } of links.filter(routing(correction))) {
    graph.setEdge(from.id, to.id, { weight: status === "kept" ? 3 : 1 }, name);
  }
  dagre.layout(graph);
  for (const link of links) {
    const routed = graph.edge(link.from.id, link.to.id, link.name);
    link.d = routed ? throughPoints(routed.points) : roundTheSide(link);
    link.far = !routed && link.from !== link.to;
  }
  return { boxes, links, width: graph.graph().width, height: graph.graph().height };
}
