import type { Step } from '../core/types';

export interface Write {
  id: number;
  job: string;
  step: number;
  name: string;
  mode: string;
  target?: string;
  filters?: string[];
  joins?: string[];
  groups?: string[];
  unknown?: string;
}
export interface ColumnMap {
  column?: string;
  sources: string[];
  write: number;
  expression?: string;
  via?: string[];
  lookups?: string[];
  unknown?: string;
  decides_rows?: boolean;
}
export interface TracedRun {
  job: string;
  date: string;
  attempt?: number;
  outcome: string;
  steps: Step[];
  delivery?: { source: string; folder: string; received: string; files: { name: string; bytes: number }[] } | null;
}
export interface Trace {
  column: string;
  direction: 'upstream' | 'downstream';
  date?: string;
  description?: string;
  maps: ColumnMap[];
  writes: Write[];
  ends: { column: string; kind: string; field?: number }[];
  runs?: TracedRun[];
  unknown_jobs: { job: string; reason: string }[];
  truncated: boolean;
}

export interface LineageAnswers {
  lineage: Trace;
  catalog: { name: string; kind: string; type: string; description: string }[];
  mapping: { html?: string; xlsx?: string };
  'console maps': (Write & { reads: string[]; maps: ColumnMap[] })[];
}
