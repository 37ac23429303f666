// Applies changes to the overrides, whether the user makes them on the page or by editing the config's file.

/** @type {Record<string, string>[]} */
const earlierSets = [];
let changedAt = -Infinity;

/** @param {Record<string, string>} sets */
function takeSets(sets) {
    choices.sets = sets;
    byId("undo", HTMLButtonElement).disabled = earlierSets.length === 0;
    sessionStorage.setItem(location.search, JSON.stringify(sets));
    refresh();
}

/**
 * Changes in quick succession are undone together.
 * @param {Record<string, string>} sets An empty value stands for the config's own.
 */
function change(sets) {
    if (performance.now() - changedAt > 500) {
        earlierSets.push(choices.sets);
    }
    changedAt = performance.now();
    if ("frames" in sets) {
        choices.frame = null;
    }
    takeSets(Object.fromEntries(Object.entries({...choices.sets, ...sets}).filter(([, value]) => value !== "")));
}

byId("undo", HTMLButtonElement).onclick = () => {
    changedAt = -Infinity;
    takeSets(earlierSets.pop() ?? {});
};

byId("port", HTMLSelectElement).onchange = () => {
    choices.port = byId("port", HTMLSelectElement).value;
    refresh();
};

byId("copy", HTMLButtonElement).onclick = () => {
    navigator.clipboard.writeText(scene?.command ?? "").then(() => (byId("status", HTMLOutputElement).value = "Copied"), fail);
};

async function download() {
    const href = URL.createObjectURL(await (await ask("config.yaml", queryOf(choices))).blob());
    make("a", {href, download: `${scene?.file?.replace(/\.[^.]*$/, "") ?? "config"}-preview.yaml`}).click();
    setTimeout(() => URL.revokeObjectURL(href), 60000);
}

byId("download", HTMLButtonElement).onclick = () => download().catch(fail);

/**
 * An edit in the file wins over an override of the same option, which would hide it.
 * @param {?Scene} before
 * @param {Scene} after Both with no overrides.
 */
function followEdit(before, after) {
    const valuesOf = (/** @type {Scene} */ {groups}) =>
        new Map(groups.flatMap(group => group.controls).map(({key, value}) => [key, value]));
    const [old, fresh] = [valuesOf(before ?? after), valuesOf(after)];
    choices.sets = Object.fromEntries(Object.entries(choices.sets).filter(([key]) => fresh.has(key) && old.get(key) === fresh.get(key)));
    choices.port = after.groups.some(({ports}) => ports.includes(choices.port)) ? choices.port : "";
    if (choices.frame !== null && !("frames" in choices.sets)) {
        choices.frame = Math.min(choices.frame, after.frames - 1);
    }
}

async function watchFile() {
    let stamp = "";
    /** @type {?Scene} */
    let written = null;
    for (;; await sleep(250)) {
        const fresh = await ask("stamp", "").then(response => response.text(), error => (fail(error), ""));
        if (fresh && fresh !== stamp) {
            const edited = await askScene("").catch(() => null);
            if (edited) {
                followEdit(written, edited);
                written = edited;
                statedKeys = new Set(edited.groups.flatMap(group => group.controls).filter(({value}) => value).map(({key}) => key));
                // The first scene decides which panels there are, and so how much room the picture has.
                if (!scene) {
                    showScene(edited, generation);
                }
            }
            takeSets(choices.sets);
        }
        stamp = fresh;
    }
}

choices.sets = JSON.parse(sessionStorage.getItem(location.search) ?? "{}");
watchFile();
