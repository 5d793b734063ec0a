// Runs at the end of a page, and uses it as a person would. The outcome replaces the page.
const all = (selector) => [...document.querySelectorAll(selector)];
const one = (selector) => all(selector)[0];
const button = (label) => all("button").find((each) => each.textContent.startsWith(label));
const firstCells = () => all("tbody tr:first-child td").map((cell) => cell.textContent);
const press = (key) => document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));

function type(text) {
  one("#search").value = text;
  one("#search").dispatchEvent(new Event("input"));
}

function expect(what, found, wanted) {
  if (found !== wanted) throw new Error(`${what}: expected ${wanted}, but found ${found}`);
}

function report() {
  expect("rows at first", one("#status").textContent, "200 of 20,000 rows");
  expect("the miss comes first, as text", firstCells()[0], "<\/script>");
  one("tbody button").click();
  expect("its symbol", all(".detail dd").at(-1).textContent, "<\/script><img src=x>");
  one("tbody button").click();
  expect("elements made by a name", all("img").length, 0);
  button("Show more").click();
  expect("rows after asking for more", all("tbody tr").length, 400);

  button("Caller").click();
  button("Caller").click();
  expect("the last caller", firstCells()[1], "caller1999");
  press("/");
  expect("the focus after /", document.activeElement.id, "search");
  type("CALLER1234 leaf");
  expect("rows that match", one("#status").textContent, "9 of 9 rows");

  ["ArrowDown", "ArrowDown", "ArrowDown", "ArrowUp"].forEach(press);
  expect("the focused row", all("tbody button").indexOf(document.activeElement), 1);
  document.activeElement.click();
  expect("a breakdown", /Threshold 337.*Cost \d+/.test(one(".detail").textContent), true);
  document.activeElement.click();
  expect("open rows", all(".detail").length, 0);

  button("Functions").click();
  one("tbody button").click();
  expect("nodes of a tree", all(".detail section:first-child dd").length, 10);

  const background = () => getComputedStyle(document.body).backgroundColor;
  const before = background();
  button("Light / dark").click();
  expect("the theme changes", background() !== before, true);
}

function diff() {
  expect("flips", one("#status").textContent, "200 of 19,999 rows");
  expect("verdicts", firstCells().slice(-2).join(), "inlined,not inlined");
  button("Only in A").click();
  expect("an empty table", one("#status").textContent, "No rows");
}

function sweep() {
  expect("points", all("#plot circle").length, 2);
  button("inlined").click();
  expect("the most inlined", firstCells().slice(0, 2).join(" "), "100 19,999");
}

function run(checks) {
  const outcome = document.createElement("output");
  const loaded = performance.now();
  try {
    checks();
    outcome.textContent = `passed (${loaded.toFixed()} ms to load, ${(performance.now() - loaded).toFixed()} ms to use)`;
  } catch (error) {
    outcome.textContent = error.message;
  }
  document.body.replaceChildren(outcome);
}
