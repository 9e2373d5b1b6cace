// The list of questions, which the user can edit and drop.

import { byId, element, marked } from "./elements.js";

const list = byId("cards");
const dropped = [];

export const questions = () => Array.from(list.children, (card) => card.question);

function comesBefore(first, second) {
  const place = first.position.findIndex((number, index) => number !== second.position[index]);
  return first.position[place] < second.position[place];
}

function insert(card) {
  list.insertBefore(card, Array.from(list.children).find((other) => comesBefore(card, other)) ?? null);
  refresh();
}

function refresh() {
  byId("review-title").textContent = `Questions (${list.children.length})`;
  byId("undo").hidden = !dropped.length;
  byId("review").hidden = !byId("quiz").hidden || !(list.children.length || dropped.length);
}

function drop(cards) {
  if (cards.length) dropped.push(cards);
  cards.forEach((card) => card.remove());
  refresh();
}

/** Undo brings them back, with their edits. */
export const dropAll = () => drop(Array.from(list.children));

function setAnswer(question, answer) {
  const points = Array.from(question.context);
  const from = points.slice(0, question.answer_start ?? 0).join("").length;
  const found = [question.context.indexOf(answer, from), question.context.lastIndexOf(answer)].find((place) => place >= 0);
  question.answer = answer || null;
  question.answer_start = answer && found !== undefined ? Array.from(question.context.slice(0, found)).length : null;
}

function answerFields(question, onChange) {
  const key = question.choices ? question.choices.indexOf(question.answer) : 0;
  return (question.choices ?? [question.answer ?? ""]).map((text, index) => {
    const input = element("input", { type: "text", value: text.replace(/\s+/g, " ") });
    input.oninput = () => {
      if (question.choices) question.choices[index] = input.value;
      if (index === key) setAnswer(question, input.value);
      onChange();
    };
    const name = question.choices ? `${"ABCDEFGH"[index]}.` : "Answer";
    const label = element("label", { className: index === key ? "key" : "" }, name, input);
    if (question.choices && index === key) label.append("✓ right");
    return label;
  });
}

export function add(question, position) {
  const card = byId("card").content.firstElementChild.cloneNode(true);
  const part = (selector) => card.querySelector(selector);
  const showPassage = () => part("blockquote").replaceChildren(...marked(question));
  const showAbout = () => {
    const score = question.score === null ? "" : `confidence ${Math.round(100 * question.score)}%`;
    part(".about").textContent = [question.source, score].filter(Boolean).join(" · ");
  };
  const edited = () => {
    question.score = null; // It was for the pair as the model wrote it.
    showPassage();
    showAbout();
  };
  Object.assign(card, { question, position });
  part(".question").value = question.question;
  part(".question").oninput = ({ target }) => {
    question.question = target.value;
    edited();
  };
  part(".answers").append(...answerFields(question, edited));
  part(".drop").onclick = () => {
    const next = card.nextElementSibling ?? card.previousElementSibling;
    drop([card]);
    (next?.querySelector(".drop") ?? byId("undo")).focus();
  };
  showPassage();
  showAbout();
  insert(card);
}

byId("undo").onclick = () => {
  const cards = dropped.pop();
  cards.forEach(insert);
  cards[0].querySelector(".question").focus();
};
