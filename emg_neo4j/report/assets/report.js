// The page: failures and corrections on the left, and the chosen correction on the right.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const countTasks = (corrections) => new Set(corrections.map((correction) => data.runs[correction.failed].task)).size;
let chosenFailure = null;

function keyEdit(edit, index, click) {
  const places = SIDES
    .filter((side) => edit[`${side}_step`] !== null)
    .map((side) => `${side} step ${edit[`${side}_step`] + 1}`);
  return html(
    "button",
    { class: "key-edit", click },
    badge(index + 1),
    html("span", { class: "kind" }, edit.kind.replace("_", " ")),
    html("span", { class: "advice" }, withCode(edit.text)),
    html("span", { class: "places quiet" }, places.join("\n")),
  );
}

function showCorrection(correction) {
  const runs = { failed: data.runs[correction.failed], successful: data.runs[correction.successful] };
  const stepsOf = (find) => SIDES.map((side) => [side, find(side)]).filter(([, step]) => step !== null && step >= 0);
  const steps = stepsPanel(correction, runs, (node) => graph.focus(node));
  const graph = graphPanel(correction, runs, (node) => {
    graph.focus(node);
    steps.focus(stepsOf((side) => correction[`${side}Nodes`].indexOf(node)));
  });
  const focus = (edit) => {
    // A run that was cut off is best read from its end.
    const last = edit.kind === "cut_off" ? runs.failed.steps.length - 1 : null;
    const at = { ...edit, failed_step: edit.failed_step ?? last };
    steps.focus(stepsOf((side) => at[`${side}_step`]));
    graph.focus(nodeOf(correction, at));
  };
  const unfold = (event) => event.currentTarget.classList.toggle("open");
  byId("correction").replaceChildren(
    html(
      "header",
      {},
      html("h2", { class: "task", click: unfold }, correction.task),
      correction.speculative && html("p", { class: "speculative" }, "Speculative: the two runs may not have had the same task."),
    ),
    html("div", { class: "panel key-edits" }, correction.keyEdits.map((edit, index) => keyEdit(edit, index, () => focus(edit)))),
    html("div", { class: "panels" }, steps.element, graph.element),
    html(
      "details",
      {},
      html("summary", {}, `Edit plan: ${correction.summary}`),
      html("pre", { class: "panel" }, correction.plan.join("\n")),
    ),
  );
  focus(correction.keyEdits[0]);
}

const links = data.corrections.map((correction, index) =>
  html(
    "a",
    { href: `#${index + 1}` },
    html("span", { class: "line" }, correction.keyEdits[0].text.replaceAll("`", "")),
    html("span", { class: "line quiet" }, correction.task.slice(0, 120)),
  ),
);

function showChosen() {
  const wanted = Number(location.hash.slice(1)) - 1;
  const chosen = links[wanted] ? wanted : 0;
  links.forEach((link, index) => link.setAttribute("aria-current", index === chosen));
  links[chosen].scrollIntoView({ block: "nearest" });
  showCorrection(data.corrections[chosen]);
}

function filter() {
  const query = byId("search").value.toLowerCase();
  data.corrections.forEach((correction, index) => {
    const text = [correction.task, data.runs[correction.failed].name, ...correction.keyEdits.map((edit) => edit.text)].join(" ");
    links[index].hidden = !text.toLowerCase().includes(query) || ![null, correction.failure].includes(chosenFailure);
  });
  const shown = links.filter((link) => !link.hidden).length;
  byId("listed").textContent = shown === links.length ? "Corrections" : `Corrections: ${shown} of ${links.length}`;
}

function failureButtons() {
  const groups = data.failures.map(() => []);
  for (const correction of data.corrections) groups[correction.failure].push(correction);
  const buttons = groups.map((group, number) => {
    const click = () => {
      chosenFailure = chosenFailure === number ? null : number;
      buttons.forEach((button, index) => button.setAttribute("aria-pressed", index === chosenFailure));
      filter();
      if (chosenFailure !== null) location.hash = data.corrections.indexOf(group[0]) + 1;
    };
    const title = `${plural(group.length, "failed run")} of ${plural(countTasks(group), "task")}`;
    const name = html("span", {}, withCode(data.failures[number]));
    const button = html("button", { click, title, "aria-pressed": false }, name, html("b", {}, String(group.length)));
    button.style.setProperty("--share", `${(100 * group.length) / groups[0].length}%`);
    return button;
  });
  return buttons;
}

byId("totals").textContent = `${plural(links.length, "correction")} across ${plural(countTasks(data.corrections), "task")}`;
byId("failures").append(...failureButtons());
for (const link of links) byId("corrections").append(link);
if (links.length) {
  byId("search").addEventListener("input", filter);
  addEventListener("hashchange", showChosen);
  showChosen();
} else {
  byId("correction").append("There are no corrections. One needs a failed run and a successful run of the same task.");
}
