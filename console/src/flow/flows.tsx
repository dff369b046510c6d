// The flows of an attempt's steps.

import type { RunState, Step } from '../core/types';
import { lazy } from '../parts/lazy';
import './flow.css';
import { isPicture, type Picture } from './picture';

const FlowDrawing = lazy(async () => (await import('./drawing')).FlowDrawing);

interface Drawn {
  number: number | undefined;
  picture: Picture;
  live: boolean;
}

// The newest comes first.
export function flowsOf(steps: Step[], now: RunState['step_now']): Drawn[] {
  const all = [...steps, ...(now && !steps.some((step) => step.number === now.number) ? [now] : [])];
  return all
    .flatMap((step) =>
      isPicture(step.detail) ? [{ number: step.number, picture: step.detail, live: step === now }] : [],
    )
    .reverse();
}

export function Flows({ flows, across }: { flows: Drawn[]; across: boolean }) {
  return (
    <>
      {flows.map(({ number, picture, live }) => (
        <FlowDrawing key={number} picture={picture} live={live} across={across} />
      ))}
    </>
  );
}
