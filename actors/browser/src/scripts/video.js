// Draws the pictures of a video and encodes them as VP8. This runs in a hidden tab, and never in a page.

/**
 * @typedef {object} Shot
 * @property {number} ms Its time in the video.
 * @property {string} image A JPEG or PNG, in base64.
 * @property {{ x: number, y: number } | null} pointer The pointer's place, as fractions of the picture.
 * @property {{ title: string, description: string } | null} card
 */
/** @typedef {OffscreenCanvasRenderingContext2D} Pen */

const BITS_PER_PIXEL = 0.2;
const NOMINAL_FRAME_RATE = 15;
const FRAME_MICROSECONDS = Math.round(1e6 / NOMINAL_FRAME_RATE);
const MOST_LINES = 4;

/** @param {string} base64 */
function decodePicture(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes]));
}

/** @param {EncodedVideoChunk} chunk */
function base64Of(chunk) {
  const bytes = new Uint8Array(chunk.byteLength);
  chunk.copyTo(bytes);
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
}

/**
 * A picture of another shape than the video's is centred between black bars.
 * @param {Pen} pen
 * @param {ImageBitmap} picture
 * @param {Shot} shot
 */
function drawShot(pen, picture, { pointer, card }) {
  const { canvas } = pen;
  const scale = Math.min(canvas.width / picture.width, canvas.height / picture.height);
  const width = picture.width * scale;
  const height = picture.height * scale;
  const left = (canvas.width - width) / 2;
  const top = (canvas.height - height) / 2;
  pen.fillStyle = 'black';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.drawImage(picture, left, top, width, height);
  if (card) drawCard(pen, card.title, card.description);
  else if (pointer) drawPointer(pen, left + pointer.x * width, top + pointer.y * height);
}

/**
 * @param {Pen} pen
 * @param {number} x
 * @param {number} y
 */
function drawPointer(pen, x, y) {
  const arrow = new Path2D(`M${x} ${y} v19 l4.5 -4 l3.5 8 l3.5 -1.5 l-3.5 -8 h6 z`);
  pen.fillStyle = 'black';
  pen.strokeStyle = 'white';
  pen.lineWidth = 3;
  pen.stroke(arrow);
  pen.fill(arrow);
}

/**
 * @param {Pen} pen
 * @param {string} title
 * @param {string} description
 */
function drawCard(pen, title, description) {
  const { width, height } = pen.canvas;
  const titleSize = Math.min(width / 14, height / 13);
  const lines = [...wrap(pen, title, titleSize, 'bold'), ...wrap(pen, description, titleSize / 2, 'normal')];
  pen.fillStyle = 'rgb(16 20 28 / 88%)';
  pen.fillRect(0, 0, width, height);
  pen.fillStyle = 'white';
  pen.textAlign = 'center';
  pen.textBaseline = 'top';
  let y = (height - lines.reduce((sum, line) => sum + line.height, 0)) / 2;
  for (const line of lines) {
    pen.font = line.font;
    pen.fillText(line.text, width / 2, y, width * 0.9);
    y += line.height;
  }
}

/**
 * Breaks a text into lines that fit the card.
 * @param {Pen} pen
 * @param {string} text
 * @param {number} size
 * @param {string} weight
 */
function wrap(pen, text, size, weight) {
  const font = `${weight} ${size}px sans-serif`;
  pen.font = font;
  /** @type {string[]} */
  const lines = [];
  for (const word of text.split(/\s+/).filter(Boolean)) {
    const longer = `${lines.at(-1)} ${word}`;
    const fits = lines.length > 0 && pen.measureText(longer).width <= pen.canvas.width * 0.85;
    if (fits) lines[lines.length - 1] = longer;
    else lines.push(word);
  }
  return lines.slice(0, MOST_LINES).map((line) => ({ text: line, font, height: size * 1.4 }));
}

/**
 * Returns the frames as JSON. The first is a key frame, so a batch depends on no other.
 * @param {{ width: number, height: number, shots: Shot[] }} request
 */
export async function encodeVideo({ width, height, shots }) {
  /** @type {{ ms: number, isKey: boolean, base64: string }[]} */
  const frames = [];
  const encoder = new VideoEncoder({
    output(chunk) {
      const { ms } = shots[Math.round(chunk.timestamp / FRAME_MICROSECONDS)];
      frames.push({ ms, isKey: chunk.type === 'key', base64: base64Of(chunk) });
    },
    // An error also rejects the next call of the encoder.
    error() {},
  });
  const bitrate = Math.round(width * height * NOMINAL_FRAME_RATE * BITS_PER_PIXEL);
  encoder.configure({ codec: 'vp8', width, height, bitrate, framerate: NOMINAL_FRAME_RATE });

  const pen = /** @type {Pen} */ (new OffscreenCanvas(width, height).getContext('2d', { alpha: false }));
  pen.imageSmoothingQuality = 'high';
  for (const [index, shot] of shots.entries()) {
    const picture = await decodePicture(shot.image);
    drawShot(pen, picture, shot);
    picture.close();
    // The encoder is told of an even pace. Given the true times, it would starve a frame that follows another closely.
    const frame = new VideoFrame(pen.canvas, { timestamp: index * FRAME_MICROSECONDS, duration: FRAME_MICROSECONDS });
    encoder.encode(frame, { keyFrame: index === 0 });
    frame.close();
  }
  await encoder.flush();
  encoder.close();
  return JSON.stringify(frames);
}
