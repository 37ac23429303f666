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
 * @param {View} view The view of a Mandelbrot set.
 * @param {Pair} place
 */
function chooseConstant(view, place) {
    chosenConstant = complexText(pointAt(view, offsetAt(view, place)));
    const julias = scene?.groups.filter(({type}) => type === "julia") ?? [];
    change(Object.fromEntries(julias.map(({name}) => [`${name}.c`, chosenConstant])));
}

/**
 * @param {View} view The inset's view.
 * @param {string} constant
 */
function markConstant({center, span}, constant) {
    const parts = readComplex(constant) ?? [];
    const context = map.getContext("2d");
    const pixels = map.width / Number(span[0]);
    if (context) {
        context.beginPath();
        const [x, y] = [0, 1].map(i => (parts[i] - Number(center[i])) * pixels);
        context.arc(map.width / 2 + x, map.height / 2 + y, 5, 0, 2 * Math.PI);
        Object.assign(context, {strokeStyle: "#f22", lineWidth: 2.5}).stroke();
    }
}

// Beside a Julia set, the inset shows the Mandelbrot set to choose c from. Beside a Mandelbrot set, it shows the chosen
// Julia set.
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
    const query = `${queryOf({sets, port: "", frame: null, fit: ""})}&builtin=${type}`;
    const shown = inset?.query === query ? inset : {query, bitmap: await askBitmap(query), view: (await askScene(query)).views[0]};
    inset = shown;
    map.getContext("2d")?.drawImage(shown.bitmap, 0, 0);
    byId("caption", HTMLElement).textContent = julia ? "Click to choose c" : `c: ${chosenConstant}`;
    if (julia) {
        markConstant(shown.view, findControl(`${julia.stage}.c`)?.now ?? "");
    }
}

map.onpointerdown = map.onpointermove = (/** @type {PointerEvent} */ event) => {
    if (inset?.view.type === "mandelbrot" && event.buttons === 1) {
        chooseConstant(inset.view, placeOf(event, map));
    }
};

/**
 * Runs a slow tool. Any change that the user makes meanwhile discards its result.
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

/** @param {() => boolean} isWanted */
async function raiseIterations(isWanted) {
    /** @type {Record<string, string>} */
    const sets = await (await ask("iterations.json", queryOf(choices))).json();
    if (isWanted()) {
        change(sets);
    }
}

/** @param {() => boolean} isWanted */
async function findMinibrot(isWanted) {
    /** @type {{center: string[], span: string, period: number}} */
    const {center, span, period} = await (await ask("minibrot.json", queryOf(choices))).json();
    if (isWanted()) {
        change(Object.fromEntries(views.filter(({type}) => type === "mandelbrot").flatMap(({stage, iterations}) => [
            [`${stage}.center`, complexText(center)],
            [`${stage}.span`, span],
            ...(iterations === null ? []
                : [[`${stage}.iterations`, String(Math.min(Math.max(iterations, 100 * period), 2 ** 31 - 1))]]),
        ])));
    }
}

byId("iterate", HTMLButtonElement).onclick = () => useTool("Probing for the iterations\u2026", raiseIterations);
byId("minibrot", HTMLButtonElement).onclick = () => useTool("Looking for a minibrot\u2026", findMinibrot);
