// Answers the stock loader with a scene that scrim-view extracts natively.
import { answerRequests, parseReport } from "../messages.js";

// The reply is the report, the commands and the data, end to end; two headers give the first two lengths.
answerRequests(async (_asset, progress) => {
  progress("extracting", "Extracting the scene…");
  const response = await fetch("scene").catch(() => {
    throw new Error("scrim view is no longer running.");
  });
  if (!response.ok) throw new Error(await response.text());
  const body = await response.arrayBuffer();
  const commandsAt = Number(response.headers.get("Scrim-Report-Length"));
  const dataAt = commandsAt + Number(response.headers.get("Scrim-Commands-Length"));
  return {
    report: parseReport(body.slice(0, commandsAt)),
    commands: body.slice(commandsAt, dataAt),
    data: body.slice(dataAt),
  };
});
