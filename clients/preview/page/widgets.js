// The plain controls: text fields, menus, boxes to tick, and colours.

/**
 * `stated` is the config's text or the override's, and is empty for a default. `effective` is the value in this frame.
 * @typedef {{control: Control, stated: string, effective: string}} Shown
 */
/** @typedef {{elements: HTMLElement[], show: (shown: Shown) => void}} Widget */

/**
 * An override's text is taken as it is, unless it could be read as YAML.
 * @param {string} text
 * @returns {string}
 */
function asOverride(text) {
    return /^(["']|\{pick:|null$)/.test(text) ? JSON.stringify(text) : text;
}

/**
 * @param {Control} control
 * @returns {Widget}
 */
function makeField(control) {
    const {key, choices: names} = control;
    const isText = control.control === "lines";
    const field = isText ? make("textarea", {rows: 1}) : make("input", {disabled: control.control === "path"});
    const list = make("datalist", {id: `choices-${key}`}, ...names.map(value => make("option", {value})));
    let text = "";
    field.spellcheck = false;
    if (names.length > 0) {
        field.setAttribute("list", list.id);
    }
    field.onchange = () => {
        text = field.value;
        setValue(control, isText ? asOverride(text) : text);
    };
    /** @type {Widget["show"]} */
    const show = ({stated, effective}) => {
        const isTyping = document.activeElement === field && field.value !== text;
        field.placeholder = effective || /By default ([^.]*(\.\d+)?)/.exec(control.help ?? "")?.[1] || "none";
        field.value = isTyping ? field.value : (text = readKeys(stated) ? effective : stated);
    };
    return {elements: [field, list], show};
}

/**
 * @param {Control} control
 * @param {string[]} names
 * @returns {Widget}
 */
function makeMenu({key, help}, names) {
    const other = make("option", {value: ""});
    const menu = make("select", {}, other, ...names.map(name => make("option", {value: name}, name)));
    menu.onchange = () => change({[key]: menu.value});
    /** @type {Widget["show"]} */
    const show = ({stated, effective}) => {
        const isListed = names.includes(stated);
        other.text = isListed ? "as in the config" : stated || effective || /By default (\w+)/.exec(help ?? "")?.[1] || "none";
        menu.value = isListed ? stated : "";
    };
    return {elements: [menu], show};
}

/**
 * @param {Control} control
 * @returns {Widget}
 */
function makeCheckbox({key}) {
    const box = make("input", {type: "checkbox"});
    box.onchange = () => change({[key]: String(box.checked)});
    return {elements: [box], show: ({effective}) => (box.checked = /^(true|yes|on|1)$/i.test(effective))};
}

/**
 * A picker has no alpha, so a picked colour keeps the alpha that it had, unless that would hide the colour.
 * @param {string} picked As #rrggbb.
 * @param {string} before As #rrggbbaa.
 * @returns {string}
 */
function withAlphaOf(picked, before) {
    return /^#\w{6}(?!00|ff)\w\w$/.test(before) ? picked + before.slice(7) : picked;
}

/**
 * @param {Control} control
 * @returns {Widget}
 */
function makeColorPicker({key}) {
    const picker = make("input", {type: "color"});
    let color = "";
    picker.oninput = () => change({[key]: withAlphaOf(picker.value, color)});
    /** @type {Widget["show"]} */
    const show = ({control}) => {
        color = control.now ?? "#000000ff";
        picker.value = color.slice(0, 7);
        picker.classList.toggle("clear", color.endsWith("00"));
    };
    return {elements: [picker], show};
}
