// Questions that wait for an answer, and messages that do not.
import { messageOf } from "../messages.js";
import { button, type Child, h, iconButton } from "./dom.js";

function submitThrough(form: HTMLFormElement, dialog: HTMLDialogElement, work: () => Promise<unknown>): void {
  const fault = h("p", { class: "fault", role: "alert" });
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    form.ariaBusy = "true";
    try {
      await work();
      dialog.close((event.submitter as HTMLButtonElement).value);
    } catch (error) {
      if (!dialog.open) throw error;
      fault.textContent = messageOf(error);
      form.lastElementChild?.before(fault);
    } finally {
      form.ariaBusy = null;
    }
  };
}

/**
 * Resolves with the button that was pressed, or null. The first of `answers` is what Enter gives. With `work`,
 * the dialog closes only once that has succeeded, and until then says why it has not.
 */
export function ask<Answer extends string>(
  title: string,
  body: Child[],
  answers: Answer[],
  work?: () => Promise<unknown>,
): Promise<Answer | null> {
  const dialog = h("dialog", { "aria-label": title });
  const choices = answers.map((value, i) => h("button", { value, class: i ? null : "primary" }, value));
  const cancel = button(answers.length ? "Cancel" : "Close", () => {
    dialog.close();
  });
  const form = h(
    "form",
    { method: "dialog" },
    h("h2", {}, title),
    ...body,
    h("footer", {}, ...choices, cancel),
  );
  if (work) submitThrough(form, dialog, work);
  dialog.append(form);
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
  placeholder?: string;
  suggestions?: string[];
}

/** Gives `work` the text of each field. If that fails, what was typed stays to be mended. */
export async function askFor(
  title: string,
  verb: string,
  fields: Field[],
  work: (texts: string[]) => Promise<unknown>,
): Promise<void> {
  const inputs: HTMLInputElement[] = [];
  const rows = fields.flatMap(({ label, value, optional, placeholder, suggestions = [] }, i) => {
    const id = `suggestions-${i}`;
    const input = h("input", {
      type: "text",
      value,
      placeholder,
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
  await ask(title, rows, [verb], () => work(inputs.map((input) => input.value.trim())));
}

const messages = h("div", { class: "messages", role: "alert" });
document.body.append(messages);

export function dismissFault(): void {
  messages.querySelector(".fault")?.remove();
}

/** A fault stays until it is dismissed, or the next message or edit comes. */
export function tell(text: string, kind: "fault" | "news" = "news"): void {
  const dismiss = () => {
    message.remove();
  };
  const message = h("p", { class: kind }, h("span", {}, text), iconButton("close", "Dismiss", dismiss));
  messages.replaceChildren(message);
  if (kind === "news") setTimeout(dismiss, 4000);
}
