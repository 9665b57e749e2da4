// Sorting, folding, tips, the cells of the heat maps, and the theme. The page is whole without this, and it computes no value.
"use strict";

function button(label, className, onClick) {
	const element = Object.assign(document.createElement("button"), { type: "button", textContent: label, className });
	element.addEventListener("click", onClick);
	return element;
}

const depthOf = row => Number(row.dataset.depth || 0);

// Gives the rows as trees: { row, children }.
function nest(rows) {
	const open = [{ children: [] }];
	for (const row of rows) {
		const node = { row, children: [] };
		open.length = Math.min(open.length, depthOf(row) + 1);
		open[open.length - 1].children.push(node);
		open.push(node);
	}
	return open[0].children;
}

// Cells with a number come before those with only text, whichever way they are sorted.
function compareCells(a, b, sign) {
	if (("order" in a.dataset) !== ("order" in b.dataset))
		return "order" in a.dataset ? -1 : 1;
	return sign * ("order" in a.dataset ? a.dataset.order - b.dataset.order : a.textContent.localeCompare(b.textContent, "en", { numeric: true }));
}

const isTopOf = (row, head) => row.dataset.top.split(" ").includes(String(head.cellIndex));

// A table that was cut has only the highest rows of each column, so it shows those, and in one direction.
function sortBy(table, head, nodes) {
	const isPartial = table.classList.contains("partial");
	const sign = head.getAttribute("aria-sort") === "descending" && !isPartial ? 1 : -1;
	for (const row of isPartial ? table.tBodies[0].rows : [])
		row.classList.toggle("cut", !isTopOf(row, head));
	const place = siblings => {
		for (const node of [...siblings].sort((a, b) => compareCells(a.row.cells[head.cellIndex], b.row.cells[head.cellIndex], sign))) {
			table.tBodies[0].append(node.row);
			place(node.children);
		}
	};
	for (const other of head.parentNode.cells)
		other.removeAttribute("aria-sort");
	head.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
	place(nodes);
}

function showChildren(node, shown) {
	for (const child of node.children) {
		child.row.hidden = !shown;
		showChildren(child, shown && !child.folded);
	}
}

function addFolds(nodes, startsFolded) {
	for (const node of nodes.filter(node => node.children.length)) {
		const fold = button("", "fold", () => {
			node.folded = !node.folded;
			fold.setAttribute("aria-expanded", !node.folded);
			showChildren(node, !node.folded);
		});
		fold.setAttribute("aria-label", "Fold");
		fold.setAttribute("aria-expanded", true);
		node.row.cells[0].prepend(fold);
		addFolds(node.children, startsFolded);
		if (startsFolded && depthOf(node.row))
			fold.click();
	}
}

for (const table of document.querySelectorAll("table.sortable")) {
	const nodes = nest(table.tBodies[0].rows);
	const sorts = head => !table.classList.contains("partial") || nodes.some(node => isTopOf(node.row, head));
	for (const head of [...table.tHead.rows[0].cells].filter(sorts))
		head.replaceChildren(button(head.textContent, "", () => sortBy(table, head, nodes)));
	addFolds(nodes, table.rows.length > 50);
}

const tip = document.body.appendChild(Object.assign(document.createElement("div"), { id: "tip", hidden: true }));

// Below and right of the pointer, or else where the window has room.
function showTip(text, event) {
	const MARGIN = 8, OFFSET = 16, { clientWidth, clientHeight } = document.documentElement;
	tip.hidden = !text;
	tip.textContent = text;
	const below = event.clientY + OFFSET;
	tip.style.left = `${Math.max(Math.min(event.clientX + OFFSET, clientWidth - tip.offsetWidth - MARGIN), MARGIN)}px`;
	tip.style.top = `${below + tip.offsetHeight + MARGIN > clientHeight ? Math.max(event.clientY - OFFSET - tip.offsetHeight, MARGIN) : below}px`;
}

// A shape's title moves to where the browser does not show it too.
for (const title of document.querySelectorAll("svg title")) {
	title.parentNode.dataset.tip = title.textContent;
	title.remove();
}

const heatMaps = new Map();

// Dots can cover each other, so it has the tips of all the shapes at the pointer.
function tipAt(event) {
	const map = heatMaps.get(event.target.closest?.(".heat .plot"));
	if (map)
		return event.pointerType === "mouse" ? map.tipAt(event) : "";
	const shapes = event.target instanceof SVGElement ? document.elementsFromPoint(event.clientX, event.clientY) : [];
	return shapes.filter(shape => shape.dataset.tip).map(shape => shape.dataset.tip).reverse().join("\n");
}

for (const type of ["pointermove", "pointerdown"])
	document.addEventListener(type, event => showTip(tipAt(event), event));
for (const type of ["scroll", "keydown"])
	document.addEventListener(type, () => { tip.hidden = true; }, true);
document.documentElement.addEventListener("mouseleave", () => { tip.hidden = true; });

function element(tag, text) {
	return Object.assign(document.createElement(tag), { textContent: text });
}

// A cell is { row, column }: two indices.
class HeatMap {
	constructor(root) {
		this.plot = root.querySelector(".plot");
		this.panel = root.querySelector(".cell");
		const cells = root.querySelector(".cells");
		this.word = cells.dataset.word;
		this.units = cells.viewBox.baseVal.width;
		this.columns = [...document.getElementById("columns").content.children];
		this.rows = [...cells.children].map(row => ({
			top: row.transform.baseVal[0].matrix.f, height: Number(row.dataset.height),
			isOverview: row.classList.contains("overview"), cpus: row.dataset.cpus, shades: row.dataset.shades,
			values: row.dataset.values.split(" "), details: row.dataset.details.split(" "),
		}));
		this.cursor = this.plot.appendChild(Object.assign(document.createElement("div"), { className: "cursor", hidden: true }));
		this.plot.tabIndex = 0;
		this.plot.setAttribute("role", "application");
		this.plot.setAttribute("aria-label", `${root.querySelector(".legend b").textContent}. The arrow keys pick a cell.`);
		this.plot.addEventListener("click", event => this.pick(this.cellAt(event)));
		this.plot.addEventListener("keydown", event => this.press(event));
	}

	// A cell can be smaller than a finger. Then it is the darkest of those that the pointer is near.
	cellAt(event) {
		const box = this.plot.getBoundingClientRect(), scale = box.width / this.units;
		const reach = event.pointerType === "touch" ? 14 : 3;
		const near = (spans, at) => spans.map(([start, end], index) => ({
			index, distance: Math.max(start - at, at - end, 0), limit: Math.max(reach - (end - start) / 2, 1),
		})).filter(span => span.distance <= span.limit);
		const rows = near(this.rows.map(row => [row.top, row.top + row.height]), event.clientY - box.top);
		const columns = near(this.columns.map(column => [column.dataset.left * scale, column.dataset.right * scale]), event.clientX - box.left);
		const cells = rows.flatMap(row => columns.map(column => ({ row: row.index, column: column.index, distance: row.distance + column.distance })));
		return cells.sort((a, b) => this.shade(b) - this.shade(a) || a.distance - b.distance)[0];
	}

	shade(cell) {
		return "0123456".indexOf(this.rows[cell.row].shades[cell.column]);
	}

	title(cell) {
		return `cpu${this.rows[cell.row].cpus}, ${this.columns[cell.column].textContent}`;
	}

	value(cell) {
		return this.shade(cell) < 0 ? "no value" : `${this.rows[cell.row].values[cell.column]} ${this.word}`;
	}

	tipAt(event) {
		const cell = this.cellAt(event);
		return cell ? `${this.title(cell)}\n${this.value(cell)}` : "";
	}

	describe(cell) {
		const detail = document.getElementById("details").content.children[this.rows[cell.row].details[cell.column] - 1];
		if (detail)
			return [...detail.cloneNode(true).children];
		const [head, zoom] = [element("p", `: ${this.value(cell)}`), element("p", "To zoom in: ")];
		head.prepend(element("b", this.title(cell)));
		zoom.append(element("code", `${this.columns[cell.column].dataset.flags} -C ${this.rows[cell.row].cpus}`));
		return this.shade(cell) < 0 ? [head, zoom] : [head, element("p", "The page has room for the tasks of its highest cells only."), zoom];
	}

	pick(cell) {
		if (!cell)
			return;
		const { left, right } = this.columns[cell.column].dataset;
		this.picked = cell;
		Object.assign(this.cursor.style, {
			left: `${100 * left / this.units}%`, width: `${100 * (right - left) / this.units}%`,
			top: `${this.rows[cell.row].top}px`, height: `${this.rows[cell.row].height}px`,
		});
		this.cursor.hidden = false;
		this.panel.replaceChildren(button("Close", "close", () => this.close()), ...this.describe(cell));
		this.panel.classList.add("picked");
		this.cursor.scrollIntoView({ block: "nearest" });
	}

	close() {
		this.cursor.hidden = true;
		this.panel.replaceChildren();
		this.panel.classList.remove("picked");
		this.plot.focus({ preventScroll: true });
	}

	// The cell so many places from the picked one, in the order of their values.
	ranked(by) {
		const number = cell => Number(this.rows[cell.row].values[cell.column].replace(/^~?<.*|[^\d.]/g, ""));
		this.ranking ??= this.rows.flatMap(({ isOverview }, row) => isOverview ? [] : this.columns.map((_, column) => ({ row, column })))
			.map(cell => ({ ...cell, shade: this.shade(cell), number: number(cell) })).sort((a, b) => b.shade - a.shade || b.number - a.number);
		const place = this.picked ? this.ranking.findIndex(cell => cell.row === this.picked.row && cell.column === this.picked.column) + by : 0;
		return this.ranking[Math.max(Math.min(place, this.ranking.length - 1), 0)];
	}

	// The first key goes to the highest cell.
	press(event) {
		const PAGE = 16, clamp = (index, list) => Math.max(Math.min(index, list.length - 1), 0);
		const move = {
			ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1], PageUp: [-PAGE, 0], PageDown: [PAGE, 0],
			Home: [0, -Infinity], End: [0, Infinity], Enter: [0, 0], " ": [0, 0],
		}[event.key], rank = { n: 1, N: -1 }[event.key];
		if (event.altKey || event.ctrlKey || event.metaKey || !(move || rank || event.key === "Escape"))
			return;
		event.preventDefault();
		if (event.key === "Escape")
			this.close();
		else if (rank || !this.picked)
			this.pick(this.ranked(rank));
		else
			this.pick({ row: clamp(this.picked.row + move[0], this.rows), column: clamp(this.picked.column + move[1], this.columns) });
	}
}

for (const root of document.querySelectorAll(".heat"))
	heatMaps.set(root.querySelector(".plot"), new HeatMap(root));

const theme = button("Light or dark", "", () => {
	const root = document.documentElement;
	root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});
document.querySelector("header").append(Object.assign(theme, { id: "theme" }));
