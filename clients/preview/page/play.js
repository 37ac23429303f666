// Plays the frames, and records as keyframes the numbers of a lattice that are moved meanwhile.

const FRAME_TIME = 1000 / 30;
// In milliseconds. While playing is behind, the plot gets a point only this often.
const MEASURE_PERIOD = 500;

let isPlaying = false;
// The first frame that has not been asked for. A change acts from there on.
let unaskedFrame = 0;

/**
 * @param {string} text
 * @returns {?[number, string][]} The keyframes, if the text has nothing but keyframes of plain numbers.
 */
function readKeys(text) {
    const keys = /^\{keys: \{(.+)\}\}$/.exec(text)?.[1].split(", ").map(key => /^(\d+): ([-+.\w]+)$/.exec(key));
    return keys?.every(key => key) ? keys.map(key => [Number(key?.[1]), key?.[2] ?? ""]) : null;
}

/**
 * @param {string} text
 * @param {number} frame
 * @returns {string | undefined} The value, if the text has keyframes and they stand still at the frame.
 */
function keyedValue(text, frame) {
    const keys = readKeys(text) ?? [];
    const passed = keys.filter(([at]) => at <= frame);
    const [last, next] = [passed[passed.length - 1], keys[passed.length]];
    if (isPlaying && keys.length > 0 && Math.abs(keys[keys.length - 1][0] - frame) <= 2) {
        return keys[keys.length - 1][1];
    }
    return last && (!next || last[0] === frame || last[1] === next[1]) ? last[1] : undefined;
}

/**
 * Sets a number. While a lattice plays, its old value holds until now, so that the run goes on from its present state.
 * @param {Control} control
 * @param {string} text
 */
function setValue({key, moves, control}, text) {
    const isOfLattice = scene?.groups.some(({steps, controls}) => steps && controls.some(other => other.key === key));
    const {value, now} = findControl(key) ?? {};
    const before = choices.sets[key] ?? (value?.startsWith("{") ? value : now) ?? "{";
    const isNumber = (/** @type {string} */ some) => /^[-+.\w]+$/.test(some);
    /** @type {[number, string][]} */
    const constant = isNumber(before) ? [[0, before]] : [];
    const kept = (readKeys(before) ?? constant).filter(([frame]) => frame < unaskedFrame);
    if (!isPlaying || !isOfLattice || !moves || !["number", "complex"].includes(control) || !isNumber(text) || kept.length === 0) {
        change({[key]: text});
        return;
    }
    const [frame, held] = kept[kept.length - 1];
    const keys = [...kept, ...(frame < unaskedFrame - 1 ? [[unaskedFrame - 1, held]] : []), [unaskedFrame, text]];
    change({[key]: `{keys: {${keys.map(([at, number]) => `${at}: ${number}`).join(", ")}}}`});
}

/** @param {number} frame */
function showPosition(frame) {
    byId("position", HTMLOutputElement).value = `Frame ${frame} of ${scene?.frames}`;
    byId("frame", HTMLInputElement).value = String(frame);
}

/** @param {boolean} playing */
function setPlaying(playing) {
    isPlaying = playing;
    byId("play", HTMLButtonElement).textContent = playing ? "Pause" : "Play";
}

/**
 * @param {number} frame
 * @returns {{frame: number, query: URLSearchParams, gestures: Gesture[], reply: Promise<Response>}}
 */
function askFrame(frame) {
    const query = queryOf({...choices, frame});
    const reply = askPixels(query);
    unaskedFrame = frame + 1;
    reply.catch(() => null);
    return {frame, query, gestures: views.length > 0 ? [...pending] : [], reply};
}

/**
 * The server computes each frame while the page draws the frame before.
 * @param {number} first
 * @param {() => boolean} goesOn
 */
async function playFrames(first, goesOn) {
    const began = performance.now();
    let dueAt = began;
    let measuredAt = began;
    for (let asked = askFrame(first), count = 1; ; count++) {
        const {frame, query, gestures} = asked;
        const reply = await asked.reply;
        const lattice = scene?.lattice;
        const isEarly = performance.now() < dueAt - FRAME_TIME / 2;
        if (goesOn() && lattice && (isEarly || performance.now() - measuredAt > MEASURE_PERIOD)) {
            showMeasure(lattice, await (await ask("measure.csv", query)).text());
            measuredAt = performance.now();
        }
        const isLast = frame + 1 >= (scene?.frames ?? 0);
        asked = goesOn() && !isLast ? askFrame(frame + 1) : asked;
        const fresh = await readPicture(reply);
        await sleep(dueAt - performance.now());
        if (!goesOn()) {
            return;
        }
        dueAt = Math.max(dueAt, performance.now() - 2 * FRAME_TIME) + FRAME_TIME;
        drawPicture(fresh, gestures);
        showPosition((choices.frame = frame));
        tell("busy", count > 5 ? `Playing at ${Math.round(1000 * (count - 1) / (performance.now() - began))} frames/s` : "Playing");
        if (isLast) {
            return;
        }
    }
}

let playCount = 0;

async function play() {
    const own = ++playCount;
    const goesOn = () => isPlaying && own === playCount;
    generation++;
    setPlaying(true);
    try {
        await playFrames(((choices.frame ?? scene?.frame ?? 0) + 1) % (scene?.frames ?? 1), goesOn);
    } catch (error) {
        if (goesOn()) {
            fail(error);
        }
    }
    if (goesOn()) {
        pause();
    }
}

function pause() {
    setPlaying(false);
    refresh();
}

byId("play", HTMLButtonElement).onclick = () => (isPlaying ? pause() : play());

byId("frame", HTMLInputElement).oninput = () => {
    choices.frame = byId("frame", HTMLInputElement).valueAsNumber;
    pause();
};
