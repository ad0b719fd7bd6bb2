// Places boxes: in columns from the change on the left to its farthest effects, or as an outline where there is no room for that.

import { graphlib, layout } from "@dagrejs/dagre";
import type { Box } from "./model";

export interface Size {
  width: number;
  height: number;
}

export interface Frame extends Size {
  x: number;
  y: number;
}

export interface Placement extends Size {
  frames: Map<Box, Frame>;
  /** An SVG path from one box to another. */
  arrow: (from: Frame, to: Frame, fromParent: boolean) => string;
}

const margin = 4;
const gap = 8;
const columnGap = 48;
const indent = 20;
/** An outline indents this many levels. Deeper boxes stand below one another, so that they keep room for their names. */
const deepestIndent = 5;

/** The width that an outline takes beside its deepest box. */
export const outlineRoom = deepestIndent * indent + 2 * margin + indent;

/** Only the arrows from parents shape the layout: they form a forest, which has no crossings. The first box is at the top. */
export function inColumns(sizes: Map<Box, Size>): Placement {
  const graph = new graphlib.Graph<object, object, object>();
  const whole = { rankdir: "LR", align: "UL", nodesep: gap, ranksep: columnGap, marginy: margin, width: 0, height: 0 };
  graph.setGraph(whole);
  const widest = new Map<number, number>();
  for (const [box, { width }] of sizes) widest.set(level(box), Math.max(width, widest.get(level(box)) ?? 0));
  const nodes = new Map([...sizes].map(([box, { height }]) => [box, { width: widest.get(level(box)) ?? 0, height, x: 0, y: 0 }]));
  // An unseen root keeps the changed boxes in one column, and in their order.
  graph.setNode("root", { width: 0, height: 0 });
  for (const [box, node] of nodes) graph.setNode(box.key, node);
  // The library stacks siblings from the last added to the first.
  for (const box of testsLast([...sizes.keys()]).reverse()) graph.setEdge(box.parent?.key ?? "root", box.key, {});
  layout(graph as Parameters<typeof layout>[0]);
  const frames = new Map<Box, Frame>();
  for (const [box, { x, y, width, height }] of nodes) {
    frames.set(box, { x: x - width / 2 - columnGap + margin, y: y - height / 2, width, height });
  }
  return { width: whole.width - columnGap + 2 * margin + indent, height: whole.height, frames, arrow: columnArrow };
}

/** Each box gets a row, indented under its parent. */
export function asOutline(sizes: Map<Box, Size>, width: number): Placement {
  const children = new Map<Box | undefined, Box[]>();
  for (const box of testsLast([...sizes.keys()])) children.set(box.parent, [...(children.get(box.parent) ?? []), box]);
  const frames = new Map<Box, Frame>();
  let y = margin;
  const visit = (box: Box): void => {
    const x = margin + indent * Math.min(level(box), deepestIndent);
    const height = sizes.get(box)?.height ?? 0;
    frames.set(box, { x, y, width: width - x - indent, height });
    y += height + gap;
    children.get(box)?.forEach(visit);
  };
  children.get(undefined)?.forEach(visit);
  return { width, height: y, frames, arrow: outlineArrow };
}

function level(box: Box): number {
  return box.parent ? level(box.parent) + 1 : 0;
}

function testsLast(boxes: Box[]): Box[] {
  const isTest = (box: Box): number => Number(box.members[0].role === "test");
  return boxes.toSorted((a, b) => isTest(a) - isTest(b));
}

const middle = ({ y, height }: Frame): number => y + height / 2;
const right = ({ x, width }: Frame): number => x + width;
const head = "m-5,-3 l5,3 l-5,3";

/** From the right side of one box to the left side of another. Siblings share its upright part. */
function columnArrow(from: Frame, to: Frame, fromParent: boolean): string {
  if (to.x <= from.x) return aroundTheRight(from, to);
  const bend = Math.max(-8, Math.min(8, middle(to) - middle(from)));
  const upright = fromParent ? 16 : 28;
  return `M${right(from)},${middle(from)} h${upright} V${middle(to) - bend} q0,${bend} 8,${bend} H${to.x} ${head}`;
}

function outlineArrow(from: Frame, to: Frame, fromParent: boolean): string {
  if (!fromParent) return aroundTheRight(from, to);
  if (to.x === from.x) return `M${from.x},${middle(from)} h-10 V${middle(to)} h10 ${head}`;
  return `M${from.x + 8},${from.y + from.height} V${middle(to)} H${to.x} ${head}`;
}

function aroundTheRight(from: Frame, to: Frame): string {
  const side = Math.max(right(from), right(to)) + 10;
  return `M${right(from)},${middle(from)} H${side} V${middle(to) + 6} H${right(to)} m5,-3 l-5,3 l5,3`;
}
