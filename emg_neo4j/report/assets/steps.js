// The two runs side by side.

/** Removed and added steps between the same two pairs share rows, which halves a long divergence. */
function sideBySide(rows) {
  const lines = [];
  let free = { failed: 0, successful: 0 };
  for (const [status, failed, successful] of rows) {
    if (failed !== null && successful !== null) {
      lines.push({ failed: { status, step: failed }, successful: { status, step: successful } });
      free = { failed: lines.length, successful: lines.length };
    } else {
      const side = failed === null ? "successful" : "failed";
      (lines[free[side]++] ??= {})[side] = { status, step: failed ?? successful };
    }
  }
  return lines;
}

/** The text, with the words that the other text lacks marked. */
function contrasted(text, other) {
  const theirs = new Set(other.split(/([\p{L}\p{N}_]+)/u));
  return text
    .split(/([\p{L}\p{N}_]+)/u)
    .map((part, index) => (index % 2 && !theirs.has(part) ? html("mark", {}, part) : part));
}

function stepCell(correction, runs, line, side, onSelect) {
  if (!line[side]) return html("div", { class: "gap" });
  const { status, step: number } = line[side];
  const step = runs[side].steps[number];
  const otherSide = side === "failed" ? "successful" : "failed";
  const other = status === "changed" && runs[otherSide].steps[line[otherSide].step];
  const ranks = ranksOf(correction, side, number);
  const select = (event) => {
    // Selecting text to copy it should not fold the step.
    if (!getSelection().isCollapsed) return;
    event.currentTarget.classList.toggle("open");
    onSelect(correction[`${side}Nodes`][number]);
  };
  return html(
    "div",
    {
      class: `step ${status} ${ranks.length ? "key" : ""}`,
      id: `${side}-${number}`,
      tabindex: 0,
      click: select,
      keydown: (event) => event.key === "Enter" && select(event),
    },
    html("span", { class: "number" }, String(number + 1)),
    html("span", { class: "sign", title: status }, status === "kept" ? "" : MARKS[status]),
    html(
      "div",
      { class: "body" },
      html("div", { class: step.reply ? "action reply" : "action" }, other ? contrasted(step.action, other.action) : step.action),
      html("div", { class: "result" }, !step.valid && html("b", { class: "refused" }, "refused"), step.result),
    ),
    html("span", {}, ranks.map(badge)),
  );
}

/** `onSelect` gets the node of a step that is clicked. */
function stepsPanel(correction, runs, onSelect) {
  const heading = (side, words) =>
    html(
      "h3",
      { class: side },
      words,
      html("span", { class: "quiet" }, `${plural(runs[side].steps.length, "step")} · ${runs[side].name}`),
    );
  const cells = sideBySide(correction.rows).map((line) =>
    SIDES.map((side) => stepCell(correction, runs, line, side, onSelect)),
  );
  const list = html("div", { class: "columns scroll" }, cells);
  const headings = html("header", { class: "columns" }, heading("failed", "✗ Failed run"), heading("successful", "✓ Successful run"));
  return {
    element: html("section", { class: "panel steps" }, headings, list),
    /** Highlight some steps, given as [side, step], and bring the first into view. */
    focus(steps) {
      for (const cell of list.querySelectorAll(".focus")) cell.classList.remove("focus");
      const chosen = steps.map(([side, step]) => list.querySelector(`#${side}-${step}`));
      for (const cell of chosen) cell.classList.add("focus");
      if (chosen.length) list.scrollTop = chosen[0].offsetTop - list.clientHeight / 2;
    },
  };
}
