// Places boxes in columns, from the change on the left to its farthest effects on the right.

import { graphlib, layout } from "@dagrejs/dagre";
import type { Box } from "./model";

export const boxWidth = 210;
export const boxHeight = 42;

export interface Point {
  x: number;
  y: number;
}

export interface Placement {
  width: number;
  height: number;
  /** The top left corner of a box. */
  corner: (box: Box) => Point;
}

/** Only the arrows from parents shape the layout: they form a forest, which has no crossings. */
export function place(boxes: Box[]): Placement {
  const graph = new graphlib.Graph<object, object, object>();
  const size = { rankdir: "LR", align: "UL", nodesep: 8, ranksep: 48, marginx: 4, marginy: 4, width: 0, height: 0 };
  graph.setGraph(size);
  const nodes = new Map(boxes.map((box) => [box, { width: boxWidth, height: boxHeight, x: 0, y: 0 }]));
  for (const [box, node] of nodes) graph.setNode(box.key, node);
  // The library stacks siblings from the last added to the first. Tests go at the bottom.
  const isTest = (box: Box): number => Number(box.members[0].role === "test");
  for (const box of boxes.toSorted((a, b) => isTest(a) - isTest(b)).reverse()) {
    if (box.parent) graph.setEdge(box.parent.key, box.key, {});
  }
  layout(graph as Parameters<typeof layout>[0]);
  return {
    width: size.width,
    height: size.height,
    corner: (box) => {
      const { x, y } = nodes.get(box) ?? { x: 0, y: 0 };
      return { x: x - boxWidth / 2, y: y - boxHeight / 2 };
    },
  };
}

/** An SVG path from the right side of one box to the left side of another. Siblings share its upright part. */
export function connector(from: Point, to: Point): string {
  const [x1, y1] = [from.x + boxWidth, from.y + boxHeight / 2];
  const [x2, y2] = [to.x, to.y + boxHeight / 2];
  const bend = Math.max(-8, Math.min(8, y2 - y1));
  return `M${x1},${y1} h20 V${y2 - bend} q0,${bend} 8,${bend} H${x2} m-5,-3 l5,3 l-5,3`;
}
