// Sorting, folding, hover values and the theme. The page is whole without this, and it computes no value.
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

function sortBy(table, head, nodes) {
	const sign = head.getAttribute("aria-sort") === "descending" ? 1 : -1;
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
	for (const head of table.tHead.rows[0].cells)
		head.replaceChildren(button(head.textContent, "", () => sortBy(table, head, nodes)));
	addFolds(nodes, table.rows.length > 50);
}

// A shape's title moves to where the browser does not show it too. A heat map's cell adds its row and its column.
const tip = document.body.appendChild(Object.assign(document.createElement("div"), { id: "tip", hidden: true }));
document.addEventListener("pointermove", event => {
	const shape = event.target, title = shape instanceof SVGElement && shape.querySelector(":scope > title");
	if (title) {
		shape.dataset.tip = title.textContent;
		title.remove();
	}
	tip.hidden = !(shape.dataset && shape.dataset.tip);
	if (tip.hidden)
		return;
	const column = shape.parentNode.dataset.row && shape.closest(".cells").querySelector(`[data-column="${shape.getAttribute("x")}"]`);
	tip.textContent = (column ? `${shape.parentNode.dataset.row}, ${column.textContent}\n` : "") + shape.dataset.tip;
	tip.style.left = `${Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 20)}px`;
	tip.style.top = `${event.clientY + 16}px`;
});

const theme = button("Light or dark", "", () => {
	const root = document.documentElement;
	root.dataset.theme = getComputedStyle(root).colorScheme === "dark" ? "light" : "dark";
});
document.querySelector("header").append(Object.assign(theme, { id: "theme" }));
