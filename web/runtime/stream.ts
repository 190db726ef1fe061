const LARGEST_BLOCK = 1 << 24;

/** Collects output of unknown length in growing blocks, and joins them once. */
export class Stream {
  private readonly blocks: Uint8Array[] = [];
  private room = new Uint8Array(0);
  private size = 0;

  write(bytes: Uint8Array): void {
    const fitting = bytes.subarray(0, this.room.length);
    this.room.set(fitting);
    this.room = this.room.subarray(fitting.length);
    this.size += fitting.length;
    const rest = bytes.subarray(fitting.length);
    if (rest.length === 0) return;
    this.room = new Uint8Array(Math.max(rest.length, Math.min(this.size, LARGEST_BLOCK)));
    this.blocks.push(this.room);
    this.write(rest);
  }

  join(): ArrayBuffer {
    const whole = new Uint8Array(this.size);
    let offset = 0;
    for (const block of this.blocks.splice(0)) {
      whole.set(block.subarray(0, this.size - offset), offset);
      offset += block.length;
    }
    return whole.buffer;
  }
}
