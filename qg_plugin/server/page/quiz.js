// Taking the quiz.

import { byId, element, marked } from "./elements.js";
import { service } from "./service.js";

const ARTICLE = new RegExp(`^(${service.articles.join("|")})\\s+`);

const plain = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/\p{M}|\.(?!\d)|[,'’"“”]/gu, "")
    .replace(/(?<=\p{L})-/gu, " ").trim().replace(ARTICLE, "").split(/\s+/).join(" ");

function item(question, number) {
  const name = `answer-${number}`;
  const fields = question.choices
    ? question.choices.map((value, index) => element("label", {}, element("input", { type: "radio", name, value: index }), value))
    : [element("input", { type: "text", name, autocomplete: "off", ariaLabel: "Your answer" })];
  const verdict = element("div");
  const made = element("li", { className: "card" }, element("fieldset", {}, element("legend", {}, question.question), ...fields), verdict);
  made.check = () => {
    const given = byId("quiz").elements[name].value;
    const passage = element("blockquote", {}, ...marked(question));
    if (!question.answer) {
      verdict.replaceChildren(element("p", {}, "Compare your answer with the passage."), passage);
      return null;
    }
    if (service.marked_by_hand.includes(question.kind)) {
      verdict.replaceChildren(element("p", {}, `Compare your answer with this one: ${question.answer}`), passage);
      return null;
    }
    const isRight = question.choices ? question.choices[given] === question.answer : plain(given) === plain(question.answer);
    const text = isRight ? "Right." : `The answer is: ${question.answer}`;
    verdict.replaceChildren(element("p", { className: isRight ? "right" : "wrong" }, text), passage);
    return isRight;
  };
  return made;
}

function show(isQuiz) {
  byId("quiz").hidden = !isQuiz;
  byId("review").hidden = byId("source").hidden = isQuiz;
  byId(isQuiz ? "quiz-title" : "review-title").focus();
}

export function startQuiz(questions) {
  byId("items").replaceChildren(...questions.map(item));
  byId("result").textContent = "";
  show(true);
}

byId("back").onclick = () => show(false);
byId("quiz").onsubmit = (event) => {
  event.preventDefault();
  const marks = Array.from(byId("items").children, (one) => one.check()).filter((mark) => mark !== null);
  byId("result").textContent = marks.length ? `${marks.filter(Boolean).length} of ${marks.length} right` : "";
  byId("result").focus();
};
// Enter in an answer would hand the whole quiz in.
byId("quiz").onkeydown = (event) => {
  if (event.key !== "Enter" || event.target.tagName !== "INPUT") return;
  event.preventDefault();
  (event.target.closest("li").nextElementSibling?.querySelector("input") ?? byId("quiz").querySelector("button")).focus();
};
