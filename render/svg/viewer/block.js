// Unpacking the data block, which docs/svg-format.md describes.

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** @param {Uint8Array} bytes */
export function decode(bytes) {
  return bytes.length ? utf8.decode(bytes).replace(/\p{Cc}/gu, "\ufffd") : "";
}

/** Reads numbers and texts from a section. */
export class Cursor {
  /** @param {Uint8Array} [bytes] */
  constructor(bytes = new Uint8Array()) {
    this.source = bytes;
    this.place = 0;
  }

  hasMore() {
    return this.place < this.source.length;
  }

  number() {
    let byte = this.source[this.place++];
    let value = byte & 127;
    for (let factor = 128; byte > 127; factor *= 128) {
      byte = this.source[this.place++];
      value += (byte & 127) * factor;
    }
    return value;
  }

  /** @param {number} count Of numbers. */
  skip(count) {
    for (let i = 0; i < count; i++) this.number();
  }

  bytes() {
    const size = this.number();
    return this.source.subarray(this.place, (this.place += size));
  }

  /** Reads all that is left as names and values. */
  pairs() {
    /** @type {Map<string, Uint8Array>} */
    const pairs = new Map();
    while (this.hasMore()) pairs.set(decode(this.bytes()), this.bytes());
    return pairs;
  }
}

/** @param {Element} part */
async function inflate(part) {
  const text = atob(part.textContent ?? "");
  const deflated = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);

  const source = new ReadableStream({
    start(controller) {
      controller.enqueue(deflated);
      controller.close();
    },
  });
  const reader = source.pipeThrough(new DecompressionStream("deflate")).getReader();
  const chunks = [];
  for (let next; !(next = await reader.read()).done;) chunks.push(next.value);
  return chunks;
}

/**
 * Returns the block's sections by name.
 * @param {Element} metadata
 */
export async function unpack(metadata) {
  const block = new Uint8Array(Number(metadata.getAttribute("data-size")));
  let size = 0;
  for (const chunk of (await Promise.all([...metadata.children].map(inflate))).flat()) {
    block.set(chunk, size);
    size += chunk.length;
  }
  if (size !== block.length) throw new Error("some of it is missing");
  return new Cursor(block).pairs();
}
