// A wide editor for a formula. It applies the text as it is typed, and marks a mistake in its place.

const TYPING_PAUSE = 400;

/** @type {Map<string, {text: HTMLTextAreaElement, marks: HTMLElement, complaint: HTMLElement}>} */
const editors = new Map();

/**
 * The marks lie behind the text, in a copy of it that cannot be seen.
 * @param {Control} control
 * @returns {Widget}
 */
function makeEditor({key}) {
    const text = make("textarea", {rows: 1, spellcheck: false});
    const marks = make("pre", {ariaHidden: "true"});
    const complaint = make("p", {hidden: true});
    let timer = 0;
    const copy = () => marks.replaceChildren(`${text.value || text.placeholder}\n`);
    const apply = () => {
        clearTimeout(timer);
        timer = 0;
        change({[key]: asOverride(text.value)});
    };
    text.oninput = () => {
        copy();
        clearTimeout(timer);
        timer = setTimeout(apply, TYPING_PAUSE);
    };
    text.onchange = () => timer && apply();
    editors.set(key, {text, marks, complaint});
    /** @type {Widget["show"]} */
    const show = ({stated, effective}) => {
        if (document.activeElement !== text && !timer) {
            text.value = stated.trimEnd();
        }
        text.placeholder = effective || "none";
        copy();
    };
    return {elements: [make("div", {className: "editor"}, make("div", {}, marks, text), complaint)], show};
}

/**
 * Marks the place that a message names within an editor's text, and clears the other editors.
 * @param {string} message
 * @returns {boolean} Whether an editor shows the message.
 */
function markMistake(message) {
    const [, key, place, cause] = /^override `([^=]+)=[^]*?`: at character (\d+), ([^]*)$/.exec(message) ?? [];
    for (const [own, {text, marks, complaint}] of editors) {
        complaint.hidden = own !== key;
        marks.querySelector("mark")?.replaceWith(marks.querySelector("mark")?.textContent ?? "");
        if (own === key) {
            // The server counts bytes.
            const before = new TextDecoder().decode(new TextEncoder().encode(text.value).subarray(0, Number(place) - 1));
            const rest = text.value.slice(before.length);
            const token = /^(\w+|[^\n])/.exec(rest)?.[0] ?? "";
            marks.replaceChildren(before, make("mark", {}, token || " "), `${rest.slice(token.length)}\n`);
            complaint.textContent = cause;
        }
    }
    return editors.has(key);
}
