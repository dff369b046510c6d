// All that a view shows is in the address, as #/view?name=value, so that any state can be shared as a link.

import { Signal, useSignal } from './signal';

export type Params = Record<string, string | undefined>;
export interface Route {
  view: string;
  params: Params;
}

function parse(): Route {
  const [path = '', query = ''] = location.hash.replace(/^#\/?/, '').split('?');
  return { view: path || 'overview', params: Object.fromEntries(new URLSearchParams(query)) };
}

export const route = new Signal(parse());
addEventListener('hashchange', () => route.set(parse()));

export function useParams(): Params {
  return useSignal(route).params;
}

function address(view: string, params: Params): string {
  const query = new URLSearchParams(
    Object.entries(params).filter((entry): entry is [string, string] => Boolean(entry[1])),
  ).toString();
  return `#/${view}${query && '?'}${query}`;
}

// Another view, on the same business date.
export function viewLink(view: string, params: Params = {}): string {
  return address(view, { date: route.value.params.date, ...params });
}

// This view, with some parameters changed.
export function changedLink(params: Params): string {
  return address(route.value.view, { ...route.value.params, ...params });
}

// This view, with a run open beside it.
export function runLink(job: string, date: string): string {
  return changedLink({ run: job, on: date, attempt: undefined, tab: undefined });
}

export function closeRunLink(): string {
  return changedLink({ run: undefined, on: undefined, attempt: undefined, tab: undefined, wide: undefined });
}

export function go(link: string): void {
  location.hash = link;
}

// For changes too small for the Back button.
export function replace(link: string): void {
  history.replaceState(null, '', link);
  route.set(parse());
}

// A list in one parameter.
export function listOf(param: string | undefined): string[] {
  return param ? param.split(',') : [];
}
