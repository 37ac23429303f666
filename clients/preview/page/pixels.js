// Pictures from the server: as a PNG, or over a fast link as a PPM, which is decoded while it arrives.

/** @typedef {{bytes: Uint8Array, image: ImageData}} Buffers */
/** @typedef {ImageBitmap | ImageData} Picture An ImageData is valid only until another reply is read. */

// Above this many bytes in a millisecond, raw pixels arrive sooner than a PNG is decoded. An SSH tunnel is slower.
const FAST_LINK = 40000;
let isLinkFast = false;

/** @type {Buffers[]} Buffers that no request is using. Reusing them saves the page faults of fresh memory. */
const spareBuffers = [];

/**
 * Decodes the pixels of an 8-bit PPM that end between two byte offsets.
 * @param {Buffers} buffers
 * @param {number} from
 * @param {number} to
 * @returns {boolean} Whether the bytes so far are of a PPM.
 */
function decodePpm(buffers, from, to) {
    const header = /^P6\n(\d+) (\d+)\n255\n/.exec(String.fromCharCode(...buffers.bytes.subarray(0, Math.min(to, 32))));
    if (!header) {
        return false;
    }
    const [start, width, height] = [header[0].length, Number(header[1]), Number(header[2])];
    if (buffers.image.width !== width || buffers.image.height !== height) {
        buffers.image = new ImageData(width, height);
    }
    const pixels = new Int32Array(buffers.image.data.buffer);
    // A word holds a pixel and the byte before it.
    const words = new DataView(buffers.bytes.buffer, start - 1);
    const end = Math.floor((to - start) / 3);
    for (let i = Math.max(0, Math.floor((from - start) / 3)); i < end; i++) {
        pixels[i] = words.getInt32(3 * i, true) >> 8 | 0xff000000;
    }
    return true;
}

/**
 * @param {Response} response
 * @returns {Promise<Picture>}
 */
async function readPicture(response) {
    const began = performance.now();
    const buffers = spareBuffers.pop() ?? {bytes: new Uint8Array(0), image: new ImageData(1, 1)};
    const reader = response.body?.getReader();
    let isRaw = false;
    let size = 0;
    for (let piece; (piece = (await reader?.read())?.value); size += piece.length) {
        if (size + piece.length > buffers.bytes.length) {
            const larger = new Uint8Array(2 * (size + piece.length));
            larger.set(buffers.bytes);
            buffers.bytes = larger;
        }
        buffers.bytes.set(piece, size);
        isRaw = decodePpm(buffers, size, size + piece.length);
    }
    if (size > 1e6) {
        isLinkFast = size > FAST_LINK * (performance.now() - began);
    }
    spareBuffers.push(buffers);
    return isRaw ? buffers.image : createImageBitmap(new Blob([buffers.bytes.subarray(0, size)]), {colorSpaceConversion: "none"});
}

/**
 * @param {URLSearchParams | string} query
 * @returns {Promise<Response>} For readPicture.
 */
function askPixels(query) {
    return ask(isLinkFast ? "frame.raw" : "frame.png", query);
}

/**
 * @param {URLSearchParams | string} query
 * @returns {Promise<Picture>}
 */
async function askPicture(query) {
    return readPicture(await askPixels(query));
}

/**
 * Fetches a picture that stays valid after later replies.
 * @param {string} query
 * @returns {Promise<ImageBitmap>}
 */
async function askBitmap(query) {
    return createImageBitmap(await askPicture(query), {colorSpaceConversion: "none"});
}
