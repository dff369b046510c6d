import type { TargetedKeyboardEvent } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { addDays, datePart, daysBetween, isWeekend, number } from '../core/format';
import { t } from '../core/language';
import { useQuery } from '../core/query';
import { changedLink, go, listOf, replace, runLink, useParams } from '../core/route';
import { LOOKS, type Counts, type Grid, type GridRow } from '../core/types';
import { Empty, lookName, Mark, ParamBox, Pending, Progress, SHOWN_LOOKS, StateFilter, Tabs } from '../parts/basics';
import { DatePicker } from '../parts/date_picker';
import { Rows, usePaging } from '../parts/rows';
import { NoJobs } from './jobs';

const ROW_HEIGHT = 24;
const HEAD_HEIGHT = 80;
const MOVES: Record<string, [rows: number, columns: number] | undefined> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-20, 0],
  PageDown: [20, 0],
};

function Head({ grid, dates }: { grid: Grid; dates: string[] }) {
  return (
    <div class="row head" role="row" style={{ height: HEAD_HEIGHT }}>
      <span class="name quiet">{t('{n} {n:job|jobs}', { n: grid.jobs })}</span>
      {dates.map((date, column) => (
        <a
          key={date}
          role="columnheader"
          tabIndex={-1}
          title={date}
          class={isWeekend(date) ? 'weekend' : ''}
          aria-current={date === grid.date}
          href={changedLink({ date, to: dates.at(-1) })}
        >
          <small>
            {(date.endsWith('-01') || (column === 0 && date.slice(8) < '27')) && datePart(date, { month: 'short' })}
          </small>
          <Progress
            counts={Object.fromEntries(LOOKS.map((look, i) => [look, grid.tallies[column]?.[i] ?? 0])) as Counts}
          />
          {Number(date.slice(8))}
        </a>
      ))}
    </div>
  );
}

function Legend() {
  return (
    <div class="legend">
      {[...SHOWN_LOOKS, 'none' as const].map((look) => (
        <span key={look}>
          <Mark look={look} />
          {lookName(look)}
        </span>
      ))}
      <span>
        <i class="mark done forced" />
        {t('forced')}
      </span>
    </div>
  );
}

export function GridView() {
  const params = useParams();
  const paging = usePaging(ROW_HEIGHT);
  const toggled = listOf(params.toggled);
  const query = useQuery('console grid', {
    date: params.date,
    to: params.to,
    days: Number(params.days ?? 31),
    filter: params.filter,
    state: params.state,
    toggled,
    ...paging.args,
  });
  const [cursor, setCursor] = useState<{ row: number; column: number }>();
  const grid = query.data;
  // Where not all the dates fit, the newest are in sight.
  const sheet = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const shown = sheet.current?.querySelector('[aria-selected=true]');
    if (shown) shown.scrollIntoView({ block: 'nearest', inline: 'center' });
    else sheet.current?.scrollTo({ left: sheet.current.scrollWidth });
  }, [grid?.tallies.length, params.run === undefined]);
  if (grid?.jobs === 0 && query.current && !params.filter && !params.state) return <NoJobs />;
  const dates = grid?.tallies.map((_, column) => addDays(grid.first, column)) ?? [];
  const dateColumn = grid ? daysBetween(grid.first, grid.date) : 0;

  const open = (row: GridRow, column: number) => {
    if (row.members === undefined) go(runLink(row.name, dates[column] ?? ''));
    else
      replace(
        changedLink({
          toggled: (toggled.includes(row.name)
            ? toggled.filter((name) => name !== row.name)
            : [...toggled, row.name]
          ).join(','),
        }),
      );
  };
  const onKeyDown = (event: TargetedKeyboardEvent<HTMLElement>) => {
    if (!grid) return;
    const move = MOVES[event.key];
    const under = cursor && grid.rows[cursor.row - grid.offset];
    if (event.key === 'Enter' && under) open(under, cursor.column);
    if (!move) return;
    event.preventDefault();
    const within = (value: number, count: number) => Math.max(0, Math.min(count - 1, value));
    const next = cursor
      ? { row: within(cursor.row + move[0], grid.total), column: within(cursor.column + move[1], dates.length) }
      : { row: 0, column: within(dateColumn, dates.length) };
    setCursor(next);
    const scroller = event.currentTarget;
    const top = next.row * ROW_HEIGHT;
    scroller.scrollTop = Math.min(
      top,
      Math.max(scroller.scrollTop, top + ROW_HEIGHT + HEAD_HEIGHT - scroller.clientHeight),
    );
  };

  const drawRow = (row: GridRow, index: number) => (
    <div
      key={row.name}
      role="row"
      aria-rowindex={index + 2}
      aria-expanded={row.open}
      data-name={row.name}
      class={`row${row.members === undefined ? '' : ' system'}${row.name === params.run ? ' chosen' : ''}`}
      onClick={(event) => {
        const column = Number((event.target as HTMLElement).dataset.column ?? dateColumn);
        setCursor({ row: index, column });
        open(row, column);
      }}
    >
      <span class="name" role="rowheader" title={row.name}>
        {row.members === undefined ? (
          row.name.slice(row.name.indexOf('.') + 1)
        ) : (
          <>
            <b>{row.name}</b> <small>{number(row.members)}</small>
          </>
        )}
      </span>
      {dates.map((date, column) => {
        const look = LOOKS[Number(row.cells[column])] ?? 'none';
        const forced = row.forced?.includes(column);
        const here = cursor?.row === index && cursor.column === column;
        const chosen = row.name === params.run && date === params.on;
        return (
          <i
            key={date}
            id={here ? 'cursor' : undefined}
            role="gridcell"
            data-column={column}
            aria-selected={chosen}
            class={`mark ${look}${forced ? ' forced' : ''}`}
            title={`${row.name} ${date}: ${lookName(look)}${forced ? `, ${t('forced')}` : ''}`}
          />
        );
      })}
    </div>
  );

  return (
    <>
      <div class="toolbar">
        <DatePicker date={grid?.date} />
        <ParamBox name="filter" label={t('Filter by name')} />
        <StateFilter />
        <span class="grow" />
        <Tabs name="days" value="31" tabs={[7, 14, 31, 62].map((n) => [String(n), t('{n} days', { n })])} />
      </div>
      {!grid ? (
        <Pending query={query} />
      ) : (
        <div
          class="sheet card"
          ref={sheet}
          role="grid"
          tabIndex={0}
          aria-label={t('Grid')}
          aria-rowcount={grid.total + 1}
          aria-activedescendant="cursor"
          style={{ '--days': dates.length }}
          onScroll={paging.onScroll}
          onKeyDown={onKeyDown}
        >
          <Head grid={grid} dates={dates} />
          <Rows paging={paging} page={grid}>
            {grid.rows.map((row, i) => drawRow(row, grid.offset + i))}
          </Rows>
          {grid.total === 0 && (
            <Empty title={t('No job matches')}>
              <a href={changedLink({ filter: '', state: '' })}>{t('Clear the filters')}</a>
            </Empty>
          )}
        </div>
      )}
      <Legend />
    </>
  );
}
