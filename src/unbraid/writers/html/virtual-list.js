// A list of any length that keeps only the rows near the screen in the document.

const OVERSCAN = 200;
// Rows come and go this many at a time, so that most frames of a scroll change nothing.
const BATCH = 8;
// Firefox cannot make an element much taller than this.
const TALLEST = 15e6;
// This many pixels of one page are seen again on the next, so that no line is cut on both.
const PAGE_OVERLAP = 40;

/**
 * Rows have a guessed height until they are first drawn. The list has one cursor, which the keys
 * move. `hooks` has draw(item, position), open(item) for Enter and click(item, event), and may
 * have drawn() and moved().
 */
class VirtualList {
  constructor(scroller, guessedHeight, hooks) {
    Object.assign(this, { scroller, guessedHeight, hooks });
    this.rows = element("div", { class: "rows", role: "presentation" });
    this.extent = element("div", { class: "extent", role: "presentation" }, this.rows);
    this.nodes = new Map();
    this.items = [];
    // Counts the changes to the rows' heights.
    this.revision = 0;
    scroller.append(this.extent);
    scroller.addEventListener("scroll", () => this.render());
    scroller.addEventListener("keydown", (event) => this.press(event));
    scroller.addEventListener("click", (event) => this.click(event));
    scroller.addEventListener("focus", () => {
      if (scroller.matches(":focus-visible") && !this.inView(this.cursor)) {
        this.setCursor(this.firstInView());
      }
    });
    new ResizeObserver(() => this.offsets && this.resized()).observe(scroller);
  }

  /** Draw the rows again. A cursor that was in view stays so when a panel takes some of the room. */
  resized() {
    const top = this.topOf(this.cursor);
    const isCovered = top < this.height && top >= this.scroller.clientHeight;
    this.height = this.scroller.clientHeight;
    this.render();
    if (isCovered) this.moveTo(this.cursor);
  }

  /** Replace the items. With `position`, put that row `top` pixels down, and the cursor on it. */
  show(items, position = -1, top = 0, withCursor = true) {
    this.items = items;
    this.heights = new Float32Array(items.length);
    this.heights.fill(Math.min(this.guessedHeight, TALLEST / items.length));
    this.offsets = new Float64Array(items.length + 1);
    this.nodes.clear();
    this.rows.replaceChildren();
    this.cursor = -1;
    this.sumHeights(0);
    this.scrollTo(Math.max(0, position), position < 0 ? 0 : top);
    this.setCursor(withCursor ? position : -1);
  }

  sumHeights(from) {
    const { heights, offsets } = this;
    for (let i = from; i < heights.length; i++) offsets[i + 1] = offsets[i] + heights[i];
    this.revision++;
    this.extent.style.height = `${offsets.at(-1)}px`;
  }

  positionAt(y) {
    return lastAtMost(this.items.length, (i) => this.offsets[i], y);
  }

  /** Return how far a row is below the top of the view. */
  topOf(position) {
    return this.offsets[position] - this.scroller.scrollTop;
  }

  inView(position) {
    return this.topOf(position + 1) > 0 && this.topOf(position) < this.scroller.clientHeight;
  }

  firstInView() {
    return this.positionAt(this.scroller.scrollTop + 1);
  }

  lastInView() {
    return this.positionAt(this.scroller.scrollTop + this.scroller.clientHeight - 1);
  }

  scrollTo(position, top) {
    this.scroller.scrollTop = this.offsets[position] - top;
    this.render({ position, top });
  }

  /** Draw the rows in view. The anchor row stays put while guesses give way to measurements. */
  render(anchor = this.anchor()) {
    for (let pass = 0; pass < 8; pass++) {
      this.fill();
      if (!this.measure()) break;
      const wanted = this.offsets[anchor.position] - anchor.top;
      if (Math.abs(wanted - this.scroller.scrollTop) >= 1) this.scroller.scrollTop = wanted;
    }
    this.rows.style.top = `${this.offsets[this.first]}px`;
    this.markCursor();
    this.hooks.drawn?.();
  }

  anchor() {
    const { scrollTop, scrollHeight, clientHeight } = this.scroller;
    const atEnd = scrollTop > 0 && scrollTop + clientHeight >= scrollHeight - 1;
    if (atEnd) return { position: this.items.length, top: clientHeight };
    const seen = scrollTop > 0 && [...this.nodes.keys()].find((position) => this.inView(position));
    const position = seen || this.firstInView();
    return { position, top: this.topOf(position) };
  }

  /** Add and remove rows at the ends only, so that selected text survives scrolling. */
  fill() {
    const { scrollTop, clientHeight } = this.scroller;
    const bottom = scrollTop + clientHeight + OVERSCAN;
    const batchAt = (y) => Math.floor(this.positionAt(y) / BATCH) * BATCH;
    this.first = batchAt(scrollTop - OVERSCAN);
    this.end = Math.min(this.items.length, batchAt(bottom) + BATCH);
    for (const [position, node] of this.nodes) {
      if (position >= this.first && position < this.end) continue;
      node.remove();
      this.nodes.delete(position);
    }
    for (let position = this.end - 1; position >= this.first; position--) {
      if (this.nodes.has(position)) continue;
      const node = this.hooks.draw(this.items[position], position);
      node.id = `${this.scroller.id}-${position}`;
      node.dataset.position = position;
      this.rows.insertBefore(node, this.nodes.get(position + 1) ?? null);
      this.nodes.set(position, node);
    }
  }

  /** Return whether any drawn row differs from its recorded height. */
  measure() {
    let changed = false;
    for (const [position, node] of this.nodes) {
      const { height } = node.getBoundingClientRect();
      if (!height || Math.abs(height - this.heights[position]) < 0.1) continue;
      this.heights[position] = height;
      changed = true;
    }
    if (changed) this.sumHeights(this.first);
    return changed;
  }

  setCursor(position) {
    this.cursor = position < this.items.length ? position : -1;
    this.markCursor();
    this.hooks.moved?.();
  }

  markCursor() {
    this.scroller.removeAttribute("aria-activedescendant");
    for (const [position, node] of this.nodes) {
      const here = position === this.cursor;
      if (here) this.scroller.setAttribute("aria-activedescendant", node.id);
      if (here === node.classList.contains("cursor")) continue;
      node.classList.toggle("cursor", here);
      for (const control of node.querySelectorAll("a, button")) control.tabIndex = here ? 0 : -1;
    }
  }

  /** Put the cursor on a row, scrolling no further than it takes to show it. */
  moveTo(position) {
    if (!this.items.length) return;
    position = clamp(position, 0, this.items.length - 1);
    const { clientHeight } = this.scroller;
    if (this.topOf(position + 1) > clientHeight) this.scrollTo(position + 1, clientHeight);
    if (this.topOf(position) < 0) this.scrollTo(position, 0);
    this.setCursor(position);
  }

  /** Move the cursor one row down (1) or up (-1), but first show the rest of the row that it is on. */
  step(direction) {
    if (!this.inView(this.cursor)) return this.setCursor(this.firstInView());
    const { clientHeight } = this.scroller;
    const unseen = (row) => (direction > 0 ? this.topOf(row + 1) - clientHeight : -this.topOf(row));
    const isTall = this.heights[this.cursor] > clientHeight;
    const row = isTall && unseen(this.cursor) > 1 ? this.cursor : clamp(this.cursor + direction, 0, this.items.length - 1);
    this.scrollBy(direction * clamp(unseen(row), 0, this.pageHeight()));
    // A row that was not drawn before may be taller than was guessed.
    if (this.heights[row] <= clientHeight) this.moveTo(row);
    else this.setCursor(row);
  }

  /** Scroll a page down (1) or up (-1). At either end of the list, only the cursor moves. */
  page(direction) {
    const before = this.scroller.scrollTop;
    this.scrollBy(direction * this.pageHeight());
    if (this.scroller.scrollTop === before) return this.setCursor(direction > 0 ? this.items.length - 1 : 0);
    const first = this.firstInView();
    this.setCursor(this.topOf(first) < -1 && this.inView(first + 1) ? first + 1 : first);
  }

  pageHeight() {
    const { clientHeight } = this.scroller;
    return Math.max(clientHeight - PAGE_OVERLAP, clientHeight / 2);
  }

  /** Scroll by exact pixels, which only a row that has been measured can vouch for. */
  scrollBy(pixels) {
    const position = pixels > 0 ? this.lastInView() : this.firstInView();
    if (pixels) this.scrollTo(position, this.topOf(position) - pixels);
  }

  /** Scroll a part of a row into view, which matters in a row that is taller than the screen. */
  reveal(node) {
    const [part, view] = [node, this.scroller].map((each) => each.getBoundingClientRect());
    if (part.top >= view.top && part.bottom <= view.bottom) return;
    this.scroller.scrollTop += part.top - view.top - view.height / 2;
    this.render();
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || !this.items.length) return;
    if (event.key === "Enter" && event.target !== this.scroller) return;
    const [steps, pages] = [{ ArrowDown: 1, j: 1, ArrowUp: -1, k: -1 }, { PageDown: 1, PageUp: -1 }];
    if (event.key in steps) this.step(steps[event.key]);
    else if (event.key in pages) this.page(pages[event.key]);
    else if (event.key === "Home") this.moveTo(0);
    else if (event.key === "End") this.moveTo(Infinity);
    else if (event.key === "Enter" && this.cursor >= 0) this.hooks.open(this.items[this.cursor]);
    else return;
    event.preventDefault();
    // A link in a row may have had the focus, and would lose it when the row scrolls away.
    if (this.scroller.contains(document.activeElement)) this.scroller.focus();
  }

  itemAt(target) {
    return this.items[target.closest("[data-position]")?.dataset.position];
  }

  click(event) {
    const { target, detail } = event;
    const row = target.closest("[data-position]");
    const selection = getSelection();
    const selecting = !selection.isCollapsed && this.rows.contains(selection.anchorNode);
    // The second click of a double click may land on a row that the first one put there.
    if (!row || detail > 1 || target.closest("a") || (selecting && !target.closest("button"))) return;
    this.setCursor(Number(row.dataset.position));
    this.hooks.click(this.itemAt(row), event);
  }
}
