"""What a page must show whole."""

OUT_OF_VIEW = """() => [...document.querySelectorAll(
    ":is(dialog[open], body:not(:has(dialog[open])) > :is(header, main)) " +
    ":is(button, .board, .score, .heading, .message)"
)].filter((each) => {
    const { top, left, bottom, right, width } = each.getBoundingClientRect();
    const inView = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return width && !each.parentNode.closest(".scrolls, .message") && !inView;
}).map((each) => each.id || each.textContent)"""

CLIPPED = """() => {
    const root = document.querySelector("dialog[open]") ?? document.body;
    const [walker, range] = [document.createTreeWalker(root, NodeFilter.SHOW_TEXT), new Range()];
    const clipped = [];
    for (let text = walker.nextNode(); text; text = walker.nextNode()) {
        const parents = [];
        for (let up = text.parentElement; up; up = up.parentElement) parents.push(up);
        const styles = parents.map((each) => getComputedStyle(each));
        const isSeen = parents[0].checkVisibility({ visibilityProperty: true });
        if (!text.data.trim() || !isSeen || parents[0].closest("svg, select")) continue;
        if (styles.some((style) => style.clipPath !== "none")) continue; // for screen readers
        range.selectNode(text);
        const own = range.getBoundingClientRect();
        let scrolls = false;
        const frames = parents.flatMap((each, n) => {
            scrolls ||= each.matches(".scrolls");
            const holds = styles[n].overflow !== "visible" || each.matches("button, .player");
            return holds ? [[each.getBoundingClientRect(), scrolls]] : [];
        });
        frames.push([new DOMRect(0, 0, innerWidth, innerHeight), scrolls || "page"]);
        const spills = ([frame, isFree]) =>
            own.left < frame.left - 1 || own.right > frame.right + 1 ||
            (!isFree && (own.top < frame.top - 2 || own.bottom > frame.bottom + 2));
        if (frames.some(spills)) clipped.push(text.data);
    }
    const ruler = document.createElement("canvas").getContext("2d");
    for (const list of root.querySelectorAll("select:not(#records)")) {
        ruler.font = getComputedStyle(list).font;
        const room = list.checkVisibility() ? list.clientWidth - 26 : Infinity;
        const texts = Array.from(list.options, (option) => option.text);
        clipped.push(...texts.filter((text) => ruler.measureText(text).width > room));
    }
    return clipped;
}"""
"""The texts that an element cuts off. A list that scrolls, or the page, may run on below."""
