// The commands that the console calls, and what each answers. Times in text are in the home's zone.

// In the order of the digits in the grid's cells.
import type { LineageAnswers } from '../lineage/types';

export const LOOKS = [
  'none',
  'skipped',
  'done',
  'stale',
  'expected',
  'waiting',
  'running',
  'held',
  'missing',
  'failed',
] as const;
export type Look = (typeof LOOKS)[number];
export type Counts = Record<Exclude<Look, 'none'>, number>;
export type Role = 'viewer' | 'operator' | 'admin';
export type Kind = 'job' | 'calendar' | 'system';

export interface Session {
  name: string;
  role: Role;
  systems: string[];
  version: string;
}
export interface Run {
  job: string;
  date: string;
  look: Look;
}
export interface Shortlist<Item> {
  total: number;
  items: Item[];
}
export interface Page<Row> {
  total: number;
  offset: number;
  rows: Row[];
}

export interface Health {
  now: string;
  daemons: Record<string, boolean>;
  open_events: number;
  set_aside: number;
}

export interface Cause extends Run {
  message: string;
  sources?: string[];
  expected_by?: string;
  holds_up?: number;
  threatens?: string;
}
export type Outlook = 'met' | 'on_track' | 'ended_late' | 'blocked' | 'at_risk' | 'missed';
export interface Deadline extends Run {
  outlook: Outlook;
  deadline: string;
  finish?: string;
  slack?: number;
}
export interface Overview {
  date: string;
  today: string;
  jobs: number;
  slots: number;
  counts: Counts;
  finish?: string;
  finish_in?: number;
  untimed: number;
  blocked: boolean;
  systems: { name: string; counts: Counts }[];
  other_dates: Shortlist<{ date: string; failed: number }>;
  obstacles: Shortlist<Cause>;
  awaited: Shortlist<Cause>;
  deadlines: Shortlist<Deadline>;
  running: Shortlist<Run & { elapsed: number; typical: number }>;
}

export interface GridRow {
  name: string;
  cells: string;
  members?: number;
  open?: boolean;
  forced?: number[];
}
export interface Grid extends Page<GridRow> {
  date: string;
  first: string;
  jobs: number;
  tallies: number[][];
}

export interface Link {
  label: string;
  met: boolean;
  dates?: number;
  dates_done?: number;
}
export interface GraphNode extends Run {
  virtual: boolean;
  millis?: number;
  more_above: number;
  more_below: number;
}
export interface Graph {
  date: string;
  job?: string;
  full?: boolean;
  nodes: GraphNode[];
  links: (Link & { from: string; to: string; blocking: boolean })[];
}

export interface Bar extends Run {
  waiting: number;
  queued: number;
  start: number;
  finish: number;
  start_text: string;
  finish_text: string;
  critical: boolean;
  failure?: { start: number; finish: number };
  deadline?: number;
}
export interface Moment {
  at: number;
  text: string;
}
export interface Timeline extends Page<Bar> {
  date: string;
  now: number;
  last?: Bar;
  first_unfinished: number;
  axis?: { from: number; to: number; step: number; ticks: Moment[]; deadlines: Moment[] };
}

export interface Step {
  number: number;
  name: string;
  outcome: string;
  millis: number;
  message?: string;
  counts?: Record<string, number>;
  warnings?: string[];
  rejects?: string;
  detail?: unknown;
}
export interface Attempt {
  date: string;
  attempt: number;
  outcome: string;
  message: string | null;
  started: string;
  millis: number | null;
  version: number;
  log: string;
  steps: Step[];
}
export interface ChainStep {
  system: string;
  job: string;
  date: string;
  kind: string;
  text: string;
}
export interface RunState extends Run {
  why: { more: number; reasons: { text: string; chain: ChainStep[] }[] };
  closed_gates: string[];
  upstreams: Shortlist<Run & Link>;
  typical: number;
  hold?: string;
  deadline?: string;
  predicted?: string;
  origin?: string;
  forced?: boolean;
  message?: string;
  elapsed?: number;
  steps_so_far?: Step[];
  step_now?: { number?: number; name?: string; rows?: number; fraction?: number; detail?: unknown };
}
export interface LogPiece {
  file: string;
  size: number;
  offset: number;
  next: number;
  text: string;
}
export interface Reject {
  file: string;
  line: number;
  column: string;
  reason: string;
  record: string;
  text?: string;
}

interface OfJob {
  system: string | null;
  job: string | null;
  date: string | null;
}
export interface Delivery extends OfJob {
  id: number;
  source: string;
  control: string;
  received: string;
  set_aside: string | null;
  reason: string;
  folder: string | null;
  files: { name: string; bytes: number | null; records: number | null }[];
}
export interface Event extends OfJob {
  id: number;
  at: string;
  kind: string;
  severity: string;
  message: string;
  acknowledged: string | null;
  acknowledged_by: string | null;
}
export interface AuditEntry {
  id: number;
  at: string;
  actor: string;
  via: string;
  command: string;
  arguments: Record<string, unknown>;
}

// What an operator's action does, or with dry_run would do.
export interface Plan {
  runs?: { system: string; job: string; date: string; action: string }[];
  jobs?: string[];
  notes?: string[];
  job?: string;
  date?: string;
  action?: string;
}

export interface Named {
  kind: Kind;
  name: string;
  description: string | null;
  version: number;
  edited: number;
  hold: string | null;
}
export interface Revision {
  version: number;
  at: string;
  author: string;
  note: string;
}
export interface Definition extends Revision {
  text: string;
  attachments: Record<string, string>;
  edited: boolean;
  history: Revision[];
}
export interface Edit {
  version: number;
  text: string;
  changes: unknown[];
  restarted?: string[];
}
export interface Script {
  name: string;
  text: string;
  encoding: string;
  digest: string;
}

export type ActionCommand = 'run' | 'rerun' | 'backfill' | 'kill' | 'hold' | 'release' | 'skip' | 'mark' | 'accept';

export interface Answers extends Record<ActionCommand, Plan>, LineageAnswers {
  'console health': Health;
  'console overview': Overview;
  'console grid': Grid;
  'console graph': Graph;
  'console timeline': Timeline;
  'console run': RunState;
  'console rejects': { rows: Reject[]; next: number; size: number };
  'console find': { found?: number; next: number; size: number };
  'console names': Page<Named>;
  'console definition': Definition;
  'console edit': Edit;
  history: Attempt[];
  'log read': LogPiece;
  deliveries: Delivery[];
  arriving: { control: string; source: string; date: string; reason: string }[];
  events: Event[];
  ack: { acknowledged: number };
  audit: AuditEntry[];
  'script list': { name: string; bytes: number }[];
  'script get': Script;
  'script put': { digest: string };
}
