// Arranges a control for each option: what the config states, then what people change most, and the rest folded away.

/** @type {Map<string, {row: HTMLElement, widgets: Widget[]}>} */
const rows = new Map();
/** @type {Set<string>} The keys that the config or the command line states. */
let statedKeys = new Set();
let builtFor = "";

/**
 * @param {string | undefined} key
 * @returns {Control | undefined} As the last scene describes it.
 */
function findControl(key) {
    return scene?.groups.flatMap(group => group.controls).find(control => control.key === key);
}

/**
 * @param {string} key
 * @returns {string} The override that gives the option its default.
 */
function defaultOf(key) {
    return statedKeys.has(key) ? "null" : "";
}

/**
 * @param {Control} control
 * @param {Group} group
 * @param {string[]} ports The ports of the earlier stages.
 * @returns {Widget[]}
 */
function makeWidgets(control, group, ports) {
    const isParameter = control.name.startsWith("params.");
    switch (control.control) {
    case "boolean":
        return [makeCheckbox(control)];
    case "choice":
        return [makeMenu(control, control.choices)];
    case "input":
        return [makeMenu(control, ports)];
    case "color":
        return [makeField(control), makeColorPicker(control)];
    case "colors": {
        const cleared = group.controls.filter(({name}) => ["stops", "palette_name"].includes(name)).map(({key}) => key);
        return [control.choices.length > 0 ? makeSwatches(control, cleared) : makeField(control), makeStrip(control, group)];
    }
    case "formula":
        return [makeEditor(control)];
    case "complex":
        return [makeField(control), ...(isParameter ? [makeSlider(control)] : []),
                ...(isParameter || control.featured ? [makePad(control)] : [])];
    case "number":
    case "integer":
        return [makeField(control), makeSlider(control)];
    default:
        return [control.choices.length > 0 && control.control === "lines" ? makeMenu(control, control.choices) : makeField(control)];
    }
}

/**
 * @param {Control} control
 * @param {Widget[]} widgets
 * @returns {HTMLElement}
 */
function makeRow(control, widgets) {
    const label = make("label", {htmlFor: `option-${control.key}`}, control.name.replace(/^params\./, ""));
    const title = [control.help, `It takes ${control.accepts}`].filter(Boolean).join("\n");
    const reset = make("button", {className: "reset", title: "Back to the config's value", onclick: () => change({[control.key]: ""})},
                       "\u21ba");
    const row = make("div", {className: `control ${control.control}`}, label, ...widgets.flatMap(widget => widget.elements), reset);
    label.title = title;
    row.querySelectorAll("input, select, textarea, .pad").forEach((element, i) => {
        element.ariaLabel = element.ariaLabel ?? control.key;
        element.id = i === 0 ? label.htmlFor : element.id;
    });
    rows.set(control.key, {row, widgets});
    return row;
}

/**
 * @param {Control} control
 * @param {Group} group
 * @returns {number} 0 for a parameter or a palette that is stated, 1 for the rest that is stated, 2 for what people change
 * most, and 3 for what is folded away.
 */
function rankOf({key, name, control, featured, implied, choices: names}, group) {
    if (group.writes || ["stops", "version", "scale"].includes(name) || control === "path" || control === "input") {
        return 3;
    }
    if (statedKeys.has(key) || (name === "palette_name" && names.length > 1)) {
        return name.startsWith("params.") || name.startsWith("palette") ? 0 : 1;
    }
    return featured && implied ? 2 : 3;
}

/**
 * @param {Group} group
 * @param {string[]} ports
 * @param {boolean} isOpen Whether the rest of its options were unfolded.
 * @returns {HTMLElement[]} The group's section of the side panel, and its section of the formulas.
 */
function buildGroup(group, ports, isOpen) {
    const {name, type} = group;
    const heading = () => [name || "picture", make("span", {}, type === name ? "" : type)];
    const more = make("details", {className: "more", open: isOpen}, make("summary", {}, ...(group.writes ? heading() : ["More"])));
    const section = make("section", {}, ...(group.writes ? [] : [make("h2", {}, ...heading())]));
    const formulas = make("section", {}, make("h2", {}, ...heading()));
    more.dataset.group = name;
    for (const control of [...group.controls].sort((a, b) => rankOf(a, group) - rankOf(b, group))) {
        const isFolded = rankOf(control, group) === 3;
        const row = makeRow(control, makeWidgets(control, group, ports));
        (isFolded ? more : control.control === "formula" ? formulas : section).append(row);
    }
    section.append(more);
    formulas.hidden = formulas.children.length === 1;
    return [section, formulas];
}

/** @param {Group[]} groups The first is the top-level settings. */
function buildControls(groups) {
    const unfolded = [...document.querySelectorAll("details")].filter(({open}) => open).map(({dataset}) => dataset.group);
    /** @type {string[]} */
    const ports = [];
    rows.clear();
    editors.clear();
    const stages = groups.slice(1);
    const ordered = [...stages.filter(({writes}) => !writes), groups[0], ...stages.filter(({writes}) => writes)];
    const built = ordered.map(group => {
        const sections = buildGroup(group, [...ports], unfolded.includes(group.name));
        ports.push(...group.ports);
        return sections;
    });
    byId("controls", HTMLElement).replaceChildren(...built.map(([section]) => section));
    byId("formulas", HTMLElement).replaceChildren(...built.map(([, formulas]) => formulas).filter(({hidden}) => !hidden));
    byId("port", HTMLSelectElement).replaceChildren(
        make("option", {value: ""}, "The saved picture"), ...ports.map(port => make("option", {value: port}, port)));
}

/** @param {Scene} shown */
function showValues({groups, views: located, frame}) {
    // A view's options may come from a location file.
    const ofViews = Object.fromEntries(located.flatMap(({stage, center, span, iterations, power, variant}) =>
        Object.entries({center: complexText(center), span: span[0], iterations: iterations ?? "auto", power, variant})
            .map(([name, value]) => [`${stage}.${name}`, String(value)])));
    for (const control of groups.flatMap(group => group.controls)) {
        const {key, value, now, implied} = control;
        const own = choices.sets[key];
        const stated = own === undefined ? value ?? "" : own === "null" ? "" : own.startsWith("\"") ? value ?? own : own;
        const isPlain = stated !== "" && !stated.startsWith("{");
        const effective = keyedValue(stated, choices.frame ?? frame) ??
            (isPlain ? stated : stated ? now ?? stated : ofViews[key] ?? implied ?? now ?? "");
        const {row, widgets} = rows.get(key) ?? {};
        row?.classList.toggle("stated", stated !== "");
        row?.classList.toggle("changed", own !== undefined);
        row?.classList.toggle("keyed", readKeys(stated) !== null);
        widgets?.forEach(widget => widget.show({control, stated, effective}));
    }
}

/** @param {Scene} shown */
function showControls(shown) {
    const layout = JSON.stringify([[...statedKeys], shown.groups.map(group =>
        [group.type, group.ports, group.controls.map(({key, choices: names}) => [key, names])])]);
    if (layout !== builtFor) {
        builtFor = layout;
        buildControls(shown.groups);
    }
    showValues(shown);
    byId("port", HTMLSelectElement).value = choices.port;
}

// An override that the scene refuses may have no control, so each can also be taken back here.
function showChanges() {
    const changes = Object.entries(choices.sets);
    byId("changed", HTMLElement).hidden = changes.length === 0;
    byId("count", HTMLElement).textContent = `${changes.length} change${changes.length === 1 ? "" : "s"}`;
    byId("changes", HTMLElement).replaceChildren(...changes.map(([key, value]) =>
        make("li", {}, make("code", {}, `${key}=${value.slice(0, 200)}`),
             make("button", {title: "Back to the config's value", onclick: () => change({[key]: ""})}, "\u00d7"))));
    if (scene) {
        showValues(scene);
    }
}
