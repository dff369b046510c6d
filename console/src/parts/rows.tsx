// Long lists: only the rows near the visible ones are asked for and drawn.

import type { ComponentChildren, TargetedEvent } from 'preact';
import { useState } from 'preact/hooks';
import type { Page } from '../core/types';

const STRIDE = 25;

export interface Paging {
  args: { offset: number; limit: number };
  rowHeight: number;
  onScroll: (event: TargetedEvent<HTMLElement>) => void;
}

export function usePaging(rowHeight: number): Paging {
  const [offset, setOffset] = useState(0);
  const limit = Math.min(500, (Math.ceil(innerHeight / rowHeight / STRIDE) + 2) * STRIDE);
  return {
    args: { offset, limit },
    rowHeight,
    onScroll: (event) =>
      setOffset(Math.max(0, Math.round(event.currentTarget.scrollTop / rowHeight / STRIDE) - 1) * STRIDE),
  };
}

export function Rows({ paging, page, children }: { paging: Paging; page: Page<unknown>; children: ComponentChildren }) {
  return (
    <div
      class="rows"
      style={{
        height: page.total * paging.rowHeight,
        paddingTop: page.offset * paging.rowHeight,
        '--row': `${paging.rowHeight}px`,
      }}
    >
      {children}
    </div>
  );
}
