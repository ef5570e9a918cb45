"""What a page must show without scrolling."""

OUT_OF_VIEW = """() => [...document.querySelectorAll(
    ":is(dialog[open], body:not(:has(dialog[open])) > :is(header, main)) " +
    ":is(button, .board, .score, .heading, .message)"
)].filter((each) => {
    const { top, left, bottom, right, width } = each.getBoundingClientRect();
    const inView = top >= 0 && left >= 0 && bottom <= innerHeight && right <= innerWidth;
    return width && !each.parentNode.closest(".scrolls, .message") && !inView;
}).map((each) => each.id || each.textContent)"""
