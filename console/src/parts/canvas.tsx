import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { t } from '../core/language';

// Smaller than this, names cannot be read; the rest is reached by dragging.
const SMALLEST_FIT = 0.55;

export interface Point {
  x: number;
  y: number;
}
export interface Size {
  width: number;
  height: number;
}
// Its point is its middle.
export type Box = Point & Size;

// From the middle of one box's side to the other's, through the layout's waypoints, in S-curves along the flow.
export function curve(from: Box, through: Point[], to: Box, across: boolean): string {
  const sign = Math.sign(across ? to.x - from.x : to.y - from.y);
  const side = (box: Box, way: number) =>
    across ? { x: box.x + (way * box.width) / 2, y: box.y } : { x: box.x, y: box.y + (way * box.height) / 2 };
  let last = side(from, sign);
  let path = `M${last.x} ${last.y}`;
  for (const next of [...(through.length > 1 ? through : []), side(to, -sign)]) {
    const middle = { x: (last.x + next.x) / 2, y: (last.y + next.y) / 2 };
    path += across ? `C${middle.x} ${last.y} ${middle.x} ${next.y}` : `C${last.x} ${middle.y} ${next.x} ${middle.y}`;
    path += ` ${next.x} ${next.y}`;
    last = next;
  }
  return path;
}

export function placed(box: Box) {
  return { width: box.width, height: box.height, left: box.x - box.width / 2, top: box.y - box.height / 2 };
}

interface Props {
  layout: Size;
  direction: string;
  // When it changes, the chosen node, or else the centre, is brought into view.
  focus: string;
  links: { path: string; class: string }[];
  children: ComponentChildren;
}

// A drawing that fits its frame, and can be zoomed and dragged.
export function Canvas({ layout, direction, focus, links, children }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const [zoom, setZoom] = useState(1);
  const fit = (least: number) => {
    const { offsetWidth = 1, offsetHeight = 1 } = frame.current ?? {};
    setZoom(Math.max(least, Math.min(1.2, (offsetWidth - 2) / layout.width, (offsetHeight - 2) / layout.height)));
  };
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() => fit(SMALLEST_FIT));
    if (frame.current) observer.observe(frame.current, { box: 'border-box' });
    return () => observer.disconnect();
  }, [layout]);
  useLayoutEffect(() => {
    (frame.current?.querySelector('.chosen') ?? frame.current?.querySelector('.centre'))?.scrollIntoView({
      block: 'center',
      inline: 'center',
    });
  }, [zoom, direction, focus]);
  return (
    <div class="canvas card">
      <div
        class="frame"
        ref={frame}
        onPointerMove={(event) => {
          if (event.buttons === 1) event.currentTarget.scrollBy(-event.movementX, -event.movementY);
        }}
      >
        <div class="extent" style={{ width: layout.width * zoom, height: layout.height * zoom }}>
          <div
            class={`drawing ${direction}`}
            style={{ width: layout.width, height: layout.height, transform: `scale(${zoom})` }}
          >
            <svg width={layout.width} height={layout.height} aria-hidden="true">
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="8"
                markerHeight="8"
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0 0L8 4L0 8z" />
              </marker>
              {links.map((link, i) => (
                <path key={i} class={link.class} marker-end="url(#arrow)" d={link.path} />
              ))}
            </svg>
            {children}
          </div>
        </div>
      </div>
      <div class="zoom">
        <button aria-label={t('Zoom out')} onClick={() => setZoom(Math.max(0.1, zoom / 1.25))}>
          −
        </button>
        <button aria-label={t('Zoom in')} onClick={() => setZoom(Math.min(2, zoom * 1.25))}>
          +
        </button>
        <button onClick={() => fit(0)}>{t('Fit')}</button>
      </div>
    </div>
  );
}
