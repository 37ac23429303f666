// The tools for fractals: choosing a Julia set's constant, raising the iterations, and finding a minibrot.

const map = byId("map", HTMLCanvasElement);

/** @type {?{query: string, bitmap: ImageBitmap, view: View}} */
let inset = null;
let chosenConstant = "";
let isBusyWithTool = false;

/**
 * @param {View[]} moved
 * @param {boolean} withSpan
 */
function showViews(moved, withSpan) {
    views = moved;
    change(Object.fromEntries(moved.flatMap(({stage, center, span}) => [
        [`${stage}.center`, complexText(center)],
        ...(withSpan ? [[`${stage}.span`, span.length > 1 ? `[${span.join(", ")}]` : span[0]]] : []),
    ])));
}

/**
 * @param {View} view Of a Mandelbrot set.
 * @param {Pair} place
 */
function chooseConstant(view, place) {
    chosenConstant = complexText(pointAt(view, offsetAt(view, place)));
    const julias = scene?.groups.filter(({type}) => type === "julia") ?? [];
    change(Object.fromEntries(julias.map(({name}) => [`${name}.c`, chosenConstant])));
}

/**
 * @param {View} view Of the inset.
 * @param {string} constant
 */
function markConstant({center, span}, constant) {
    const parts = /^\[?([-+]?[\d.]+),?([-+]?[\d.]+)/.exec(constant.replaceAll(" ", "")) ?? [];
    const context = map.getContext("2d");
    const pixels = map.width / Number(span[0]);
    if (context) {
        context.beginPath();
        const [x, y] = [0, 1].map(i => (Number(parts[1 + i]) - Number(center[i])) * pixels);
        context.arc(map.width / 2 + x, map.height / 2 + y, 5, 0, 2 * Math.PI);
        Object.assign(context, {strokeStyle: "#f22", lineWidth: 2.5}).stroke();
    }
}

// Beside a Julia set it is the Mandelbrot set to choose from, and beside that the Julia set that has been chosen.
async function showInset() {
    const julia = views.find(({type}) => type === "julia");
    const view = julia ?? (chosenConstant ? views.find(({type}) => type === "mandelbrot") : undefined);
    byId("inset", HTMLElement).hidden = !view;
    if (!view) {
        return;
    }
    const type = julia ? "mandelbrot" : "julia";
    const options = {power: view.power, variant: view.variant,
                     ...(julia ? {center: view.power === 2 ? -0.5 : 0, span: 3.6} : {c: chosenConstant})};
    const sets = Object.fromEntries(Object.entries(options).map(([name, value]) => [`${type}.${name}`, String(value)]));
    const query = `${queryOf({sets, port: "", frame: null})}&builtin=${type}`;
    const shown = inset?.query === query ? inset : {query, bitmap: await askBitmap(query), view: (await askScene(query)).views[0]};
    inset = shown;
    map.getContext("2d")?.drawImage(shown.bitmap, 0, 0);
    byId("caption", HTMLElement).textContent = julia ? "Click to choose c" : `c: ${chosenConstant}`;
    if (julia) {
        markConstant(shown.view, scene?.groups.flatMap(group => group.controls).find(({key}) => key === `${julia.stage}.c`)?.value ?? "");
    }
}

map.onpointerdown = map.onpointermove = (/** @type {PointerEvent} */ event) => {
    if (inset?.view.type === "mandelbrot" && event.buttons === 1) {
        chooseConstant(inset.view, placeOf(event, map));
    }
};

/**
 * Any change of the user's stops it.
 * @param {string} text
 * @param {(isWanted: () => boolean) => Promise<void>} tool
 */
async function useTool(text, tool) {
    const own = ++generation;
    isBusyWithTool = true;
    setPlaying(false);
    tell("busy", text);
    await tool(() => own === generation).catch(error => own === generation && fail(error));
}

/**
 * @param {ImageBitmap} bitmap
 * @returns {Uint8ClampedArray}
 */
function pixelsOf(bitmap) {
    const {width, height} = bitmap;
    const context = make("canvas", {width, height}).getContext("2d");
    context?.drawImage(bitmap, 0, 0);
    return context?.getImageData(0, 0, width, height).data ?? new Uint8ClampedArray();
}

/**
 * @param {Uint8ClampedArray} pixels
 * @param {(index: number) => number} other
 * @returns {boolean} Whether more than one channel in 2,000 is visibly another.
 */
function differs(pixels, other) {
    return pixels.reduce((count, value, i) => count + Number(Math.abs(value - other(i)) > 6), 0) > pixels.length / 2000;
}

/**
 * A picture of one colour may be all unfinished, and so goes on for long.
 * @param {() => boolean} isWanted
 */
async function raiseIterations(isWanted) {
    const MOST_FOR_FLAT = 1e7;
    const MOST = 1e9;
    const start = views.map(({iterations}) => Math.max(iterations, 1));
    const gestures = [...pending];
    /** @type {?{pixels: Uint8ClampedArray, sets: Record<string, string>}} */
    let before = null;
    for (let factor = 1; Math.max(...start) * factor <= MOST; factor *= 2) {
        const sets = Object.fromEntries(views.map(({stage}, i) => [`${stage}.iterations`, String(start[i] * factor)]));
        tell("busy", `Trying ${start[0] * factor} iterations\u2026`);
        const bitmap = await askBitmap(`${queryOf({...choices, sets: {...choices.sets, ...sets}})}&coarse=1`);
        if (!isWanted()) {
            return;
        }
        const pixels = pixelsOf(bitmap);
        const earlier = before?.pixels;
        drawPicture(bitmap, gestures);
        const mayBeUnfinished = start[0] * factor < MOST_FOR_FLAT && !differs(pixels, i => pixels[i % 4]);
        if (earlier && !mayBeUnfinished && !differs(pixels, i => earlier[i])) {
            break;
        }
        before = {pixels, sets};
    }
    change(before?.sets ?? {});
}

/** @param {() => boolean} isWanted */
async function findMinibrot(isWanted) {
    /** @type {{center: string[], span: string, period: number}} */
    const {center, span, period} = await (await ask("minibrot.json", queryOf(choices))).json();
    if (isWanted()) {
        change(Object.fromEntries(views.filter(({type}) => type === "mandelbrot").flatMap(({stage, iterations}) => [
            [`${stage}.center`, complexText(center)],
            [`${stage}.span`, span],
            [`${stage}.iterations`, String(Math.min(Math.max(iterations, 100 * period), 2 ** 31 - 1))],
        ])));
    }
}

byId("iterate", HTMLButtonElement).onclick = () => useTool("", raiseIterations);
byId("minibrot", HTMLButtonElement).onclick = () => useTool("Looking for a minibrot\u2026", findMinibrot);
