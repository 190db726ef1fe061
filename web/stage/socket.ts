// The transport to a running editor.
import type { Transport } from "./client.js";

export function connect(url: string | URL): Promise<Transport> {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  const transport: Transport = { send: socket.send.bind(socket), close: socket.close.bind(socket) };
  socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => transport.onmessage?.(data);
  return new Promise((resolve, reject) => {
    socket.onopen = () => {
      resolve(transport);
    };
    socket.onclose = ({ code, reason }) => {
      // The rest of the URL may hold a token.
      const error = new Error(`No connection to ${new URL(socket.url).host} (${reason || `code ${code}`})`);
      reject(error);
      transport.onclose?.(error);
    };
  });
}
