// What the reader has chosen. The filters are in the address, and the rest in the history, so
// that Back, Forward and a reload restore both.

const FILTERS = ["words", "category", "mark", "source", "entity", "day", "ended", "reader", "entry"];
const view = {};
let unfolded = {}; // by a list's name, how many rows it shows; by a text's, that it is whole
let lastTyped = null;
let opener = ""; // the id of the link that opened an entry

function address(changes) {
  const chosen = Object.entries({ ...view, ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(chosen)}`;
}

function keepPlace() {
  history.replaceState({ focus: document.activeElement.id, top: scrollY, unfolded, opener }, "");
}

// Takes one step in the history. All that is typed into one field in a row is one step.
function go(changes, typedIn = null) {
  if (typedIn && typedIn === lastTyped) {
    history.replaceState(history.state, "", address(changes));
  } else {
    keepPlace();
    history.pushState(history.state, "", address(changes));
  }
  lastTyped = typedIn;
  Object.assign(view, changes);
  redraw();
}

const toggle = (filter, value) => go({ [filter]: view[filter] === value ? "" : value });

function openEntry(id, link) {
  if (!view.entry) opener = link.id;
  link.focus({ preventScroll: true }); // a click does not, in every browser
  go({ entry: id });
}

function closeEntry() {
  go({ entry: "" });
  document.getElementById(opener)?.focus({ preventScroll: true });
}

function unfold(name, extent, focus) {
  unfolded = { ...unfolded, [name]: extent };
  redraw(focus);
  keepPlace();
}

function redraw(focus = document.activeElement.id) {
  draw();
  const element = document.getElementById(focus);
  const isInReach = element && Boolean(element.closest("dialog")) === Boolean(view.entry);
  // A control may be gone, such as a filter that was lifted, or lie behind the entry that is open.
  if (focus) (isInReach ? element : find(view.entry ? "#close" : "#category-")).focus({ preventScroll: true });
}

function restore() {
  const chosen = new URLSearchParams(location.hash.slice(1)), place = history.state ?? {};
  for (const filter of FILTERS) view[filter] = chosen.get(filter) ?? "";
  if (!/^\d{4}-\d\d-\d\d$/.test(view.day) || !Date.parse(view.day)) view.day = "";
  [unfolded, opener, lastTyped] = [place.unfolded ?? {}, place.opener ?? "", null];
  find("#filter").value = view.words;
  find("#day").value = view.day || data.today;
  find("#ended").checked = Boolean(view.ended);
  redraw(place.focus ?? "");
  scrollTo(0, place.top ?? 0);
}

const reader = () => data.readers.find(({ name }) => name === view.reader) ?? data.readers[0];
const isToday = () => !view.day || view.day === data.today;

function isInForce({ current, held }) {
  if (isToday()) return Boolean(current);
  return Boolean(held) && held[0] <= view.day && (!held[1] || view.day < held[1]);
}
