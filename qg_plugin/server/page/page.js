// Sends the text or the file, and shows the questions as they come.

import * as cards from "./cards.js";
import { byId, element } from "./elements.js";
import { startQuiz } from "./quiz.js";
import { service } from "./service.js";

const FILE_HINT = byId("file-name").textContent;
let file = null;
let title = "Quiz";
let running = null;
let runs = 0;
let isExported = true;

const sentence = (text) => text[0].toUpperCase() + text.slice(1);

function setFile(chosen) {
  file = chosen ?? null;
  byId("file-name").textContent = file?.name ?? FILE_HINT;
  byId("forget").hidden = !file;
  byId("text").disabled = Boolean(file);
  byId("pages-field").hidden = !service.paged_endings.some((ending) => file?.name.toLowerCase().endsWith(ending));
  byId("file").value = byId("pages").value = "";
}

async function post(path, query, options) {
  const given = Object.entries(query).filter(([, value]) => value !== "");
  const response = await fetch(`${path}?${new URLSearchParams(given)}`, { method: "POST", ...options });
  if (response.ok) return response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(typeof detail === "string" ? detail : detail[0].msg);
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part; !(part = await reader.read()).done; ) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    yield* lines.map((line) => JSON.parse(line));
  }
}

async function make(signal) {
  const body = file ?? new Blob([byId("text").value]);
  if (!file && !byId("text").value.trim()) throw new Error("Paste some text or choose a file first.");
  if (body.size > service.limits.upload_bytes) throw new Error(`An upload is limited to ${service.limits.upload_bytes / 1e6} MB.`);
  const query = { name: file?.name ?? "Your text" };
  for (const name of ["n", "kind", "about", "level", "pages"]) query[name] = byId(name).value;
  const run = ++runs;
  let count = 0;
  byId("status").textContent = "Reading…";
  for await (const event of events(await post("api/questions", query, { body, signal }))) {
    if (event.type === "error") throw new Error(event.text);
    if (event.type === "note") byId("notes").append(element("li", {}, event.text));
    if (event.type === "done") return `Done: ${count} question${count === 1 ? "" : "s"}.`;
    if (event.type !== "question") continue;
    if (!count++) cards.dropAll();
    cards.add(event.question, [run, ...event.position]);
    title = file?.name.replace(/\.[^.]*$/, "") ?? "Quiz";
    isExported = false;
    byId("status").textContent = `Writing… ${count} so far.`;
  }
  throw new TypeError("cut off");
}

function report(error) {
  const isGone = error instanceof TypeError;
  byId("error").textContent = isGone ? "The server does not answer. Is qg serve still running?" : file ? error.message : sentence(error.message);
  byId("error").scrollIntoView({ block: "nearest" });
}

function setRunning(controller) {
  running = controller;
  if (document.activeElement === byId("stop")) byId("make").focus();
  byId("make").ariaDisabled = Boolean(running);
  byId("stop").hidden = !running;
}

byId("source").onsubmit = async (event) => {
  event.preventDefault();
  if (running) return;
  byId("error").textContent = byId("notes").textContent = "";
  setRunning(new AbortController());
  try {
    byId("status").textContent = await make(running.signal);
  } catch (error) {
    byId("status").textContent = running.signal.aborted ? "Stopped." : "";
    if (!running.signal.aborted) report(error);
  }
  setRunning(null);
};

byId("export").onclick = async () => {
  try {
    const questions = cards.questions();
    const options = { headers: { "Content-Type": "application/json" }, body: JSON.stringify({ title, questions }) };
    const response = await post("api/export", { format: byId("format").value }, options);
    const ending = response.headers.get("Content-Disposition").match(/(\.[^"]+)"$/)[1];
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: title + ending }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    isExported = true;
  } catch (error) {
    report(error);
  }
};

byId("stop").onclick = () => running?.abort();
byId("take").onclick = () => startQuiz(cards.questions());
byId("browse").onclick = () => byId("file").click();
byId("file").onchange = ({ target }) => target.files.length && setFile(target.files[0]);
byId("forget").onclick = () => {
  setFile(null);
  byId("text").focus();
};
byId("cards").oninput = () => (isExported = false);
document.ondragover = (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  document.body.className = "dropping";
};
document.ondragleave = () => (document.body.className = "");
document.ondrop = (event) => {
  document.body.className = "";
  const { files } = event.dataTransfer;
  if (!files.length) return;
  event.preventDefault();
  byId("error").textContent = files.length > 1 ? "Drop one file at a time." : "";
  if (files.length === 1) setFile(files[0]);
};
window.onbeforeunload = (event) => void (isExported || event.preventDefault());

byId("file").accept = service.file_endings.join(",");
for (const [value, label] of Object.entries(service.kind_labels)) {
  byId("kind").append(element("option", { value, disabled: !service.kinds.includes(value) }, label));
}
if (service.kinds.length > 1) byId("kind").append(element("option", { value: service.kinds.join() }, "Mixed"));
for (const value of service.levels) byId("level").append(element("option", { value }, sentence(value)));
byId("level-field").hidden = !service.levels.length;
if (service.endpoint) byId("privacy").textContent = `Your text is sent to the model at ${service.endpoint}.`;
for (const [value, label] of Object.entries(service.format_labels)) byId("format").append(element("option", { value }, label));
