// Draws a blast radius, for the VS Code extension and the HTML report alike. Boxes are ordinary
// buttons, so keyboards, screen readers and find-in-page work, and names only ever become text nodes.

import { boxHeight, boxWidth, connector, place } from "./layout";
import { type Box, boxes, fileKey, initialFolds, type Member, members, type Picture, type Role } from "./model";
import styles from "./picture.css";

export type { CodeSymbol, Picture, Radius } from "./model";

type OnOpen = (file: string, line: number) => void;

const legend: [Role, string][] = [
  ["changed", "changed"],
  ["gap", "impacted, untested"],
  ["impacted", "impacted"],
  ["test", "in tests"],
];

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

/** Replaces the element's content with the picture. onOpen is called when a box is clicked. */
export function draw(element: HTMLElement, picture: Picture, onOpen?: OnOpen): void {
  if (!document.adoptedStyleSheets.includes(sheet)) document.adoptedStyleSheets.push(sheet);
  element.replaceChildren(new Drawing(picture, onOpen).root);
}

class Drawing {
  readonly root = create("div", "knockon-picture");
  private readonly canvas = create("div", "canvas");
  private readonly viewport = create("div", "viewport", this.canvas);
  private readonly all: Member[];
  private readonly perFile = new Map<string, number>();
  private folded: Set<string>;
  private zoom = 1;

  constructor(
    picture: Picture,
    private readonly onOpen?: OnOpen,
  ) {
    this.all = members(picture);
    this.folded = initialFolds(this.all);
    for (const member of this.all) this.perFile.set(fileKey(member), (this.perFile.get(fileKey(member)) ?? 0) + 1);
    if (this.all.length === 0) {
      this.root.append(create("p", "", "Nothing has changed."));
      return;
    }
    this.root.append(this.bar(picture.radius.truncated ?? false), this.viewport);
    this.render();
  }

  private bar(truncated: boolean): HTMLElement {
    const keys = legend.flatMap(([role, label]) => {
      const count = this.all.filter((member) => member.role === role).length;
      return count > 0 ? [create("span", `key ${role}`, `${count} ${label}`)] : [];
    });
    const refold = (folded: Set<string>): void => {
      this.folded = folded;
      this.render();
    };
    const tools = create(
      "span",
      "tools",
      button("", "Fold as at first", () => refold(initialFolds(this.all)), "Reset"),
      button("", "Show every symbol", () => refold(new Set()), "Unfold all"),
      button("", "Zoom out", () => this.setZoom(this.zoom / 1.25), "−"),
      button("", "Zoom in", () => this.setZoom(this.zoom * 1.25), "+"),
      button("", "Fit to width", () => this.setZoom(Math.min(1, this.viewport.clientWidth / parseFloat(this.canvas.style.width))), "Fit"),
    );
    return create("div", "bar", ...keys, truncated ? "Only the nearest are shown." : "", tools);
  }

  private setZoom(zoom: number): void {
    this.zoom = Math.min(2, Math.max(0.2, zoom));
    this.canvas.style.setProperty("zoom", String(this.zoom));
  }

  /** Lays everything out afresh, then moves the focus to the box that holds the given symbol. */
  private render(focus?: Member): void {
    const shown = boxes(this.all, this.folded);
    const { width, height, corner } = place(shown);
    const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    const arrow = (from: Box, to: Box, className: string): Element => {
      const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
      path.setAttribute("d", connector(corner(from), corner(to)));
      path.setAttribute("class", className);
      return path;
    };
    Object.assign(this.canvas.style, { width: `${width}px`, height: `${height}px` });
    this.canvas.replaceChildren(svg);

    // A box's trail is all that lies between it and the change. Parents come before their children.
    const trails = new Map<Box, Element[]>();
    for (const box of shown) {
      const element = this.canvas.appendChild(this.box(box));
      const { x, y } = corner(box);
      Object.assign(element.style, { left: `${x}px`, top: `${y}px`, width: `${boxWidth}px`, height: `${boxHeight}px` });
      const trail: Element[] = [element];
      if (box.parent) trail.push(arrow(box.parent, box, isGuess(box) ? "possible" : ""), ...(trails.get(box.parent) ?? []));
      trails.set(box, trail);
      const lit = [...trail, ...[...box.others].map((from) => arrow(from, box, "other"))];
      for (const [event, on] of Object.entries({ mouseenter: true, focusin: true, mouseleave: false, focusout: false })) {
        element.addEventListener(event, () => {
          for (const part of lit) {
            part.classList.toggle("lit", on);
            if (on && part instanceof SVGElement) svg.append(part); // Above the arrows that share its way.
          }
        });
      }
      if (focus && box.members.includes(focus)) element.querySelector("button")?.focus();
    }
  }

  private box(box: Box): HTMLElement {
    const [first] = box.members;
    const toggle = (key: string) => (): void => {
      if (!this.folded.delete(key)) this.folded.add(key);
      this.render(first);
    };
    const open = box.shape === "folder" ? toggle(box.key) : (): void => this.onOpen?.(first.file, first.line);
    const [name, detail] = caption(box);
    const role = legend.find(([candidate]) => box.members.some((member) => member.role === candidate))?.[0];
    const element = create(
      "div",
      `box ${role} ${box.shape === "symbol" ? "" : "folded"} ${isGuess(box) ? "possible" : ""}`,
      button("open", box.subject, open, create("span", "name", name), create("span", "detail", detail)),
    );
    if (box.shape !== "symbol") {
      element.append(button("fold", `Unfold ${box.subject}`, toggle(box.key), "+"));
    } else if ((this.perFile.get(fileKey(first)) ?? 0) > 1) {
      element.append(button("fold", `Fold ${first.file}`, toggle(fileKey(first)), "−"));
    }
    return element;
  }
}

function caption({ shape, subject, members: inside }: Box): [name: string, detail: string] {
  const [first] = inside;
  const base = first.file.slice(first.file.lastIndexOf("/") + 1);
  if (shape === "symbol") return [subject.slice(first.file.length + 2) || base, `${base}:${first.line}`];
  const gaps = inside.filter((member) => member.role === "gap").length;
  const noun = inside.every((member) => member.kind === "Test") ? "tests" : first.role === "test" ? "tests and helpers" : "symbols";
  const files = new Set(inside.map((member) => member.file)).size;
  const folder = subject === "./" ? `${files} top-level files` : subject;
  return [shape === "file" ? base : folder, `${inside.length} ${noun}${gaps > 0 ? `, ${gaps} untested` : ""}`];
}

function isGuess(box: Box): boolean {
  return box.members.every((member) => member.confidence === "possible");
}

function create(tag: string, className: string, ...children: (Node | string)[]): HTMLElement {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

function button(className: string, title: string, onClick: () => void, ...children: (Node | string)[]): HTMLElement {
  const element = create("button", className, ...children);
  element.title = title;
  element.addEventListener("click", onClick);
  return element;
}
