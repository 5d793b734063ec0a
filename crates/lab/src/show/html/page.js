"use strict";

const ROWS_AT_A_TIME = 200;

const select = (selector) => document.querySelector(selector);
const page = JSON.parse(select("#data").textContent);
const [body, search] = [select("tbody"), select("#search")];
const collator = new Intl.Collator("en", { numeric: true });

// The table on show, the column that it is sorted by, and the rows that the search leaves.
let table, order, matches, shown;

// Strings among the children become text, never markup.
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const spell = (cell) => (cell ?? "").toLocaleString("en");
const grouped = (figures) => figures.replace(/\d{4,}/g, (digits) => spell(BigInt(digits)));

function showTable(index) {
  table = page.tables[index];
  order = null;
  search.value = "";
  [...select("nav").children].forEach((tab, each) => (tab.ariaPressed = each === index));
  // A column with nothing in it, as counts are without a profile, is left out.
  table.visible = [...table.columns.keys()].filter((column) => table.rows.some(([cells]) => cells[column] !== null));
  select("thead").replaceChildren(element("tr", {}, ...table.visible.map(heading)));
  refresh();
}

function heading(column) {
  const { name, kind } = table.columns[column];
  const cell = element("th", { className: kind, scope: "col" }, element("button", { type: "button" }, name));
  cell.onclick = () => {
    const sign = order?.column === column ? -order.sign : kind === "number" ? -1 : 1;
    order = { column, sign };
    for (const other of cell.parentNode.children) other.ariaSort = null;
    cell.ariaSort = sign > 0 ? "ascending" : "descending";
    refresh();
  };
  return cell;
}

// Empty cells go last either way.
function compare([first], [second]) {
  const [a, b] = [first[order.column], second[order.column]];
  if (a === null || b === null) return (a === null) - (b === null);
  return order.sign * (typeof a === "number" ? a - b : collator.compare(a, b));
}

function refresh() {
  const words = search.value.toLowerCase().split(/\s+/);
  table.texts ??= table.rows.map(([cells]) => cells.join("\n").toLowerCase());
  matches = table.rows.filter((_, index) => words.every((word) => table.texts[index].includes(word)));
  if (order) matches.sort(compare);
  shown = 0;
  body.replaceChildren();
  showMore();
}

function showMore() {
  body.append(...matches.slice(shown, shown + ROWS_AT_A_TIME).map(row));
  shown = Math.min(shown + ROWS_AT_A_TIME, matches.length);
  select("#status").textContent = matches.length ? `${spell(shown)} of ${spell(matches.length)} rows` : "No rows";
  select("#more").hidden = shown === matches.length;
}

function row([cells, blocks]) {
  const made = element("tr", {}, ...table.visible.map((column) => {
    const [{ kind }, text] = [table.columns[column], spell(cells[column])];
    return element("td", { className: kind === "verdict" && text.startsWith("not") ? "verdict no" : kind }, text);
  }));
  if (blocks.length === 0) return made;

  const opener = element("button", { type: "button", ariaExpanded: false }, ...made.firstChild.childNodes);
  made.firstChild.append(opener);
  made.className = "opens";
  made.onclick = () => {
    const wasOpen = opener.ariaExpanded === "true";
    opener.ariaExpanded = !wasOpen;
    if (wasOpen) made.nextSibling.remove();
    else made.after(detail(blocks));
  };
  return made;
}

function detail(blocks) {
  const sections = blocks.map((index) => {
    const { heading, lines } = page.blocks[index];
    const list = element("dl", {});
    for (const [figure, words] of lines) list.append(element("dt", {}, figure), element("dd", {}, words));
    return element("section", {}, element("h2", {}, heading), list);
  });
  const content = element("div", { className: "blocks" }, ...sections);
  return element("tr", { className: "detail" }, element("td", { colSpan: table.visible.length }, content));
}

document.onkeydown = (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.key === "/" && event.target !== search) {
    search.focus();
  } else if (step && (event.target === search || body.contains(event.target))) {
    const stops = [search, ...body.querySelectorAll("button")];
    stops[stops.indexOf(event.target) + step]?.focus();
  } else {
    return;
  }
  event.preventDefault();
};

select("#theme").onclick = () => {
  const { style } = document.documentElement;
  const isDark = style.colorScheme ? style.colorScheme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  style.colorScheme = isDark ? "light" : "dark";
};
select("#more").onclick = showMore;
search.oninput = refresh;

document.title = select("h1").textContent = page.title;
select("#totals").append(...page.totals.map(([figure, words]) => element("li", {}, element("b", {}, grouped(figure)), words)));
if (page.plot) select("#plot").append(new DOMParser().parseFromString(page.plot, "image/svg+xml").documentElement);
page.tables.forEach(({ title, rows }, index) => {
  select("nav").append(element("button", { type: "button", onclick: () => showTable(index) }, `${title} (${spell(rows.length)})`));
});
showTable(0);
