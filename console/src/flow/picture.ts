// What the step "flow" reports of itself: a flow, or a Kettle job, whose entries may hold flows and jobs in turn.

export interface FlowStep {
  name: string;
  kind: string;
  state: 'waiting' | 'running' | 'done' | 'failed';
  in?: number;
  out?: number;
  rejected?: number;
  seconds?: number;
  counts?: Record<string, number>;
  error?: string;
  runs?: number;
  result?: boolean;
  inner?: Picture;
}

export interface FlowHop {
  from: string;
  to: string;
  kind: 'rows' | 'errors' | 'side' | 'after' | 'true' | 'false';
  output?: string;
}

export interface Picture {
  name: string;
  seconds?: number;
  job?: boolean;
  steps: FlowStep[];
  hops: FlowHop[];
}

// Any plugin may report a detail of its own.
export function isPicture(detail: unknown): detail is Picture {
  const { steps, hops } = (detail ?? {}) as Partial<Picture>;
  return Array.isArray(steps) && Array.isArray(hops);
}

// The picture, then those that `path` leads into, for as far as they are there.
export function nested(picture: Picture, path: string[]): Picture[] {
  const inner = picture.steps.find((step) => step.name === path[0])?.inner;
  return inner ? [picture, ...nested(inner, path.slice(1))] : [picture];
}
