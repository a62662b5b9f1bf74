import ForceGraph from "force-graph";
import { useEffect, useRef, useState } from "react";
import { counted } from "@/kit";
import type { Graph } from "./graph";
import { type Dot, type Line, NAMES_FROM, painter } from "./painting";

const TICKS = 90;
/** A larger graph settles in sight, a tick a frame, so that the window stays live. */
const MOST_SETTLED_AT_ONCE = 200;
/** So few tables are more use with their names than all in sight. */
const MOST_ALWAYS_NAMED = 25;
const DASHED = [4, 3];

interface CanvasProps {
  graph: Graph;
  focus: number | undefined;
  onFocus: (table: number) => void;
}

export function Canvas({ graph, focus, onFocus }: CanvasProps) {
  const element = useRef<HTMLDivElement>(null);
  const [map, setMap] = useState<ForceGraph<Dot, Line>>();
  const shape = useRef("");

  useEffect(() => {
    const host = element.current;
    if (!host) return;
    // The library shows a label as HTML, so it gets none.
    const map = new ForceGraph<Dot, Line>(host)
      .nodeLabel(() => "")
      .linkLabel(() => "")
      .linkCanvasObjectMode(() => "after")
      .linkLineDash(({ join }) => (join?.origin === "inferred" ? DASHED : null))
      .linkCurvature(({ from, to }) => (from === to ? 0.6 : 0))
      .d3AlphaDecay(0.05)
      .maxZoom(3);
    map.d3Force("charge")?.strength(-700).theta(1.2).distanceMax(900);
    map.d3Force("link")?.distance(150);
    const size = new ResizeObserver(() => map.width(host.clientWidth).height(host.clientHeight));
    size.observe(host);
    // The map is a function, which React would call.
    setMap(() => map.width(host.clientWidth).height(host.clientHeight));
    return () => {
      size.disconnect();
      map._destructor();
    };
  }, []);

  useEffect(() => {
    const host = element.current;
    if (!map || !host) return;
    function paint(host: HTMLElement) {
      const { dot, target, lineColour, cardinality } = painter(host, focus);
      map
        ?.nodeCanvasObject(dot)
        .nodePointerAreaPaint(target)
        .linkColor(lineColour)
        .linkCanvasObject(cardinality);
    }
    paint(host);
    map.onNodeClick(({ table }) => table && onFocus(table.id));
    const [dark, repaint] = [matchMedia("(prefers-color-scheme: dark)"), () => paint(host)];
    dark.addEventListener("change", repaint);
    return () => dark.removeEventListener("change", repaint);
  }, [map, focus, onFocus]);

  useEffect(() => {
    if (!map) return;
    // When only states have changed, all stays where it is.
    const now = graph.nodes.map(({ id }) => id).join();
    const isNew = shape.current !== now;
    shape.current = now;
    const places = new Map(isNew ? [] : map.graphData().nodes.map(({ id, x, y }) => [id, { x, y }]));
    const [atOnce, ticks] = [graph.nodes.length <= MOST_SETTLED_AT_ONCE, isNew ? TICKS : 0];
    function fit() {
      if (!map || !isNew) return;
      map.zoomToFit(0, atOnce ? 80 : 20);
      const least = graph.nodes.length <= MOST_ALWAYS_NAMED ? NAMES_FROM : 0;
      map.zoom(Math.max(Math.min(map.zoom(), 1.2), least));
    }
    map
      .warmupTicks(atOnce ? ticks : 0)
      .cooldownTicks(atOnce ? 0 : ticks)
      .onEngineTick(fit)
      .onEngineStop(fit)
      .graphData({
        nodes: graph.nodes.map((node) => ({ ...node, ...places.get(node.id) })),
        links: graph.edges.map((edge) => ({ ...edge, source: edge.from, target: edge.to })),
      });
  }, [map, graph]);

  const tables = graph.nodes.filter(({ table }) => table).length;
  const joins = graph.edges.filter(({ join }) => join).length;
  const label = `Map of ${counted(tables, "table")} and ${counted(joins, "join")}`;
  return <div ref={element} className="map-canvas" role="img" aria-label={label} />;
}
