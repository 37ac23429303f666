// Keeps the page up to date with the choices: the picture, coarse and in drafts if it is slow, and then the controls and the plot.

// In milliseconds. If a picture takes longer than QUICK, a coarse one is shown first. A request is not cancelled
// before PATIENCE has passed, or a drag would never get a picture.
const QUICK = 60;
const PATIENCE = 250;

/** @type {?Scene} The last scene that had no error. */
let scene = null;
/** @type {View[]} The views after all the gestures so far. */
let views = [];
let generation = 0;
// The generation of the choices that `scene` describes.
let sceneGeneration = 0;
// The generation of the picture that is shown. An older picture can be decoded later, and must not replace it.
let drawnGeneration = 0;
let eventTime = 0;
let isWaiting = false;
let isSlow = true;
let isDescribing = false;

/**
 * @param {number} milliseconds
 * @returns {Promise<void>}
 */
function sleep(milliseconds) {
    return new Promise(resolve => setTimeout(resolve, milliseconds));
}

/**
 * @param {"busy" | "ready" | "failed"} state
 * @param {string} text
 */
function tell(state, text) {
    const message = byId("message", HTMLElement);
    document.body.dataset.state = state;
    byId("status", HTMLOutputElement).value = state === "failed" ? "" : text;
    if (state !== "busy") {
        message.hidden = markMistake(state === "ready" ? "" : text) || state === "ready";
        message.textContent = message.hidden ? "" : text;
    }
}

/** @param {unknown} error */
function fail(error) {
    setPlaying(false);
    tell("failed", error instanceof Error ? error.message : String(error));
}

/**
 * @param {Scene} fresh
 * @param {number} own The generation that it describes.
 */
function showScene(fresh, own) {
    const {file = "", size, frames, frame} = fresh;
    if (views.length > 0 !== fresh.views.length > 0) {
        pending = [];
    }
    scene = fresh;
    sceneGeneration = own;
    views = fresh.views;
    document.title = `${file} \u2013 gridloom`;
    document.body.style.setProperty("--ratio", String(size[0] / size[1]));
    byId("file", HTMLElement).textContent = file;
    byId("iterate", HTMLElement).hidden = views.length === 0;
    byId("minibrot", HTMLElement).hidden = !views.some(({type}) => type === "mandelbrot");
    byId("copy", HTMLButtonElement).disabled = !fresh.command;
    byId("download", HTMLButtonElement).disabled = false;
    byId("lattice", HTMLElement).hidden = !fresh.lattice;
    byId("plot", HTMLElement).hidden = frames === 1;
    byId("timeline", HTMLElement).hidden = frames === 1;
    byId("frame", HTMLInputElement).max = String(frames - 1);
    showPosition(isPlaying ? choices.frame ?? frame : frame);
    showControls(fresh);
    placePicture();
}

/**
 * @param {number} own The generation that the picture is for.
 * @param {boolean} isCoarse
 * @param {() => void} onFirst Called when the first picture is there.
 * @returns {Promise<void>}
 */
async function render(own, isCoarse, onFirst) {
    const query = queryOf(choices);
    const gestures = views.length > 0 ? [...pending] : [];
    const since = eventTime;
    const first = askPicture(isCoarse ? `${query}&coarse=1` : query);
    const described = askScene(query).then(fresh => own === generation && showScene(fresh, own));
    described.catch(() => null);
    let began = performance.now();
    /** @type {string[]} */
    const times = [];
    const drawUnlessStale = (/** @type {Picture} */ fresh) => {
        if (own >= drawnGeneration) {
            drawnGeneration = own;
            drawPicture(fresh, gestures);
        }
    };
    const draw = (/** @type {Picture} */ fresh, /** @type {string} */ name) => {
        drawUnlessStale(fresh);
        times.push(`${name} in ${Math.round(performance.now() - since)} ms`);
        onFirst();
    };
    if (isCoarse) {
        // A config can be valid at its own scale and fail at the coarse one, so that error is ignored.
        await first.then(coarse => draw(coarse, "coarse"), () => null);
        await described;
        for (let draft = scene?.drafts ?? 0; draft > 0 && own === generation; draft--) {
            tell("busy", `Sharpening, ${Number((100 / 4 ** draft).toPrecision(2))}% of the points\u2026`);
            drawUnlessStale(await askPicture(`${query}&draft=${draft}`));
        }
        began = performance.now();
    }
    if (isCoarse && own !== generation) {
        return;
    }
    const full = await (isCoarse ? askPicture(query) : first);
    isSlow = performance.now() - began > QUICK;
    draw(full, `${full.width}\u00d7${full.height}`);
    await described;
    const lattice = scene?.lattice;
    if (own === generation && lattice) {
        showMeasure(lattice, await (await ask("measure.csv", query)).text());
    }
    if (own === generation) {
        await showInset();
    }
    if (own === generation) {
        tell("ready", times.join(", "));
        // A message that has gone, or a timeline that has come, changes the room for the picture.
        if (measureWindow()) {
            refresh();
        }
    }
}

// While the frames play, they bring the picture, and only the controls need to be asked for.
async function describeWhilePlaying() {
    const own = generation;
    isDescribing = true;
    const fresh = await askScene(queryOf(choices)).catch(() => null);
    if (fresh && own === generation) {
        showScene(fresh, own);
    }
    await sleep(PATIENCE);
    isDescribing = false;
    if (isPlaying && own !== generation) {
        describeWhilePlaying();
    }
}

/** @param {boolean} mayRetry Requests can overtake each other, and then the older cancels the newer. */
async function startRender(mayRetry) {
    const own = generation;
    const isCoarse = isSlow;
    isWaiting = true;
    const wasLate = await new Promise(resolve => {
        setTimeout(resolve, isCoarse ? PATIENCE : QUICK, true);
        render(own, isCoarse, () => resolve(false)).catch(error => {
            resolve(false);
            if (own === generation && error instanceof Refusal && error.status === CANCELLED && mayRetry) {
                setTimeout(() => own === generation && startRender(false));
            } else if (own === generation) {
                fail(error);
            }
        });
    });
    isWaiting = false;
    if (wasLate && !isCoarse && !isPlaying && !scene?.lattice) {
        isSlow = true;
        generation++;
    }
    if (own !== generation && !isBusyWithTool && !isPlaying) {
        startRender(true);
    }
}

function refresh() {
    generation++;
    eventTime = performance.now();
    isBusyWithTool = false;
    measureWindow();
    showChanges();
    if (isPlaying) {
        if (!isDescribing) {
            describeWhilePlaying();
        }
        return;
    }
    tell("busy", "Computing\u2026");
    if (!isWaiting) {
        startRender(true);
    }
}
