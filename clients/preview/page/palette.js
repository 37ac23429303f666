// A palette as a strip of stops that can be dragged, added, recoloured and removed, with a picker of swatches.

/** @typedef {{color: string, place: number}} Stop */

const MOST_SHOWN_STOPS = 24;

/**
 * @param {Stop[]} stops
 * @param {string} space
 * @returns {string}
 */
function gradientOf(stops, space) {
    const parts = stops.map(({color, place}) => `${color} ${100 * place}%`);
    return `linear-gradient(in ${space} to right, ${parts[0]}, ${parts.join(", ")})`;
}

/**
 * Spaces colours evenly. A loop gets its first colour again at the end.
 * @param {string[]} colors
 * @param {boolean} wraps
 * @returns {Stop[]}
 */
function evenStops(colors, wraps) {
    return [...colors, ...(wraps ? [colors[0]] : [])].map((color, i, all) => ({color, place: i / (all.length - 1 || 1)}));
}

/**
 * @param {Stop[]} stops In rising order.
 * @param {number} place
 * @returns {string}
 */
function colorAt(stops, place) {
    const after = stops.find(stop => stop.place >= place) ?? stops[stops.length - 1];
    const before = stops[Math.max(0, stops.indexOf(after) - 1)];
    const share = clamp((place - before.place) / (after.place - before.place) || 0, 0, 1);
    const channelOf = (/** @type {Stop} */ {color}, /** @type {number} */ at) => parseInt(`${color}ff`.slice(at, at + 2), 16);
    return "#" + [1, 3, 5, 7].map(at =>
        Math.round(channelOf(before, at) * (1 - share) + channelOf(after, at) * share).toString(16).padStart(2, "0")).join("");
}

/**
 * @param {Control} control
 * @param {string[]} cleared The keys that must not outlast the choice of another palette.
 * @returns {Widget}
 */
function makeSwatches(control, cleared) {
    const buttons = control.choices.map(name => make("button", {
        value: name,
        onclick: () => change({[control.key]: name, ...Object.fromEntries(cleared.map(key => [key, defaultOf(key)]))}),
    }, make("i", {}), name));
    const field = makeField({...control, choices: []});
    const name = make("span", {});
    const picker = make("details", {className: "swatches"}, make("summary", {}, name), make("div", {}, ...buttons), ...field.elements);
    /** @type {Widget["show"]} */
    const show = shown => {
        name.textContent = shown.effective.startsWith("[") || shown.effective.startsWith("#") ? "your own" : shown.effective;
        for (const button of buttons) {
            const colors = shown.control.swatches?.[button.value] ?? ["#0000"];
            button.querySelector("i")?.style.setProperty("background", gradientOf(evenStops(colors, false), "srgb"));
            button.setAttribute("aria-pressed", String(button.value === shown.effective));
        }
        field.show(shown);
    };
    return {elements: [picker], show};
}

/**
 * A named palette or a long one is shown with a few stops, and becomes those stops at its first edit.
 * @param {Control} control
 * @param {Group} group If it has no `stops`, the colours stay evenly spaced.
 * @returns {Widget}
 */
function makeStrip(control, group) {
    const keyOf = (/** @type {string} */ name) => group.controls.find(other => other.name === name)?.key;
    const [stopsKey, nameKey] = [keyOf("stops"), keyOf("palette_name")];
    const bar = make("div", {className: "bar", title: "Click to add a colour"});
    const knobs = make("div", {className: "knobs"});
    const picker = make("input", {type: "color", title: "The chosen stop's colour"});
    const remover = make("button", {title: "Remove the chosen stop"}, "\u2212");
    const strip = make("div", {className: "strip"}, make("div", {}, bar, knobs), picker, remover);
    /** @type {Stop[]} */
    let stops = [];
    let chosen = 0;
    let wraps = false;
    let space = "srgb";
    let editedAt = -Infinity;

    const draw = () => {
        while (knobs.children.length !== stops.length) {
            knobs.children.length > stops.length ? knobs.lastChild?.remove() : knobs.append(make("button", {ariaLabel: "A stop"}));
        }
        knobs.querySelectorAll("button").forEach((knob, i) => {
            Object.assign(knob.style, {left: `${100 * stops[i].place}%`, background: stops[i].color.slice(0, 7)});
            knob.setAttribute("aria-pressed", String(i === chosen));
            knob.onfocus = () => i !== chosen && ((chosen = i), draw());
        });
        picker.value = stops[chosen].color.slice(0, 7);
        remover.disabled = stops.length <= 2;
    };
    const edit = (/** @type {Stop} */ stop) => {
        stops.sort((a, b) => a.place - b.place);
        chosen = stops.indexOf(stop);
        editedAt = generation + 1;
        bar.style.setProperty("--colors", gradientOf(stops, space));
        draw();
        change({
            [control.key]: `[${stops.map(({color}) => `"${color.replace(/^(#\w{6})ff$/, "$1")}"`).join(", ")}]`,
            ...(stopsKey ? {[stopsKey]: `[${stops.map(({place}) => Number(place.toFixed(3))).join(", ")}]`} : {}),
            ...(nameKey ? {[nameKey]: defaultOf(nameKey)} : {}),
        });
    };
    const moveChosen = (/** @type {number} */ place) => edit(Object.assign(stops[chosen], {place: clamp(place, 0, 1)}));
    const removeChosen = () => stops.length > 2 && (stops.splice(chosen, 1), edit(stops[Math.max(0, chosen - 1)]));

    const grab = (/** @type {PointerEvent} */ down) => {
        const [place] = placeOf(down, bar);
        const knob = [...knobs.children].findIndex(child => child === down.target);
        if (knob < 0) {
            stops.push({color: colorAt(stops, place), place: clamp(place, 0, 1)});
            edit(stops[stops.length - 1]);
        } else {
            chosen = knob;
            draw();
        }
        if (stopsKey) {
            followDrag(down, knobs, event => moveChosen(placeOf(event, bar)[0]), () => null);
        }
    };
    bar.onpointerdown = knobs.onpointerdown = grab;
    knobs.ondblclick = () => picker.click();
    knobs.onkeydown = event => {
        if (event.key === "Delete" || event.key === "Backspace") {
            removeChosen();
        } else if (stopsKey && ARROWS[event.key]?.[0]) {
            moveChosen(stops[chosen].place + ARROWS[event.key][0] / 100);
            knobs.querySelectorAll("button")[chosen].focus();
        }
    };
    remover.onclick = removeChosen;
    // The two ends of a loop stay one colour.
    picker.oninput = () => {
        const ends = [stops[0], stops[stops.length - 1]];
        const isJoint = wraps && ends.includes(stops[chosen]) && ends[0].color === ends[1].color;
        (isJoint ? ends : [stops[chosen]]).forEach(stop => (stop.color = withAlphaOf(picker.value, stop.color)));
        edit(stops[chosen]);
    };

    /** @type {Widget["show"]} */
    const show = ({control: fresh}) => {
        const colors = fresh.colors ?? fresh.now?.split(" ");
        strip.hidden = !colors;
        if (!colors || sceneGeneration < editedAt) {
            return;
        }
        /** @type {number[] | undefined} */
        const places = JSON.parse(findControl(stopsKey)?.now ?? "null") ?? undefined;
        wraps = fresh.wraps ?? false;
        space = findControl(keyOf("mix"))?.value === "oklab" ? "oklab" : "srgb";
        const all = places?.length === colors.length ? colors.map((color, i) => ({color, place: places[i]})) : evenStops(colors, wraps);
        const count = wraps ? 9 : 5;
        stops = all.length <= MOST_SHOWN_STOPS ? all
            : Array.from({length: count}, (_, i) => ({color: colorAt(all, i / (count - 1)), place: i / (count - 1)}));
        chosen = Math.min(chosen, stops.length - 1);
        bar.style.setProperty("--colors", gradientOf(all, space));
        draw();
    };
    return {elements: [strip], show};
}
