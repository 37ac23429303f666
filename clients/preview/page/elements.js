// Makes and finds elements, and follows a pointer that drags.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function make(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
}

/**
 * @template {HTMLElement} Type
 * @param {string} id
 * @param {new () => Type} type
 * @returns {Type}
 */
function byId(id, type) {
    const found = document.getElementById(id);
    if (!(found instanceof type)) {
        throw new TypeError(`#${id} is missing`);
    }
    return found;
}

/**
 * @param {MouseEvent} event
 * @param {HTMLElement} box
 * @returns {Pair} From 0 to 1 each way within the box.
 */
function placeOf(event, box) {
    const {left, top, width, height} = box.getBoundingClientRect();
    return [(event.clientX - left) / width, (event.clientY - top) / height];
}

/**
 * @param {PointerEvent} down
 * @param {HTMLElement} box It gets the pointer's events until the button is released.
 * @param {(event: PointerEvent) => void} onMove
 * @param {(event: PointerEvent) => void} onEnd
 */
function followDrag(down, box, onMove, onEnd) {
    box.setPointerCapture(down.pointerId);
    box.onpointermove = onMove;
    box.onpointerup = box.onpointercancel = event => {
        box.onpointermove = box.onpointerup = box.onpointercancel = null;
        onEnd(event);
    };
}

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 * @returns {number}
 */
function clamp(value, low, high) {
    return Math.max(low, Math.min(high, value));
}

/** @type {Record<string, Pair>} The direction of each arrow key. */
const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
