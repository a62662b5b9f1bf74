import type { LinkObject, NodeObject } from "force-graph";
import { tableLook } from "@/features/database/columns";
import type { Tone } from "@/kit";
import { ends, type MapEdge, type MapNode } from "./graph";

export type Dot = MapNode & NodeObject;
export type Line = MapEdge & LinkObject<Dot>;

/** Below this zoom, names would cover each other. */
export const NAMES_FROM = 0.75;
const LONGEST_NAME = 32;
const HEIGHT = 22;

const tokens: Record<Tone, string> = {
  neutral: "text-muted",
  good: "bar",
  accent: "accent",
  warning: "warning",
  danger: "danger",
};

/** Draws in the page's colours, at a size that does not change with the zoom. */
export function painter(element: HTMLElement, focus: number | undefined) {
  const style = getComputedStyle(element);
  const known = new Map<string, string>();
  function token(name: string): string {
    const value = known.get(name) ?? style.getPropertyValue(`--${name}`);
    known.set(name, value);
    return value;
  }

  /** A state other than Analyzed is said in words too. */
  function caption({ label, table }: Dot): string {
    const name = label.length > LONGEST_NAME ? `${label.slice(0, LONGEST_NAME - 1)}…` : label;
    const look = table && tableLook(table);
    return !look ? `Term: ${name}` : look.tone === "good" ? name : `${name} · ${look.label}`;
  }

  function outline(dot: Dot, pen: CanvasRenderingContext2D, zoom: number) {
    const { x = 0, y = 0 } = dot;
    pen.beginPath();
    if (zoom < NAMES_FROM) return pen.rect(x - 2.5 / zoom, y - 2.5 / zoom, 5 / zoom, 5 / zoom);
    pen.font = `${12 / zoom}px ${token("font")}`;
    const [width, height] = [pen.measureText(caption(dot)).width + 16 / zoom, HEIGHT / zoom];
    pen.roundRect(x - width / 2, y - height / 2, width, height, (dot.table ? 4 : HEIGHT / 2) / zoom);
  }

  function write(text: string, x: number, y: number, colour: string, pen: CanvasRenderingContext2D) {
    Object.assign(pen, { textAlign: "center", textBaseline: "middle", fillStyle: token(colour) });
    pen.fillText(text, x, y);
  }

  return {
    lineColour: ({ join }: Line) => token(join ? "line-strong" : "danger"),

    dot(dot: Dot, pen: CanvasRenderingContext2D, zoom: number) {
      const tone = dot.table ? tableLook(dot.table).tone : "danger";
      outline(dot, pen, zoom);
      pen.fillStyle = token(zoom < NAMES_FROM ? tokens[tone] : dot.id === focus ? "accent-soft" : "surface");
      pen.fill();
      if (zoom < NAMES_FROM) return;
      Object.assign(pen, { strokeStyle: token(tokens[tone]), lineWidth: (dot.id === focus ? 2 : 1) / zoom });
      pen.stroke();
      write(caption(dot), dot.x ?? 0, dot.y ?? 0, tone === "good" ? "text" : tokens[tone], pen);
    },

    target(dot: Dot, colour: string, pen: CanvasRenderingContext2D, zoom: number) {
      outline(dot, pen, zoom);
      pen.fillStyle = colour;
      pen.fill();
    },

    cardinality({ join, source, target }: Line, pen: CanvasRenderingContext2D, zoom: number) {
      const cardinality = join?.join.cardinality;
      if (zoom < NAMES_FROM || !cardinality || source === target) return;
      if (typeof source !== "object" || typeof target !== "object") return;
      const [x, y] = [source.x ?? 0, source.y ?? 0];
      const [across, down] = [(target.x ?? 0) - x, (target.y ?? 0) - y];
      pen.font = `600 ${11 / zoom}px ${token("font")}`;
      ends[cardinality].forEach((mark, end) => {
        const along = 0.5 + ((end ? 1 : -1) * 12) / zoom / Math.hypot(across, down);
        write(mark, x + across * along, y + down * along, "text-muted", pen);
      });
    },
  };
}
