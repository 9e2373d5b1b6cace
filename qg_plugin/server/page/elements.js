// Users' text only ever becomes text nodes and values, never markup.

export const byId = (id) => document.getElementById(id);

export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** The passage with its answer marked. Offsets count code points, as Python's do. */
export function marked({ context, answer, answer_start: start }) {
  if (start === null) return [context];
  const points = Array.from(context);
  const end = start + Array.from(answer).length;
  const part = (from, to) => points.slice(from, to).join("");
  return [part(0, start), element("mark", {}, part(start, end)), part(end)];
}
