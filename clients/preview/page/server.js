// The user's choices, and the requests that carry them.

/**
 * @typedef {object} Control
 * @property {string} key
 * @property {string} name
 * @property {string} control
 * @property {?string} help
 * @property {string} accepts
 * @property {string} [value] As the config or an override states it.
 * @property {?string} implied The value while none is stated.
 * @property {string} [now] The numbers or colours in the frame that is shown.
 * @property {boolean} [featured]
 * @property {boolean} [moves] It can be animated.
 * @property {string[]} [colors] These three are for a palette.
 * @property {boolean} [wraps]
 * @property {Record<string, string[]>} [swatches]
 * @property {number} low
 * @property {number} high
 * @property {string[]} choices
 */
/** @typedef {{name: string, type: string, ports: string[], controls: Control[], steps?: boolean, writes?: boolean}} Group */
/**
 * @typedef {object} Scene
 * @property {string} [file]
 * @property {Pair} size
 * @property {number} frames
 * @property {number} frame
 * @property {number} drafts
 * @property {?string} port
 * @property {?string} lattice
 * @property {View[]} views
 * @property {Group[]} groups
 * @property {string} scale The scale at which the picture fits the window.
 * @property {string} [command]
 */
/** @typedef {{sets: Record<string, string>, port: string, frame: ?number, fit: string}} Choices */

/** @type {Choices} */
const choices = {sets: {}, port: "", frame: null, fit: ""};

const CANCELLED = 409;

class Refusal extends Error {
    /**
     * @param {string} message
     * @param {number} status
     */
    constructor(message, status) {
        super(message);
        this.status = status;
    }
}

/**
 * @param {Choices} from
 * @returns {URLSearchParams}
 */
function queryOf({sets, port, frame, fit}) {
    return new URLSearchParams([
        ...Object.entries(sets).map(([key, value]) => ["set", `${key}=${value}`]),
        ...(port ? [["port", port]] : []),
        ...(fit ? [["fit", fit]] : []),
        ...(frame === null ? [] : [["frame", String(frame)]]),
    ]);
}

/**
 * @param {string} path
 * @param {URLSearchParams | string} query
 * @returns {Promise<Response>}
 */
async function ask(path, query) {
    const response = await fetch(`${path}${location.search}&${query}`).catch(() => {
        throw new Refusal("gridloom preview has stopped", 0);
    });
    if (!response.ok) {
        throw new Refusal(await response.text(), response.status);
    }
    return response;
}

/**
 * @param {URLSearchParams | string} query
 * @returns {Promise<Scene>}
 */
async function askScene(query) {
    return (await ask("scene.json", query)).json();
}
