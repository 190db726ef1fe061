/**
 * Runs `work` until it ends or `outer` aborts, whichever is first. The signal that `work` gets aborts in either
 * case, so all that hangs on it is released.
 */
export async function within<T>(
  outer: AbortSignal | undefined,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  outer?.throwIfAborted();
  const inner = new AbortController();
  let abort!: () => void;
  const aborted = new Promise<void>((resolve) => (abort = resolve)).then(() => {
    throw outer?.reason;
  });
  outer?.addEventListener("abort", abort);
  try {
    const result = await Promise.race([aborted, work(inner.signal)]);
    outer?.throwIfAborted();
    return result;
  } finally {
    outer?.removeEventListener("abort", abort);
    inner.abort(outer?.reason);
  }
}
