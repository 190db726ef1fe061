// Questions that wait for an answer, and messages that do not.
import { button, type Child, h, iconButton } from "./dom.js";

/** Resolves with the button that was pressed, or null. The first of `answers` is what Enter gives. */
export function ask<Answer extends string>(
  title: string,
  body: Child[],
  answers: Answer[],
): Promise<Answer | null> {
  const dialog = h("dialog", { "aria-label": title });
  const choices = answers.map((value, i) => h("button", { value, class: i ? null : "primary" }, value));
  const cancel = button(answers.length ? "Cancel" : "Close", () => {
    dialog.close();
  });
  dialog.append(
    h("form", { method: "dialog" }, h("h2", {}, title), ...body, h("footer", {}, ...choices, cancel)),
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(answers.find((answer) => answer === dialog.returnValue) ?? null);
    };
  });
}

export interface Field {
  label: string;
  value?: string;
  optional?: boolean;
  suggestions?: string[];
}

/** Resolves with the text of each field, or null. */
export async function askFor(title: string, verb: string, fields: Field[]): Promise<string[] | null> {
  const inputs: HTMLInputElement[] = [];
  const rows = fields.flatMap(({ label, value, optional, suggestions = [] }, i) => {
    const id = `suggestions-${i}`;
    const input = h("input", {
      type: "text",
      value,
      required: !optional,
      list: id,
      spellcheck: "false",
      autocomplete: "off",
    });
    inputs.push(input);
    return [
      h("label", {}, label, input),
      h("datalist", { id }, ...suggestions.map((text) => new Option(text))),
    ];
  });
  return (await ask(title, rows, [verb])) ? inputs.map((input) => input.value.trim()) : null;
}

const messages = h("div", { class: "messages", role: "alert" });
document.body.append(messages);

/** A fault stays until it is dismissed or the next message comes. */
export function tell(text: string, kind: "fault" | "news" = "news"): void {
  const dismiss = () => {
    message.remove();
  };
  const message = h("p", { class: kind }, h("span", {}, text), iconButton("close", "Dismiss", dismiss));
  messages.replaceChildren(message);
  if (kind === "news") setTimeout(dismiss, 4000);
}
