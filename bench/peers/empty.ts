// A worker that loads nothing, to show what the browser takes to start one.
import { answerWith } from "./answer.js";

answerWith(() => ({ buffers: [], triangles: 0 }));
