// A slider for a number, and a pad for a complex number.

/**
 * @param {number} value
 * @returns {string} With the four digits that a hand can set.
 */
function shortNumber(value) {
    return String(Number(value.toPrecision(4)));
}

/**
 * Returns the ends of a slider. If the option's range is wide, they lie around the value.
 * @param {Control} control
 * @param {number} value
 * @returns {Pair}
 */
function sliderEnds({low, high, help, control}, value) {
    const reach = high - low <= 100 && low < high ? Infinity
        : help?.includes("degrees") ? 180 : Math.max(Math.abs(value) || 1, control === "integer" ? 10 : 0);
    return low < high ? [Math.max(low, value - reach), Math.min(high, value + reach)] : [value - reach, value + reach];
}

/**
 * The slider keeps its ends while the value stays between them, so that the knob stays where it was left.
 * @param {Control} control
 * @returns {Widget}
 */
function makeSlider(control) {
    const isWhole = control.control === "integer";
    const slider = make("input", {type: "range", step: isWhole ? "1" : "any"});
    let isHeld = false;
    let hasEnds = false;
    const place = (/** @type {number} */ value) => {
        if (!hasEnds || !(value > Number(slider.min) && value < Number(slider.max))) {
            [slider.min, slider.max] = sliderEnds(control, value).map(String);
            hasEnds = true;
        }
        slider.value = String(value);
    };
    slider.oninput = () => {
        isHeld = true;
        setValue(control, isWhole ? slider.value : shortNumber(slider.valueAsNumber));
    };
    slider.onchange = () => {
        isHeld = false;
        place(slider.valueAsNumber);
    };
    /** @type {Widget["show"]} */
    const show = ({effective}) => {
        const value = Number(effective.replaceAll("_", "") || NaN);
        slider.hidden = Number.isNaN(value);
        if (!isHeld && !slider.hidden) {
            place(value);
        }
    };
    return {elements: [slider], show};
}

/**
 * @param {string} text Such as -0.8+0.156i.
 * @returns {?Pair} Null if the text has no imaginary part.
 */
function readComplex(text) {
    const parts = /^(.+?[^e])([-+].+)i$/.exec(text);
    return parts && [Number(parts[1]), Number(parts[2])];
}

/**
 * The pad shows the plane around zero, with y downwards as in the pictures. With Shift, a drag is ten times finer.
 * @param {Control} control
 * @returns {Widget}
 */
function makePad(control) {
    const dot = make("i", {});
    const reachLabel = make("small", {});
    const pad = make("div", {className: "pad", tabIndex: 0}, dot, reachLabel);
    /** @type {Pair} */
    let value = [0, 0];
    let reach = 1;
    let isHeld = false;
    const draw = () => {
        [dot.style.left, dot.style.top] = value.map(part => `${50 + 50 * part / reach}%`);
        reachLabel.textContent = `\u00b1${shortNumber(reach)}`;
    };
    const moveTo = (/** @type {number[]} */ [re, im]) => {
        value = [clamp(re, -reach, reach), clamp(im, -reach, reach)];
        draw();
        setValue(control, complexText(value.map(shortNumber)));
    };
    pad.onpointerdown = down => {
        const pointAtEvent = (/** @type {PointerEvent} */ event) => placeOf(event, pad).map(part => (2 * part - 1) * reach);
        const [start, grabbed] = [value, pointAtEvent(down)];
        const follow = (/** @type {PointerEvent} */ event) =>
            moveTo(pointAtEvent(event).map((part, i) => down.shiftKey ? start[i] + (part - grabbed[i]) / 10 : part));
        isHeld = true;
        follow(down);
        followDrag(down, pad, follow, () => (isHeld = false));
    };
    pad.onkeydown = event => {
        if (event.key in ARROWS) {
            event.preventDefault();
            moveTo(value.map((part, i) => part + ARROWS[event.key][i] * reach / (event.shiftKey ? 1000 : 100)));
        }
    };
    /** @type {Widget["show"]} */
    const show = ({control: {now}, effective}) => {
        const fresh = readComplex(effective) ?? readComplex(now ?? "");
        if (!isHeld) {
            pad.hidden = !fresh;
            value = fresh ?? value;
            const largest = Math.max(...value.map(Math.abs)) || 1;
            reach = largest < 0.98 * reach && largest > reach / 16 ? reach : 2 ** Math.ceil(Math.log2(1.1 * largest));
            draw();
        }
    };
    return {elements: [pad], show};
}
