const PAGE = 25;
const byId = id => document.getElementById(id);
const { columns, rows } = JSON.parse(byId("data").textContent);
const programs = rows.map(row => Object.fromEntries(columns.map((name, place) => [name, row[place]])));
const filters = byId("filters");
let shown = programs, first = 0, shortcut = null;

// Children that are strings become text, never markup.
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children.filter(Boolean));
  return made;
}

function marked(program) {
  const characters = Array.from(program.original); // spans count code points
  const marks = characters.map(() => "");
  for (const kind of ["kept", "attended"])
    for (const [start, end] of program[kind]) for (let at = start; at < end; at++) marks[at] += ` ${kind}`;
  const block = element("pre", "");
  for (let start = 0, end = 0; start < marks.length; start = end) {
    while (marks[end] === marks[start]) end++;
    block.append(element("span", marks[start], characters.slice(start, end).join("")));
  }
  return block;
}

const groupOf = program => program.status !== "reduced" ? program.status : program.right === null ? "" : program.right ? "right" : "wrong";

function facts(program) {
  if (program.status !== "reduced") return program.reason;
  return [
    program.score !== null && `${program.score_before.toPrecision(3)} → ${program.score.toPrecision(3)}`,
    `${program.tokens_before} → ${program.tokens_after} tokens`,
    `${program.calls} calls`,
    program.overlap !== null && `overlap ${Math.round(100 * program.overlap)}%`,
    !program.minimal && "not minimal",
  ].filter(Boolean).join(" · ");
}

function article(program) {
  const group = groupOf(program);
  const heading = element("p", "",
    element("span", "", program.id),
    program.label !== null && element("strong", "", program.label),
    group && element("span", group, group === "wrong" ? `wrong, should be ${program.truth}` : group),
    element("small", "faint", facts(program)));
  const reduced = program.status === "reduced" && element("pre", "", program.code);
  return element("article", "", heading, element("div", "pair", marked(program), reduced));
}

function turnTo(place) {
  first = place;
  const page = shown.slice(first, first + PAGE);
  byId("list").replaceChildren(...page.map(article));
  byId("range").textContent = page.length ? `${first + 1} to ${first + page.length} of ${shown.length}` : "None";
  byId("back").disabled = first === 0;
  byId("next").disabled = first + PAGE >= shown.length;
}

function filter() {
  const text = filters.text.value.toLowerCase(), group = filters.group.value;
  const key = filters.order.value.replace("-", ""), sign = key === filters.order.value ? 1 : -1;
  const rank = program => key === "number" || (program.status === "reduced" && program[key] !== null) ? sign * program[key] : Number.MAX_VALUE;
  shown = programs.filter(program =>
    (!group || groupOf(program) === group)
    && (!shortcut || (program.outcome === shortcut.outcome && program.needed.includes(shortcut.token)))
    && (!text || [program.id, program.label, program.truth, program.original].some(one => one?.toLowerCase().includes(text)))
  ).sort((one, other) => rank(one) - rank(other));
  byId("chosen").hidden = !shortcut;
  byId("chosen").textContent = shortcut ? `Kept ${shortcut.token.slice(0, 40)} for ${shortcut.outcome} ✕` : "";
  turnTo(0);
}

function choose(chosen) {
  shortcut = chosen;
  filters.reset();
  filter();
}

filters.oninput = filter;
filters.onsubmit = event => event.preventDefault();
byId("chosen").onclick = () => choose(null);
for (const [id, step] of [["back", -PAGE], ["next", PAGE]])
  byId(id).onclick = () => { turnTo(first + step); byId("programs").scrollIntoView(); };
for (const link of document.querySelectorAll("[data-token]")) link.onclick = () => choose(link.dataset);
for (const button of document.querySelectorAll("#shortcut-list button"))
  button.onclick = () => {
    const examples = button.closest("tr").nextElementSibling;
    examples.hidden = !examples.hidden;
    button.ariaExpanded = !examples.hidden;
  };
filter();
