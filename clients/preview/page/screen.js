// The picture on the screen, and what the pointer and the keys do to it.

const screenBox = byId("screen", HTMLElement);
const picture = byId("picture", HTMLCanvasElement);

/**
 * The gestures that the picture does not show yet. Meanwhile the old picture is shifted and scaled as a whole. For a
 * picture with no fractal they stay pending for good.
 * @type {Gesture[]}
 */
let pending = [];

/**
 * @param {Gesture} first
 * @param {Gesture} then
 * @returns {Gesture}
 */
function compose(first, {scale, shift}) {
    return {scale: first.scale * scale, shift: [first.shift[0] * scale + shift[0], first.shift[1] * scale + shift[1]]};
}

function placePicture() {
    const {scale, shift} = pending.reduce(compose, {scale: 1, shift: [0, 0]});
    picture.style.transform = `translate(${100 * shift[0]}%, ${100 * shift[1]}%) scale(${scale})`;
    const isEnlarged = scale * screenBox.clientWidth * devicePixelRatio > 1.5 * picture.width;
    picture.style.imageRendering = isEnlarged && views.length === 0 ? "pixelated" : "auto";
}

/**
 * @param {Picture} fresh
 * @param {Gesture[]} gestures The gestures that `fresh` already shows.
 */
function drawPicture(fresh, gestures) {
    const {width, height} = fresh;
    const context = picture.getContext("2d");
    if (picture.width !== width || picture.height !== height) {
        Object.assign(picture, {width, height});
    }
    if (fresh instanceof ImageData) {
        context?.putImageData(fresh, 0, 0);
    } else {
        context?.clearRect(0, 0, width, height);
        context?.drawImage(fresh, 0, 0);
    }
    pending = pending.filter(gesture => !gestures.includes(gesture));
    placePicture();
}

/** @param {Gesture} gesture */
function magnify(gesture) {
    const {scale, shift} = [...pending, gesture].reduce(compose);
    const within = (/** @type {number} */ part) => Math.min(0, Math.max(1 - scale, part));
    pending = scale > 1 ? [{scale, shift: [within(shift[0]), within(shift[1])]}] : [];
}

/** @param {Gesture} gesture */
function move(gesture) {
    if (views.length === 0) {
        magnify(gesture);
    } else {
        pending.push(gesture);
        showViews(views.map(view => moveView(view, gesture)), gesture.scale !== 1);
    }
    placePicture();
}

/**
 * @param {Pair} place
 * @param {number} scale
 */
function zoomAbout([x, y], scale) {
    move({scale, shift: [x * (1 - scale), y * (1 - scale)]});
}

screenBox.addEventListener("wheel", event => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 40);
    zoomAbout(placeOf(event, screenBox), 2 ** clamp(-pixels / 240, -2, 2));
}, {passive: false});

screenBox.addEventListener("pointerdown", down => {
    const CLICK_PIXELS = 4;
    let last = placeOf(down, screenBox);
    let isDrag = false;
    followDrag(down, screenBox, event => {
        const place = placeOf(event, screenBox);
        isDrag = isDrag || Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_PIXELS;
        if (isDrag) {
            move({scale: 1, shift: [place[0] - last[0], place[1] - last[1]]});
            last = place;
        }
    }, event => {
        const view = views.find(({type}) => type === "mandelbrot");
        if (view && !isDrag && event.type === "pointerup" && event.button === 0) {
            chooseConstant(view, last);
        }
    });
});

screenBox.addEventListener("keydown", event => {
    if (event.ctrlKey || event.metaKey || event.altKey) {
        return;
    }
    if (event.key in ARROWS) {
        event.preventDefault();
        move({scale: 1, shift: [-0.1 * ARROWS[event.key][0], -0.1 * ARROWS[event.key][1]]});
    } else if (["+", "=", "-"].includes(event.key)) {
        zoomAbout([0.5, 0.5], event.key === "-" ? 0.5 : 2);
    }
});

/** @returns {boolean} Whether the room for the picture, in the screen's own pixels, has changed. */
function measureWindow() {
    const {clientWidth, clientHeight} = byId("stage", HTMLElement);
    const before = choices.fit;
    choices.fit = [clientWidth, clientHeight].map(side => Math.max(16, Math.round(side * Math.min(devicePixelRatio, 2)))).join("x");
    return choices.fit !== before;
}

// A mistake's message can take room from the picture, and the picture would then only fail again.
let resizeTimer = 0;
new ResizeObserver(() => {
    clearTimeout(resizeTimer);
    resizeTimer = setTimeout(() => scene && document.body.dataset.state !== "failed" && measureWindow() && refresh(), 150);
}).observe(byId("stage", HTMLElement));
